package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/lint"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// publisher is one run of publish.
type publisher struct {
	*app
	connection
	// flags is each skill's publication, but for its folder.
	flags                         registry.Publication
	dryRun, agreed, allowMismatch bool
	grants                        []string
	// many says that there are several skills, and stored that something new was published.
	many, stored bool
	// forbidden says that the team's rules have refused a skill.
	forbidden bool
	sum       summary
}

func (a *app) publish() *cobra.Command {
	p := &publisher{app: a}
	cmd := &cobra.Command{
		Use:   "publish DIR...",
		Short: "Store a skill, anchor its hash, and point its ENS name at it",
		Long: `Store a skill's files and manifest, append a version to the registry, and point
its ENS name at it. An unchanged skill sends nothing. If the command is
interrupted, readers see the old version until you run it again.

It leaves out what git ignores, and refuses credentials and a skill that uses what
it does not declare. It lists the files first. On any network but local, in a
terminal, it then asks, unless you give --yes.

An admin who gives an adopted skill or plugin, by its folder or id, curates it: every
member's machine then gives those files its grants, however they were installed.

DIR may be a folder of skills. All are checked before any is stored, and one that
is refused does not stop the rest. Skills that you installed or adopted are left
out, unless you name their own folder. The exit status is the worst of them all.

The id comes from --name, or else the first label of --ens, the name in SKILL.md,
or the folder's name.

In a home that has joined a team, it publishes to the team's hub, with no key, coin
or ENS name. --network local publishes for this home alone.`,
		Example: "  clawguard publish skills/defi-reader\n  clawguard publish skills --dry-run\n  clawguard publish . --ens reader.example.eth --description 'Reads balances'",
		Args:    arguments(1, math.MaxInt),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if text, err := os.ReadFile(".env"); err == nil && a.options.EnvFile == "" && bytes.Contains(text, []byte("ZG_")) {
				a.notef("note: the ZG_ settings in ./.env are not used, as files in a workspace are not trusted; to use them, add --env-file .env")
			}
			p.connection = s
			if done, err := p.curate(ctx, args); done {
				return err
			}
			dirs := a.ownSkillsIn(args, s.settings)
			p.connection, p.many = s.usual(), len(dirs) > 1
			if strings.Contains(p.flags.Name, ".") {
				p.connection = s.on(strings.ToLower(p.flags.Name))
			}
			if p.many && p.flags.ID+p.flags.Name+p.flags.Description != "" {
				return errors.New("--name, --ens and --description are about one skill; give one folder")
			}
			a.ifSlow("%s: checking the files, and reading the registry", p.network)
			worst := p.publishAll(ctx, dirs)
			a.printSummary(p.sum, a.json)
			if p.forbidden {
				a.notef("To publish a skill for this home alone, add --network local.")
			}
			if p.stored && p.settings.Network.IsLocal() && !s.onTeam().Hub.Home.Joined() {
				a.notef("Nobody else can get what is published on network local, as it exists only in this home. To share a skill:")
				a.notef("  push its folder to a git repository, from which others install it with `clawguard add OWNER/REPO`;")
				a.notef("  or publish it on a shared network. `clawguard doctor --network galileo` says what that one needs.")
			}
			return worst
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&p.flags.ID, "name", "", "the skill's `id` (default: its name in SKILL.md, or its folder's)")
	flags.StringVar(&p.flags.Name, "ens", "", "the ENS `name` to publish under (default: the id under the parent name)")
	flags.StringVar(&p.flags.Description, "description", "", "the `text` of the ENS description (default: from SKILL.md)")
	flags.StringArrayVar(&p.grants, "grant", nil, "for an adopted skill that an admin curates: give the team Project and this `entry`, in place of your own grants")
	flags.BoolVar(&p.dryRun, "dry-run", false, "show the files, transactions and cost, and send nothing")
	flags.BoolVar(&p.flags.Reinstate, "reinstate", false, "publish new content after a full revocation")
	flags.BoolVar(&p.allowMismatch, "allow-mismatch", false, "do not hold the skill's code to its declaration")
	flags.BoolVarP(&p.agreed, "yes", "y", false, "do not ask")
	return cmd
}

// candidate is a skill that may be published.
type candidate struct {
	registry.Publication
	skill *manifest.Skill
	// name is its ENS name.
	name string
	// plan is set once the network has been asked about it.
	plan *registry.Plan
}

func (p *publisher) read(dir string) (c *candidate, err error) {
	c = &candidate{Publication: p.flags}
	c.Dir = dir
	c.skill, c.name, err = p.ReadFolder(dir, c.ID, c.Name)
	return c, err
}

// report is [app.report], and notes a refusal by the team.
func (p *publisher) report(err error) status {
	p.forbidden = p.forbidden || errors.Is(err, team.ErrForbidden)
	return p.app.report(err)
}

func (p *publisher) publishAll(ctx context.Context, dirs []string) status {
	if !p.many && !p.dryRun {
		return p.report(p.publishOnly(ctx, dirs[0]))
	}
	if !p.dryRun { // or each plan would make an embedded chain of its own
		if err := p.DeployLocal(ctx); err != nil {
			return p.report(err)
		}
	}
	ready, worst := p.checkAll(ctx, dirs)
	if ctx.Err() != nil || p.dryRun {
		return worst
	}
	skills, files := 0, 0
	for _, c := range ready {
		if len(c.plan.Transactions) > 0 {
			p.listFiles(c.name, c.plan.Files)
			skills, files = skills+1, files+len(c.plan.Files)
		}
	}
	if skills > 0 && !p.agrees(ctx, fmt.Sprintf("%s, with %s,", count(skills, "skill"), count(files, "file"))) {
		for _, c := range ready {
			_ = p.sum.add(c.Dir, "declined", no)
		}
		return max(worst, no)
	}
	for i, c := range ready {
		p.notef("[%d/%d] %s", i+1, len(ready), c.Dir)
		c.Review = func(_ string, packed *manifest.Package) error {
			if packed.Hash != c.plan.ManifestHash {
				return fmt.Errorf("%s has changed since it was checked; run the command again", c.Dir)
			}
			return nil
		}
		if err := p.send(ctx, c); err != nil {
			worst = max(worst, p.countFailure(c.Dir, err))
		}
		if ctx.Err() != nil {
			return failed
		}
	}
	return worst
}

// publishOnly needs no plan: the registry makes its checks, and then calls for the review if the content is new.
func (p *publisher) publishOnly(ctx context.Context, dir string) error {
	c, err := p.read(dir)
	if err != nil {
		return err
	}
	c.Review = func(name string, packed *manifest.Package) error {
		mismatches, err := p.mismatches(ctx, c)
		if err == nil {
			err = p.refuseUnfit(c, mismatches)
		}
		if err != nil {
			return err
		}
		p.listFiles(name, packed.Manifest.Files)
		if packed.GitIgnored > 0 {
			p.notef("Left out, as git ignores them: %d more. `git status --ignored` in the skill's folder names them.", packed.GitIgnored)
		}
		if !p.agrees(ctx, count(len(packed.Manifest.Files), "file")) {
			return no
		}
		return nil
	}
	return p.send(ctx, c)
}

// checkAll makes every check of each skill, and returns those that pass. It stores nothing.
func (p *publisher) checkAll(ctx context.Context, dirs []string) (ready []*candidate, _ status) {
	taken := map[string]string{}
	worst := p.inOrder(ctx, dirs, func(dir string) func() status {
		c, err := p.read(dir)
		var mismatches []verify.Finding
		if err == nil {
			mismatches, err = p.mismatches(ctx, c)
		}
		return func() status {
			if first := taken[c.name]; err == nil && first != "" { // this one would silently become its next version
				err = fmt.Errorf("%s and %s are both called %s; publish one of them alone, with --name", first, dir, c.name)
			} else if err == nil {
				taken[c.name] = dir
				err = p.check(ctx, c, mismatches)
			}
			if err != nil {
				return p.countFailure(dir, err)
			}
			ready = append(ready, c)
			if p.dryRun {
				_ = p.sum.add(dir, "ready", yes)
			}
			return yes
		}
	})
	return ready, worst
}

// check asks the network about a skill and, in a dry run, prints the plan.
func (p *publisher) check(ctx context.Context, c *candidate, mismatches []verify.Finding) (err error) {
	if c.plan, err = p.PlanPublish(ctx, c.Publication); err != nil {
		return err
	}
	if len(c.plan.Transactions) > 0 { // what is published already is not refused
		if err := p.refuseUnfit(c, mismatches); err != nil {
			return err
		}
	}
	if !p.dryRun {
		return c.plan.Affordable()
	}
	for _, warning := range c.plan.Warnings {
		p.notef("warning: %s", &warning)
	}
	if p.json {
		p.object(c.plan, skillVersion{c.skill.Version, p.network}, map[string]bool{"dryRun": true})
	} else {
		p.printPlan(c.plan, c.skill.Version)
	}
	if c.plan.Affordable() != nil {
		p.notef("The balance is too low: fund %s first.", c.plan.Publisher)
		return no
	}
	return nil
}

func (p *publisher) mismatches(ctx context.Context, c *candidate) ([]verify.Finding, error) {
	if p.allowMismatch || !c.skill.Declared { // packing refuses that
		return nil, nil
	}
	return untilCancelled(ctx, func() ([]verify.Finding, error) { return lint.Mismatches(c.skill) })
}

// refuseUnfit says why a skill could not work as it is declared, if it could not.
func (p *publisher) refuseUnfit(c *candidate, mismatches []verify.Finding) error {
	const most = 10
	if err := lint.Placeholder(c.skill); err != nil {
		p.errorf(err)
		return no
	} else if len(mismatches) == 0 {
		return nil
	}
	p.notef("clawguard: %s: %s uses what its declaration does not grant, so it is not published", verify.Mismatch, c.Dir)
	for _, finding := range mismatches[:min(len(mismatches), most)] {
		p.notef("  %s", located(finding))
	}
	if len(mismatches) > most {
		p.notef("  and %d more", len(mismatches)-most)
	}
	p.notef("  `clawguard init` on that folder drafts the grants that it lacks; to publish it as it is, add --allow-mismatch")
	return no
}

func (p *publisher) countFailure(dir string, err error) status {
	if result := p.report(err); result != no {
		return p.sum.add(dir, "failed", result)
	}
	return p.sum.add(dir, "refused", no)
}

func (p *publisher) listFiles(name string, files []manifest.File) {
	p.notef("%s to store for %s:", count(len(files), "file"), name)
	for _, file := range files {
		p.notef("  %9d  %s", file.Size, file.Path)
	}
}

// agrees asks, if others could then read what is stored.
func (p *publisher) agrees(ctx context.Context, what string) bool {
	readers := "Storage is public"
	if p.Hub != nil {
		readers = "Every member can read what is published"
	}
	if p.agreed || p.settings.Network.IsLocal() || !isTerminal(os.Stdin) ||
		p.confirm(ctx, fmt.Sprintf("Publish %s %s? %s, and nothing can be taken back.", what, p.Where(), readers)) {
		return true
	}
	p.notef("Nothing was published.")
	return false
}

// skillVersion holds the fields that end a result in JSON.
type skillVersion struct {
	SkillVersion string `json:"skillVersion,omitempty"`
	Network      string `json:"network"`
}

func (p *publisher) send(ctx context.Context, c *candidate) error {
	published, err := p.Publish(ctx, c.Publication)
	if err != nil {
		return err
	}
	for _, warning := range published.Warnings {
		p.notef("warning: %s", &warning)
	}
	outcome, headline := "unchanged", "%s is unchanged at version %d %s"
	if len(published.Transactions) > 0 {
		outcome, headline, p.stored = "published", "Published %s version %d %s", true
	}
	_ = p.sum.add(c.Dir, outcome, yes)
	if p.json {
		p.object(published, skillVersion{c.skill.Version, p.network})
		return nil
	}
	p.linef(headline, published.Name, published.Version, p.Where())
	p.field("skill version", c.skill.Version)
	p.field("manifest hash", published.ManifestHash)
	if p.Hub == nil {
		p.field("storage key", published.StorageKey)
		p.field("files", published.Files)
		p.field("transactions", len(published.Transactions))
	} else {
		p.field("files", published.Files)
	}
	switch name := shortName(p.settings, published.Name); {
	case p.many, len(published.Transactions) == 0:
	case published.Version > 1:
		p.notef("Installed copies wait for `clawguard update %s`, which shows the difference and asks.", name)
	case p.settings.Network.IsLocal():
		p.notef("In this home, `clawguard add %s` installs it, and shows what `clawguard verify %[1]s` finds in its code.", name)
	case p.Hub != nil:
		p.notef("Members install it with `clawguard add %s`, and are shown what `clawguard verify %[1]s` finds in its code.", name)
	default:
		p.notef("Others install it with `clawguard add %s`, and are shown what `clawguard verify %[1]s` finds in its code.", name)
	}
	return nil
}

func (p *publisher) printPlan(plan *registry.Plan, version string) {
	if p.Hub != nil && len(plan.Transactions) == 0 {
		p.linef("%s is unchanged at version %d %s", plan.Name, plan.Version, p.Where())
		return
	}
	p.linef("Would publish %s version %d %s", plan.Name, plan.Version, p.Where())
	p.field("skill version", version)
	p.field("manifest hash", plan.ManifestHash)
	readers := "public for good"
	if p.Hub != nil {
		readers = "for every member to read"
	}
	p.linef("%s, %s:", count(len(plan.Files), "file"), readers)
	for _, file := range plan.Files {
		p.linef("  %9d  %s", file.Size, file.Path)
	}
	if p.Hub != nil { // nothing is paid for
		return
	}
	p.linef("%s:", count(len(plan.Transactions), "transaction"))
	for _, tx := range plan.Transactions {
		p.linef("  %9d gas  %s (%s)", tx.Gas, tx.What, strings.TrimSpace(tx.Cost+" "+tx.Coin))
	}
	for _, cost := range plan.Costs {
		p.linef("Cost on %s: about %s; it needs a balance of %s, and has %s", cost.Chain, strings.TrimSpace(cost.Cost+" "+cost.Coin), cost.Needed, cost.Balance)
	}
}

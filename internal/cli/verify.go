package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/signature"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/internal/verify/inspect"
	"github.com/clawguard/clawguard/internal/verify/model"
	"github.com/clawguard/clawguard/internal/verify/sarif"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// verifier is one run of verify.
type verifier struct {
	*app
	connection
	name     string
	attest   bool
	reviewer *model.Reviewer
	// sarif is where the SARIF log goes, and log what it is to hold.
	sarif string
	log   []sarif.Skill
	// offline leaves the published version out of it. base, if set, is an earlier copy of top, the one argument.
	offline   bool
	base, top string
	changes   []baseChange
	sum       summary
}

func (a *app) verify() *cobra.Command {
	v := &verifier{app: a}
	var id string
	var second modelFlags
	cmd := &cobra.Command{
		Use:   "verify SKILL...",
		Short: "Show what a skill can reach, and check it against its declaration and the chain",
		Long: `Read a skill's Markdown and scripts, without running them. Show what they reach
beyond the project and what the guard will do about it, and check that against the
declaration. If the skill is published, also hold its files against the anchored
manifest, and name each changed, missing or added one.

VERIFIED is evidence, not proof. The exit status is 1 for any other verdict, and
for a skill that is tampered or revoked. A folder need not be published, and may
be a folder of skills.

To review a change, give --base an earlier copy of the folder. It then ends with
the reach that each skill has gained and lost, and asks no network. New reach
fails only if it is not declared. A skill that has moved counts as new.`,
		Example: `  clawguard verify ./skills
  clawguard verify defi-reader --attest
  clawguard verify ./download --ens defi-reader@2
  clawguard verify ./skills --base ../main/skills --sarif=clawguard.sarif`,
		Args: arguments(1, math.MaxInt),
		RunE: a.online(func(ctx context.Context, s connection, skills []string) (err error) {
			if v.name += id; v.name != "" && (len(skills) > 1 || !snapshot.IsFolder(skills[0])) {
				return errors.New("--name and --ens say what one folder is published as; give one folder")
			}
			if i := slices.IndexFunc(skills, func(skill string) bool { return strings.HasSuffix(skill, ".sarif") }); i >= 0 && v.sarif == "-" {
				return fmt.Errorf("to write SARIF to a file, give --sarif=%s", skills[i])
			}
			if err := v.checkOffline(skills); err != nil {
				return err
			}
			a.noteFolders(skills...)
			a.ifSlow("%s: fetching and reading the files", s.usual().network)
			if v.reviewer, err = second.open(ctx, s); err != nil {
				return err
			}
			v.connection = s
			worst := a.inOrder(ctx, v.expand(skills), func(skill string) func() status {
				result, err := untilCancelled(ctx, func() (*inspect.Result, error) { return v.inspectOne(ctx, skill) })
				return func() status {
					if err == nil {
						err = v.conclude(ctx, result)
					}
					ended := a.report(err)
					return v.sum.add(skill, verifyOutcome(result, err), ended)
				}
			})
			v.printBaseChanges()
			a.printSummary(v.sum, a.json || v.sarif == "-")
			return max(worst, a.report(v.writeSARIF()))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&id, "name", "", "the `id` that the folder is published under")
	flags.StringVar(&v.name, "ens", "", "the ENS `name`, or NAME@VERSION, that the folder is published under")
	flags.BoolVar(&v.attest, "attest", false, "store the report, and record the verdict as a badge")
	flags.StringVar(&v.sarif, "sarif", "", "print SARIF for code scanning or, with --sarif=FILE, write it to that `file` as well")
	flags.Lookup("sarif").NoOptDefVal = "-"
	flags.BoolVar(&v.offline, "offline", false, "judge folders as they are, and do not compare them with what is published")
	flags.StringVar(&v.base, "base", "", "an earlier copy of the `folder`, to compare each skill's reach with; implies --offline")
	second.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("name", "ens")
	return cmd
}

// checkOffline refuses what does not go with --offline or --base.
func (v *verifier) checkOffline(skills []string) error {
	v.offline, v.top = v.offline || v.base != "", skills[0]
	name := slices.IndexFunc(skills, func(skill string) bool { return !snapshot.IsFolder(skill) })
	switch info, err := os.Stat(v.base); {
	case !v.offline:
	case v.attest || v.name != "":
		return errors.New("--attest, --name and --ens are about a published version, which --offline and --base leave out")
	case name >= 0:
		return fmt.Errorf("--offline and --base take folders, and %s is a published name; for the folder, write ./%[1]s", skills[name])
	case v.base == "":
	case len(skills) > 1:
		return errors.New("--base is an earlier copy of one folder; give the folder that holds all the skills")
	case err != nil || !info.IsDir():
		return fmt.Errorf("--base %s is not a folder; give an earlier copy of %s, as `git worktree add` makes", v.base, v.top)
	}
	return nil
}

// expand takes apart each folder of skills, unless it is to be held to one published version, as a pinned plugin is.
func (v *verifier) expand(args []string) (skills []string) {
	for _, arg := range args {
		_, pinned, _ := v.Snapshots.PinnedAt(arg) // a damaged record pins nothing here
		if !snapshot.IsFolder(arg) || v.name != "" || pinned && !v.offline {
			skills = append(skills, arg)
		} else {
			skills = append(skills, skillsIn([]string{arg}, nil)...)
		}
	}
	return skills
}

func (v *verifier) inspectOne(ctx context.Context, skill string) (*inspect.Result, error) {
	if !v.offline {
		return inspect.Skill(ctx, v.Client, skill, v.name)
	}
	result, err := inspect.Folder(skill)
	if err != nil || v.base == "" {
		return result, err
	}
	rest, err := filepath.Rel(v.top, skill)
	if err != nil { // a link has led out of the folder
		rest = filepath.Base(skill)
	}
	return result, result.CompareWithBase(filepath.Join(v.base, rest))
}

// verifyOutcome is a skill's word in the summary.
func verifyOutcome(result *inspect.Result, err error) string {
	switch {
	case err != nil && !errors.Is(err, no):
		return "failed"
	case result.Integrity == compare.Tampered:
		return "tampered"
	case result.Status == registry.StatusRevoked:
		return "revoked"
	}
	return map[verify.Verdict]string{verify.Verified: "verified", verify.Inconclusive: "inconclusive", verify.Mismatch: "mismatched"}[result.Verdict]
}

// baseChange is one skill's difference from its earlier copy.
type baseChange struct {
	skill string
	*inspect.ReachChange
}

// printBaseChanges comes after all the skills, where a reviewer looks first.
func (v *verifier) printBaseChanges() {
	if v.base == "" || v.json || v.sarif == "-" {
		return
	} else if len(v.changes) == 0 {
		v.linef("Against the base: no skill that was read has gained or lost reach")
		return
	}
	v.linef("Against the base:")
	for _, change := range v.changes {
		if change.New {
			v.linef("  %s is new", change.skill)
		} else {
			v.linef("  %s", change.skill)
		}
		for _, r := range change.Gained {
			v.colourf(yellow, "    + %s [%s]", reachText(r), r.Guard)
		}
		for _, r := range change.Lost {
			v.linef("    - %s", r.What)
		}
		for _, how := range change.Widening {
			v.colourf(yellow, "    wider: it %s", how)
		}
	}
}

// untilCancelled returns as soon as ctx ends, and leaves the job to end with the
// process. So the job must change and print nothing.
func untilCancelled[T any](ctx context.Context, job func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = job()
		done <- err
	}()
	select {
	case err := <-done:
		return result, cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// conclude asks the model and attests, where that is wanted, and prints.
func (v *verifier) conclude(ctx context.Context, result *inspect.Result) (err error) {
	if v.reviewer != nil && len(result.Files) > 0 {
		v.notef("asking the model about %s", result.Skill)
		if err := result.Review(ctx, v.reviewer); err != nil {
			return err
		}
	}
	if v.attest {
		err = result.Attest(ctx, v.Client)
	}
	result.AddChanges()
	logged := sarif.Skill{Dir: result.Skill, Report: result.Report}
	if result.Base != nil && !result.Base.IsNone() {
		v.changes, logged.Gained = append(v.changes, baseChange{result.Skill, result.Base}), result.Base.Gained
	}
	if v.sarif != "" {
		v.log = append(v.log, logged)
	}
	switch {
	case v.sarif == "-":
	case v.json:
		v.object(result)
	default:
		v.print(result)
	}
	if err == nil && !result.Passes() {
		return no
	}
	return err
}

func (v *verifier) writeSARIF() error {
	if v.sarif == "" {
		return nil
	}
	log := sarif.New(v.log, buildVersion())
	if v.sarif == "-" {
		v.object(log)
		return nil
	}
	text, err := json.Marshal(log)
	if err != nil {
		return err
	}
	return os.WriteFile(v.sarif, text, 0o666)
}

func (v *verifier) print(result *inspect.Result) {
	meaning := map[verify.Verdict]string{
		verify.Verified:     "nothing that was found oversteps its declaration",
		verify.Inconclusive: "some of its code cannot be judged",
		verify.Mismatch:     "it uses what its declaration does not grant",
	}[result.Verdict]
	switch {
	case len(result.Files) == 0:
		meaning = "its files could not be read, so nothing was judged"
	case result.Declaration == nil:
		meaning = "it declares nothing, so a host holds it to the project"
	case result.Verdict == verify.Mismatch && result.HeldTo == verify.ProjectTerms:
		meaning = "it reaches for what its declaration blocks or does not ask for"
	}
	v.verdictf(result.Verdict, 0, " %s: %s", result.Skill, meaning)
	if result.Integrity == compare.Unpublished && snapshot.IsFolder(result.Skill) && result.Version == 0 {
		result.Message = "it is not published " + v.on(result.Name).Where()
	}
	if !v.offline {
		v.verdictf(result.Integrity, 0, ": %s", result.Message)
	}
	if result.Status == registry.StatusRevoked {
		v.verdictf(result.Status, 0, ": that version was revoked, and no guard runs it")
	}
	if result.Signer != "" {
		v.linef("  signed as %s", signature.Signer{Name: result.Signer, Root: result.SignerRoot})
	} else if result.SignatureFault != "" {
		v.linef("  note: it counts as unsigned, since its signature %s", result.SignatureFault)
	}
	if result.Ignored > 0 {
		v.linef("  note: the verdict covers %s that .gitignore keeps from being published, as an agent can run what is here", count(result.Ignored, "file"))
	}
	v.listFindings("", result.Findings)
	if len(result.Files) > 0 {
		v.printReach(result.Report)
	}
	if result.Advisory {
		v.linef("  note: its allowed-tools list is only a request, but publishing would make it a closed list; `clawguard init` prevents that")
	}
	notes := result.Notes
	if result.HeldTo == verify.ProjectTerms {
		notes = nil // each is in the reach, or is work in the project
	}
	for _, group := range []struct {
		label    string
		findings []verify.Finding
	}{{"hidden: ", result.Hidden}, {"unused: ", result.Unused}, {"note: ", notes}} {
		v.listFindings(group.label, group.findings)
	}
	if result.Opinion != nil {
		v.printOpinion(result.Opinion)
	}
	if badge := result.Attested; badge != nil {
		v.linef("Attested %s to %s as %s %s", badge.Verdict, result.ManifestHash, attesterOf(*badge), v.on(result.Name).Where())
	}
}

func (a *app) listFindings(label string, findings []verify.Finding) {
	const most = 50
	for _, finding := range findings[:min(len(findings), most)] {
		a.linef("  %s%s", label, located(finding))
	}
	if len(findings) > most {
		a.linef("  %sand %d more, which --json lists", label, len(findings)-most)
	}
}

// located spells a finding after its file and line.
func located(f verify.Finding) string {
	return (&manifest.Problem{File: f.File, Line: f.Line, Message: f.Message}).Error()
}

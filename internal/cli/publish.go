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

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

func (a *app) publish() *cobra.Command {
	var p registry.Publication
	var dryRun, agreed bool
	cmd := &cobra.Command{
		Use:   "publish DIR...",
		Short: "Store a skill, anchor its hash, and point its ENS name at it",
		Long: `Store a skill's files and manifest, append a version to the registry, and point
its ENS name at it. An unchanged skill sends nothing. If the command is
interrupted, readers see the old version until you run it again.

It leaves out what git ignores, refuses credentials, and lists the files first.
On any network but local, in a terminal, it then asks, unless you give --yes. An adopted skill or plugin may
be given by its folder.`,
		Example: "  clawguard publish skills/defi-reader\n  clawguard publish . --ens reader.example.eth --description 'Reads balances'",
		Args:    arguments(1, math.MaxInt),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if text, err := os.ReadFile(".env"); err == nil && a.options.EnvFile == "" && bytes.Contains(text, []byte("ZG_")) {
				a.notef("note: the ZG_ settings in ./.env are not used, as files in a workspace are not trusted; to use them, add --env-file .env")
			}
			if len(args) > 1 && p.ID+p.Name+p.Description != "" {
				return errors.New("--name, --ens and --description are about one skill; give one folder")
			}
			a.ifSlow("%s: packing the files, and reading the registry", s.network)
			p.Review = func(name string, packed *manifest.Package) error { return a.review(ctx, s, name, packed, agreed) }
			publish := a.publishOne
			if dryRun {
				publish = a.planPublish
			}
			worst, taken := yes, map[string]string{}
			for i, dir := range args {
				p.Dir = dir
				if len(args) > 1 {
					a.notef("[%d/%d] %s", i+1, len(args), dir)
				}
				// The second would silently become a new version of the first.
				if _, name, err := s.ReadFolder(dir, p.ID, p.Name); err == nil && taken[name] != "" {
					worst = max(worst, a.report(fmt.Errorf("%s and %s are both called %s; publish one of them alone, with --name", taken[name], dir, name)))
					continue
				} else if err == nil {
					taken[name] = dir
				}
				worst = max(worst, a.report(publish(ctx, s, p)))
				if ctx.Err() != nil {
					return failed
				}
			}
			return worst
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&p.ID, "name", "", "the skill's `id` (default: its name in SKILL.md, or its folder's)")
	flags.StringVar(&p.Name, "ens", "", "the ENS `name` to publish under (default: the id under the parent name)")
	flags.StringVar(&p.Description, "description", "", "the `text` of the ENS description (default: from SKILL.md)")
	flags.BoolVar(&dryRun, "dry-run", false, "show the files, transactions and cost, and send nothing")
	flags.BoolVar(&p.Reinstate, "reinstate", false, "publish new content after a full revocation")
	flags.BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

// review lists what is about to be stored, and asks if others could then read it.
func (a *app) review(ctx context.Context, s connection, name string, packed *manifest.Package, agreed bool) error {
	files := count(len(packed.Manifest.Files), "file")
	a.notef("%s to store for %s:", files, name)
	for _, file := range packed.Manifest.Files {
		a.notef("  %9d  %s", file.Size, file.Path)
	}
	if packed.GitIgnored > 0 {
		a.notef("Left out, as git ignores them: %d more. `git status --ignored` in the skill's folder names them.", packed.GitIgnored)
	}
	if agreed || s.settings.Network.IsLocal() || !isTerminal(os.Stdin) ||
		a.confirm(ctx, fmt.Sprintf("Publish %s on network %s? Storage is public, and nothing can be taken back.", files, s.network)) {
		return nil
	}
	a.notef("Nothing was published.")
	return no
}

func (a *app) publishOne(ctx context.Context, s connection, p registry.Publication) error {
	published, err := s.Publish(ctx, p)
	if err != nil {
		return err
	}
	for _, warning := range published.Warnings {
		a.notef("warning: %s", &warning)
	}
	if a.json {
		a.object(published, s.onNetwork())
		return nil
	}
	if len(published.Transactions) == 0 {
		a.linef("%s is unchanged at version %d on network %s", published.Name, published.Version, s.network)
	} else {
		a.linef("Published %s version %d on network %s", published.Name, published.Version, s.network)
	}
	a.field("manifest hash", published.ManifestHash)
	a.field("storage key", published.StorageKey)
	a.field("files", published.Files)
	a.field("transactions", len(published.Transactions))
	switch name := shortName(s.settings, published.Name); {
	case len(published.Transactions) == 0:
	case published.Version == 1:
		a.notef("Operators install it with `clawguard add %s`, and are shown what `clawguard verify %[1]s` finds in its code.", name)
	default:
		a.notef("Installed copies wait for `clawguard update %s`, which shows the difference and asks.", name)
	}
	return nil
}

func (a *app) planPublish(ctx context.Context, s connection, p registry.Publication) error {
	plan, err := s.PlanPublish(ctx, p)
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		a.notef("warning: %s", &warning)
	}
	if a.json {
		a.object(plan, s.onNetwork(), map[string]bool{"dryRun": true})
	} else {
		a.printPlan(plan, s.network)
	}
	if plan.Affordable() != nil {
		a.notef("The balance is too low: fund %s first.", plan.Publisher)
		return no
	}
	return nil
}

func (a *app) printPlan(plan *registry.Plan, network string) {
	a.linef("Would publish %s version %d on network %s", plan.Name, plan.Version, network)
	a.field("manifest hash", plan.ManifestHash)
	a.linef("%s, public for good:", count(len(plan.Files), "file"))
	for _, file := range plan.Files {
		a.linef("  %9d  %s", file.Size, file.Path)
	}
	a.linef("%s:", count(len(plan.Transactions), "transaction"))
	for _, tx := range plan.Transactions {
		a.linef("  %9d gas  %s (%s)", tx.Gas, tx.What, strings.TrimSpace(tx.Cost+" "+tx.Coin))
	}
	for _, cost := range plan.Costs {
		a.linef("Cost on %s: about %s; it needs a balance of %s, and has %s", cost.Chain, strings.TrimSpace(cost.Cost+" "+cost.Coin), cost.Needed, cost.Balance)
	}
}

func (a *app) revoke() *cobra.Command {
	var agreed bool
	cmd := &cobra.Command{
		Use:   "revoke NAME[@VERSION]",
		Short: "Withdraw a skill, or one version of it, for good",
		Long: `Withdraw all versions so far, or the one named. A revocation is permanent for
that content. Guards in this home obey at once, and others at their next refresh.
In a terminal it asks first, unless you give --yes.`,
		Example: "  clawguard revoke defi-reader\n  clawguard revoke defi-reader@2",
		Args:    arguments(1, 1),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if snapshot.IsFolder(args[0]) {
				adopted, _, err := s.Snapshots.PinnedAt(args[0])
				if err != nil || !snapshot.IsAdopted(adopted.Name) {
					return errors.Join(err, errors.New("a revocation is permanent, and a folder may be published under any name; give the name"))
				}
				args[0] = adopted.Name
			}
			ref, err := s.ParseRef(args[0])
			if err != nil {
				return err
			}
			s = s.on(ref.Name)
			if !agreed && isTerminal(os.Stdin) && !a.confirm(ctx, fmt.Sprintf("Revoke %s on network %s? It cannot be undone.", ref, s.network)) {
				a.notef("Nothing was revoked.")
				return no
			}
			a.ifSlow("%s: reading the registry", s.network)
			revoked, err := s.Revoke(ctx, ref)
			switch {
			case err != nil:
				return err
			case a.json:
				a.object(revoked, s.onNetwork())
			case len(revoked.Transactions) == 0:
				a.linef("%s was already revoked on network %s", ref, s.network)
			case snapshot.IsAdopted(ref.Name):
				a.linef("Revoked %s: those files are denied wherever they lie on this machine", ref)
			case revoked.All:
				a.linef("Revoked %s, up to version %d, on network %s", revoked.Name, revoked.Version, s.network)
				a.notef("To bring the name back, change the skill and run `clawguard publish DIR --reinstate`.")
			default:
				a.linef("Revoked version %d of %s on network %s", revoked.Version, revoked.Name, s.network)
				a.notef("No guard falls back to an earlier version. If this was the newest, publish a mended one.")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) deploy() *cobra.Command {
	var devENS bool
	cmd := &cobra.Command{
		Use:   "deploy",
		Short: "Deploy the registry on a chain, and remember where",
		Long: `Deploy SkillRegistry on the chain at ZG_CHAIN_RPC, with ZG_PRIVATE_KEY, and
remember its address in this home. What is already deployed is kept.
The local network needs none of this.`,
		Example: "  ZG_CHAIN_RPC=http://127.0.0.1:8545 ZG_PRIVATE_KEY=0x… clawguard deploy --dev-ens",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			deployed, err := s.Deploy(ctx, devENS)
			if err != nil {
				return err
			}
			if a.json {
				a.object(deployed, s.onNetwork())
				return nil
			}
			verb := "Deployed"
			if len(deployed.Transactions) == 0 {
				verb = "Already deployed"
			}
			a.linef("%s on network %s (chain %d)", verb, s.network, deployed.ChainID)
			a.field("registry", deployed.Registry)
			a.field("ENS registry", deployed.ENSRegistry)
			a.field("parent name", deployed.Parent)
			if s.Backend().Paid {
				a.notef("Another home reads from it on the same network (--network %s), with REGISTRY_ADDRESS=%s", s.network, deployed.Registry)
			} else if !s.settings.Network.IsLocal() {
				a.notef("Another home reads from it with the same ZG_CHAIN_RPC, any ETH_SEPOLIA_RPC, and:")
				a.notef("  REGISTRY_ADDRESS=%s CLAWGUARD_ENS_REGISTRY=%s CLAWGUARD_PARENT=%s CLAWGUARD_STORAGE_DIR=%s",
					deployed.Registry, deployed.ENSRegistry, deployed.Parent, s.settings.Network.StorageDir)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&devENS, "dev-ens", false, "on a development chain, also deploy an ENS whose parent name is yours")
	return cmd
}

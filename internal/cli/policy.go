package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/lint"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/convert"
	"github.com/clawguard/clawguard/internal/policy/packs"
)

func (a *app) policyCommands() *cobra.Command {
	cmd := group("policy", "Write, test and import the operator's policy, and publish the team's",
		a.policyInit(), a.policyTest(), a.policyLint(), a.policyAllow(), a.policyImport(), a.policySchema(),
		a.policyPublish(), a.policyRevoke(), a.policyShow())
	cmd.PersistentFlags().String("policy", "", "a policy `file` or folder, in place of the home's policy.d")
	return cmd
}

// policySite is where the policy is kept, and where it applies.
type policySite struct {
	home   config.Home
	source policy.Source
	place  policy.Place
}

// onPolicy makes a command's function from one that uses the policy, with the
// current folder as the workspace.
func (a *app) onPolicy(run func(ctx context.Context, site policySite, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(a.options)
		if err != nil {
			return err
		}
		site := policySite{home: settings.Home}
		if site.source, err = engine.PolicySource(site.home, cmd.Flag("policy").Value.String()); err != nil {
			return err
		}
		if site.place, err = policy.PlaceAt(".", string(site.home)); err != nil {
			return err
		}
		return run(cmd.Context(), site, args)
	}
}

// document prints a file that has been read as YAML, which admits no control
// character that a terminal would obey.
func (a *app) document(text string) {
	a.out.WriteString(text) //nolint:errcheck // flush reports it
}

// documentOr prints the value with --json, and else the document.
func (a *app) documentOr(value any, text string) {
	if a.json {
		a.object(value)
	} else {
		a.document(text)
	}
}

// readWhole reads a file, or standard input for "-", of at most the size of a policy file.
func readWhole(path string) ([]byte, error) {
	if path != "-" {
		return limits.ReadArgument(path, policy.MaxFileSize)
	}
	text, err := limits.ReadAll(os.Stdin, policy.MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return text, nil
}

func (a *app) policyInit() *cobra.Command {
	var show, force bool
	cmd := &cobra.Command{
		Use:     "init [PACK]",
		Short:   "Add a ready-made pack of rules to the policy, or list the packs",
		Example: "  clawguard policy init\n  clawguard policy init workspace-isolation\n  clawguard policy init approved-hosts --print",
		Args:    arguments(0, 1),
		RunE: a.onPolicy(func(_ context.Context, site policySite, args []string) error {
			if len(args) == 0 {
				a.listPacks()
				return nil
			}
			pack, err := packs.Find(args[0])
			switch {
			case err != nil:
				return err
			case !show:
				return a.installPack(pack, site.source, force)
			}
			a.documentOr(map[string]any{"name": pack.Name, "file": pack.File, "policy": pack.Text}, pack.Text)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&show, "print", false, "print the pack, and write nothing")
	cmd.Flags().BoolVar(&force, "force", false, "overwrite a changed file, or load ahead of your own denies")
	return cmd
}

func (a *app) listPacks() {
	for _, pack := range packs.All() {
		a.resultf(pack, "%-21s %s", pack.Name, pack.Summary)
	}
	a.notef("Read one with `clawguard policy init PACK --print`, and add it with `clawguard policy init PACK`.")
}

func (a *app) installPack(pack packs.Pack, source policy.Source, force bool) error {
	path, changed, err := pack.Install(source, force)
	switch {
	case err != nil:
		return err
	case a.json:
		a.object(map[string]any{"name": pack.Name, "file": path, "changed": changed})
	case changed:
		a.linef("Wrote %s", path)
	default:
		a.linef("%s already holds %s", path, pack.Name)
	}
	return nil
}

func (a *app) policyAllow() *cobra.Command {
	return &cobra.Command{
		Use:   "allow TARGET",
		Short: "Let a path or a host off the built-in protections",
		Long: `Add an exception to the built-in protections. The operator's rules and the
skill's manifest still apply. A URL stands for its host and port, a relative
path starts at the current folder, and a pattern is kept as it is typed.`,
		Example: "  clawguard policy allow .env\n  clawguard policy allow localhost:3000\n  clawguard policy allow '**/.env.test'",
		Args:    arguments(1, 1),
		RunE: a.onPolicy(func(ctx context.Context, site policySite, args []string) error {
			exception, err := policy.ExceptionFor(args[0], site.source, site.place)
			forbidden := err == nil && exception.Protected && teamForbids(site.home, policy.MayAddExceptions)
			if forbidden {
				err = fmt.Errorf("the team's policy does not let members add exceptions; an admin can add %s to its own", policy.Quote(exception.Target))
			}
			if forbidden || errors.Is(err, policy.ErrGuardsOwn) {
				a.errorf(err)
				if a.json {
					a.object(map[string]any{"target": exception.Target, "protected": true, "added": false, "message": err.Error()})
				}
				return no
			} else if err != nil {
				return err
			}
			file, added := "", false
			// A denial of a protected link names the file behind it, which looks ordinary.
			if exception.Protected || filepath.IsAbs(args[0]) {
				if file, added, err = site.source.AddException(ctx, exception.Target, site.home.Path("locks", "policy.lock")); err != nil {
					return err
				}
			}
			switch {
			case a.json:
				a.object(map[string]any{"target": exception.Target, "protected": exception.Protected, "added": added, "file": file})
			case file == "":
				a.linef("%s is not protected, so nothing was added. If a rule denies it, `clawguard policy test --explain` shows which.", exception.Target)
			case added:
				a.linef("Added %s to the exceptions in %s", exception.Target, file)
			default:
				a.linef("%s is already an exception in %s", exception.Target, file)
			}
			if !exception.Protected && file != "" {
				a.notef("note: %s is not protected itself; the exception lifts only protected files inside it, and protected links to it", exception.Target)
			}
			return nil
		}),
	}
}

func (a *app) policyImport() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Print a Predicate policy or a Safety Harness config in ClawGuard's format",
		Long: `Print a Predicate policy or a Safety Harness config in ClawGuard's format. What
cannot be carried over is an error, and nothing is printed. FILE may be - for
standard input.`,
		Example: "  clawguard policy import predicate.yaml > policy.yaml\n  clawguard policy import ~/.openclaw/openclaw.json",
		Args:    arguments(1, 1),
		RunE: a.onPolicy(func(_ context.Context, site policySite, args []string) error {
			text, err := readWhole(args[0])
			if err != nil {
				return err
			}
			result, err := convert.Import(text, site.place)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, warning := range result.Warnings {
				a.notef("warning: %s", warning)
			}
			a.documentOr(result, result.Policy)
			return nil
		}),
	}
}

func (a *app) policySchema() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of a policy file, for editors",
		Example: "  clawguard policy schema > ~/.clawguard/policy.schema.json",
		Args:    arguments(0, 0),
		Run:     func(*cobra.Command, []string) { a.documentOr(json.RawMessage(packs.Schema()), packs.Schema()) },
	}
}

func (a *app) policyLint() *cobra.Command {
	return &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Find rules that do not do what they say",
		Long: `Load a policy, and report rules that earlier rules shadow or a protection
overrides, an id repeated within a file, a misspelled condition, and files in the
folder that are not loaded. The exit status is 1 for findings, and 2 if the policy
does not load.`,
		Example: "  clawguard policy lint\n  clawguard policy lint policy.yaml",
		Args:    arguments(0, 1),
		RunE: a.onPolicy(func(_ context.Context, site policySite, args []string) (err error) {
			if len(args) > 0 {
				if site.source, err = engine.PolicySource(site.home, args[0]); err != nil {
					return err
				}
			}
			findings, files, err := lint.Policy(site.source, site.place)
			if err != nil {
				return err
			}
			for _, finding := range findings {
				a.resultf(finding, "%s", finding)
			}
			a.notef("%s in %s: %s", count(len(policy.Merge(files...).Rules), "rule"), count(len(files), "file"), count(len(findings), "finding"))
			return noIf(len(findings) > 0)
		}),
	}
}

package cli

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/source"
)

func (a *app) secret() *cobra.Command {
	var choice source.Choice
	var remove bool
	cmd := &cobra.Command{
		Use:   "secret [NAME]",
		Short: "Say where a secret's value comes from, or try the sources that you have chosen",
		Long: `Say where the value for a skill's Secret(NAME for HOST) comes from. The choice is
kept in config.yaml, and the value nowhere. Without a choice, it comes from the
variable NAME, or else from your login of gh, git or npm.

With no flag, try each source, or that of NAME, and never print a value. The exit
status is 1 if one gives none, or if there was nothing to remove.`,
		Example: "  clawguard secret LINEAR_KEY --command 'op read op://work/linear/key'\n  clawguard secret LINEAR_KEY --keyring linear/me\n  clawguard secret",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(a.options)
			if err != nil {
				return err
			}
			chooses := slices.ContainsFunc([]string{"command", "variable", "keyring"}, cmd.Flags().Changed)
			switch {
			case !chooses && !remove:
				return a.trySources(cmd.Context(), settings.Home, args)
			case len(args) == 0:
				return errors.New("name the secret, as in `clawguard secret GH_TOKEN --variable WORK_TOKEN`")
			case remove:
				return a.forgetSource(settings.Home, args[0])
			}
			if err := source.Choose(settings.Home, args[0], choice); err != nil {
				return err
			}
			a.resultf(map[string]any{"name": args[0], "source": choice}, "%s comes from %s", args[0], choice)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&choice.Command, "command", "", "a shell `command` that prints the value")
	flags.StringVar(&choice.Variable, "variable", "", "the `name` of another variable that holds it")
	flags.StringVar(&choice.Keyring, "keyring", "", "its `SERVICE[/ACCOUNT]` in the system's keyring")
	flags.BoolVar(&remove, "remove", false, "forget the choice")
	cmd.MarkFlagsMutuallyExclusive("command", "variable", "keyring", "remove")
	return cmd
}

func (a *app) forgetSource(home config.Home, name string) error {
	removed, err := source.Forget(home, name)
	if err != nil {
		return err
	}
	said := "that secret has no source to remove; `clawguard secret` lists those that have"
	if removed {
		said = name + " no longer has a chosen source"
	}
	a.resultf(map[string]any{"removed": removed}, "%s", said)
	return noIf(!removed)
}

// trySources says whether each chosen source gives a value. Names, if there are any, pick some.
func (a *app) trySources(ctx context.Context, home config.Home, names []string) error {
	choices, err := source.Choices(home)
	if err != nil {
		return err
	}
	var secrets []secret.Binding
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		if len(names) == 0 || slices.Contains(names, name) {
			secrets = append(secrets, secret.Binding{Name: name})
		}
	}
	if secrets == nil {
		a.notef("No source is chosen, so a secret comes from the variable of its name, or from your login of gh, git or npm. To choose one, see `clawguard secret --help`.")
		return noIf(len(names) > 0)
	}
	result := yes
	for i, found := range (source.Finder{Home: home, Variable: os.Getenv}).Find(ctx, secrets) {
		name := secrets[i].Name
		fields, outcome := map[string]any{"name": name, "source": choices[name], "found": found.Err == nil}, "it gives a value"
		if found.Err != nil {
			result, outcome = no, errors.Unwrap(found.Err).Error() // without the advice to run this command
			fields["problem"] = outcome
		}
		a.resultf(fields, "%s comes from %s: %s", name, choices[name], outcome)
	}
	return result
}

// chosenSecrets names those that have a source, for completion.
func chosenSecrets(settings *config.Settings) []string {
	choices, _ := source.Choices(settings.Home) // a broken setting completes nothing
	return slices.Sorted(maps.Keys(choices))
}

package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	// slipDistance is how many letters a mistyped name may be off by.
	slipDistance = 2
	// longestName is the longest word that an error repeats. A longer one may be a pasted key.
	longestName = 24
)

// section adds commands that the help lists under one title.
func section(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	holdsOthers(cmd)
	return cmd
}

// holdsOthers has a command refuse an unknown subcommand, and show the first example of each known one.
func holdsOthers(cmd *cobra.Command) {
	cmd.Args, cmd.SuggestionsMinimumDistance = noSuchCommand, slipDistance
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	if cmd.Example != "" {
		return
	}
	var examples []string
	for _, sub := range cmd.Commands() {
		first, _, _ := strings.Cut(sub.Example, "\n")
		examples = append(examples, first)
	}
	cmd.Example = strings.Join(examples, "\n")
}

// addBuiltins adds cobra's help and completion commands, which then behave as the others do.
func addBuiltins(root *cobra.Command, groupID string) {
	root.SetHelpCommandGroupID(groupID)
	root.SetCompletionCommandGroupID(groupID)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()

	help, _, _ := root.Find([]string{"help"})
	help.Example = "  clawguard help audit verify"
	help.Args = func(_ *cobra.Command, args []string) error {
		topic, rest, err := root.Find(args)
		if err != nil || !topic.HasSubCommands() {
			return err
		}
		return noSuchCommand(topic, rest)
	}

	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print the script with which a shell completes these commands"
	for _, shell := range completion.Commands() {
		shell.Example = "  " + map[string]string{
			"bash":       "source <(clawguard completion bash)",
			"zsh":        "source <(clawguard completion zsh)",
			"fish":       "clawguard completion fish | source",
			"powershell": "clawguard completion powershell | Out-String | Invoke-Expression",
		}[shell.Name()]
	}
	holdsOthers(completion)
}

// arguments checks their number, and shows the usage if it is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return misuse(cmd, "usage: "+cmd.UseLine())
		}
		return nil
	}
}

func noSuchCommand(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case len(args[0]) > longestName:
		return misuse(cmd, "usage: "+cmd.CommandPath()+" COMMAND")
	}
	return misuse(cmd, fmt.Sprintf("unknown command %q", args[0]), cmd.SuggestionsFor(args[0])...)
}

// explainFlagError names the flags that may have been meant.
func explainFlagError(cmd *cobra.Command, err error) error {
	if cmd.HasSubCommands() { // the flag may be right, and the command mistyped
		if err := cmd.ValidateArgs(cmd.Flags().Args()); err != nil {
			return err
		}
	}
	var meant []string
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed := unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			typed, _, _ = strings.Cut(letters, "=")
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if len(typed) > slipDistance && strings.HasPrefix(flag.Name, typed) || levenshtein.ComputeDistance(typed, flag.Name) <= min(slipDistance, len(typed)/2) {
				meant = append(meant, "--"+flag.Name)
			}
		})
	}
	return misuse(cmd, err.Error(), meant...)
}

// misuse is an error of usage, with what may have been meant, or else where to look.
func misuse(cmd *cobra.Command, what string, meant ...string) error {
	if len(meant) > 0 {
		return fmt.Errorf("%s; did you mean %s?", what, strings.Join(meant, " or "))
	}
	return fmt.Errorf("%s; see `%s --help`", what, cmd.CommandPath())
}

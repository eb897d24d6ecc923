package cli

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func newRoot() *cobra.Command { return (&app{printer: newPrinter(io.Discard, io.Discard)}).root() }

func visibleCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			all = append(all, visibleCommands(sub)...)
		}
	}
	return all
}

// invocations returns the arguments of each clawguard in a shell's text.
func invocations(t *testing.T, text string) (all [][]string) {
	script, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(text, "0xLOG", "0x"+strings.Repeat("1", 64))), "")
	require.NoError(t, err, text)
	for node := range syntax.Preorder(script) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "clawguard" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			require.NoError(t, err, text)
			all = append(all, args)
		}
	}
	return all
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, cmd := range visibleCommands(newRoot()) {
		path, shown := cmd.CommandPath(), false
		for _, args := range invocations(t, cmd.Example) {
			target, rest, err := newRoot().Find(args)
			require.NoError(t, err, "%s: %q", path, args)
			require.NoError(t, target.ParseFlags(rest), "%s: %q", path, args)
			require.NoError(t, target.ValidateArgs(target.Flags().Args()), "%s: %q", path, args)
			require.NoError(t, target.ValidateFlagGroups(), "%s: %q", path, args)
			shown = shown || strings.HasPrefix(target.CommandPath()+" ", path+" ")
		}
		assert.True(t, shown, "%s has no example of itself", path)
		assert.NotEmpty(t, cmd.Short, path)
		if cmd.HasParent() && !cmd.Parent().HasParent() {
			assert.NotEmpty(t, cmd.GroupID, "%s is in no section of the help", path)
		}
	}
}

func TestACommandWithArgumentsCompletesThem(t *testing.T) {
	freeText := []string{"list", "audit list", "audit export", "audit verify", "audit prove"}
	for _, cmd := range visibleCommands(newRoot()) {
		path := strings.TrimPrefix(cmd.CommandPath(), "clawguard ")
		if strings.Contains(cmd.Use, " ") && !slices.Contains(freeText, path) {
			assert.NotNil(t, cmd.ValidArgsFunction, path)
		}
	}
}

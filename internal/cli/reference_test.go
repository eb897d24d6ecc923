package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	referencePage    = "../../docs/cli.md"
	rewriteReference = "go test ./internal/cli -run TestCommandReference -rewrite"
)

var rewrite = flag.Bool("rewrite", false, "write docs/cli.md anew from the commands' help")

func TestCommandReference(t *testing.T) {
	want := reference()
	if *rewrite {
		require.NoError(t, os.WriteFile(referencePage, []byte(want), 0o644))
	}
	page, err := os.ReadFile(referencePage)
	require.NoError(t, err)
	assert.Equal(t, want, string(page), "docs/cli.md is stale: run `%s`", rewriteReference)
}

func TestJSONFieldsAreInTheirCommandsHelp(t *testing.T) {
	root := newRoot()
	for path := range jsonFields {
		cmd, rest, err := root.Find(strings.Fields(path))
		require.NoError(t, err, path)
		assert.Empty(t, rest, path)
		assert.Contains(t, cmd.Long, "Fields with --json", path)
	}
}

// reference returns the page of every command's help.
func reference() string {
	defer func(sorting bool) { cobra.EnableCommandSorting = sorting }(cobra.EnableCommandSorting)
	cobra.EnableCommandSorting = false // as in Main
	root := newRoot()

	var page strings.Builder
	fmt.Fprintf(&page, "<!-- Generated from the commands' help. To rewrite it, run: %s -->\n\n", rewriteReference)
	page.WriteString("# Commands\n\nThis page has what `clawguard COMMAND --help` prints. [Settings](settings.md) covers variables and `config.yaml`.\n\n")
	fmt.Fprintf(&page, "```text\n%s\n\nFlags of every command:\n%s```\n\n", root.Long, root.PersistentFlags().FlagUsages())
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				links = append(links, fmt.Sprintf("[`%s`](#%[1]s)", cmd.Name()))
			}
		}
		fmt.Fprintf(&page, "- **%s** %s\n", group.Title, strings.Join(links, ", "))
	}
	for _, cmd := range root.Commands() {
		writeHelp(&page, cmd, "##")
	}
	return page.String()
}

func writeHelp(page *strings.Builder, cmd *cobra.Command, heading string) {
	if !cmd.IsAvailableCommand() {
		return
	}
	usage := cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
	onlyHoldsOthers := cmd.HasSubCommands() && cmd.Use == cmd.Name()
	if onlyHoldsOthers {
		usage += " COMMAND"
	}
	parts := []string{usage, strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+"."))}
	// The shells' own help is cobra's, and differs only in the shell's name.
	withoutSubcommands := cmd.Name() == "completion"
	if !onlyHoldsOthers || withoutSubcommands {
		parts = append(parts, "Examples:\n"+cmd.Example)
	}
	if flags := cmd.LocalFlags().FlagUsagesWrapped(110); flags != "" {
		parts = append(parts, "Flags:\n"+strings.TrimRight(flags, "\n"))
	}
	fmt.Fprintf(page, "\n%s %s\n\n```text\n%s\n```\n", heading, strings.TrimPrefix(cmd.CommandPath(), "clawguard "), strings.Join(parts, "\n\n"))
	if withoutSubcommands {
		return
	}
	for _, sub := range cmd.Commands() {
		writeHelp(page, sub, heading+"#")
	}
}

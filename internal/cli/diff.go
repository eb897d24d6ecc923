package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/manifest"
)

func (a *app) diff() *cobra.Command {
	return &cobra.Command{
		Use:   "diff A [B]",
		Short: "Compare two versions or folders, and say whether the second is wider",
		Long: `Show how B differs from A: capabilities first, then files. Each is a folder, a
NAME@VERSION, or a NAME for the version in force. A name alone is compared with its
newest version, and a folder alone with the version that it stands for. The id of
an adopted skill alone means its folder.

B is wider if it could allow a call that A denied, or if that cannot be told.
It is also wider if it changes the hooks or servers that a host runs outside the
guard. The exit status is then 1. Text is compared line by line up to 4 MiB.`,
		Example: "  clawguard diff defi-reader\n  clawguard diff defi-reader@1 defi-reader@2\n  clawguard diff defi-reader ./skills/defi-reader",
		Args:    arguments(1, 2),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			a.noteFolders(args...)
			a.ifSlow("%s: fetching the files", s.usual().network)
			args = append(args, "")
			d, err := compare.Diff(ctx, s.Client, args[0], args[1])
			if err != nil {
				return err
			}
			if a.json {
				name, _ := compare.CutLabel(args[0])
				ref, _ := s.refOf(name) // a folder need have no name
				a.object(d, s.on(ref.Name).onNetwork())
			} else {
				a.printDifference(d)
			}
			return noIf(d.Wider)
		}),
	}
}

// printDifference ends with the verdict, which no file's text can then scroll away.
func (a *app) printDifference(d *compare.Difference) {
	a.linef("From %s to %s", d.From, d.To)
	if d.FromSkillVersion+d.ToSkillVersion != "" {
		a.linef("Skill version: from %s to %s", cmp.Or(d.FromSkillVersion, "none"), cmp.Or(d.ToSkillVersion, "none"))
	}
	if len(d.Added)+len(d.Removed) == 0 {
		a.linef("Capabilities: no change")
	} else {
		a.linef("Capabilities:")
	}
	for _, line := range d.Added {
		a.colourf(green, "  + %s%s", line, glossOf(line))
	}
	for _, line := range d.Removed {
		a.colourf(red, "  - %s%s", line, glossOf(line))
	}
	if len(d.Files) == 0 {
		a.linef("Files: no change")
	} else {
		a.linef("Files:")
	}
	for _, file := range d.Files {
		if len(file.Notes) > 0 {
			a.linef("  %-8s %s (%s)", file.Kind, file.Path, strings.Join(file.Notes, "; "))
		} else {
			a.linef("  %-8s %s", file.Kind, file.Path)
		}
	}
	for _, file := range d.Files {
		a.printPatch(file.Patch)
	}
	if !d.Wider {
		a.linef("Not wider.")
		return
	}
	a.colourf(yellow, "WIDER: %s", d.To)
	for _, how := range d.Widening {
		a.linef("  %s", how)
	}
}

// glossOf explains a line that ends in an entry which is no tool's name.
func glossOf(line string) string {
	switch entry := line[strings.LastIndexByte(line, ' ')+1:]; {
	case entry == manifest.Project:
		return " (reading, writing and running programs in your project)"
	case strings.HasPrefix(entry, "Package("):
		return " (fetching and running that package)"
	}
	return ""
}

func (a *app) printPatch(patch string) {
	for line := range strings.Lines(patch) {
		a.colourf(map[byte]colour{'+': green, '-': red}[line[0]], "%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
	}
}

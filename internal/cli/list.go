package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/install"
)

func (a *app) list() *cobra.Command {
	var published bool
	cmd := &cobra.Command{
		Use:   "list [QUERY]",
		Short: "List installed or published skills, with versions and badges",
		Long: `List the skills that this home has installed. With --published, a QUERY, or
nothing installed, list the published ones whose name or description holds QUERY.
A name is listed only with the entry that its ENS records point at.`,
		Example:    "  clawguard list\n  clawguard list --published\n  clawguard list defi",
		Args:       arguments(0, 1),
		SuggestFor: []string{"search"},
		RunE: a.online(func(ctx context.Context, s connection, args []string) (err error) {
			a.ifSlow("%s: reading the registry", s.network)
			var items []*install.Item
			if !published && len(args) == 0 {
				items, err = install.Installed(ctx, s.Client)
			}
			title := "Installed"
			if len(items) == 0 && err == nil {
				title = "Published"
				if items, err = install.Published(ctx, s.Client, strings.Join(args, "")); err == nil && len(items) == 0 {
					a.notef("Found no published skill on network %s.", s.network)
				}
			}
			a.noteNoBadges(install.AddBadges(ctx, s.Client, items))
			a.printItems(title, items, s)
			return err
		}),
	}
	cmd.Flags().BoolVar(&published, "published", false, "list what is published, not what is installed")
	return cmd
}

// noteNoBadges lets a command go on without them, as some endpoints will not search their logs.
func (a *app) noteNoBadges(err error) {
	if err != nil {
		a.notef("note: badges are not shown: %s", err)
	}
}

func (a *app) printItems(title string, items []*install.Item, s connection) {
	if a.json || len(items) == 0 {
		for _, item := range items {
			a.object(item, s.onNetwork())
		}
		return
	}
	a.linef("%s skills, on network %s", title, s.network)
	rows := [][]string{{"NAME", "VERSION", "STATUS", "DETAILS"}}
	for _, item := range items {
		version, installed, waiting := "-", "", ""
		if item.Version != 0 {
			version = fmt.Sprint(item.Version)
		}
		if item.Folder == "" && item.Installed != 0 {
			installed = fmt.Sprintf("version %d is installed", item.Installed)
		}
		if item.Waiting != nil {
			waiting = fmt.Sprintf("version %d waits for update", item.Waiting.Version)
		}
		// The publisher's own words come last, in quotes, so that they cannot pass for a badge.
		about := ""
		if words := strings.Join(strings.Fields(item.Description), " "); words != "" {
			about = strconv.Quote(clipped(words, 80))
		}
		details := slices.DeleteFunc([]string{item.Problem, installed, waiting, badgeText(item.Badges), cmp.Or(item.Folder, about)}, func(text string) bool { return text == "" })
		rows = append(rows, []string{item.Name, version, item.Status, cmp.Or(strings.Join(details, "; "), "-")})
	}
	a.columns(rows)
}

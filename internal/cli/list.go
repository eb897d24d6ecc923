package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/registry"
)

func (a *app) list() *cobra.Command {
	var published, outdated bool
	cmd := &cobra.Command{
		Use:   "list [QUERY]",
		Short: "List the skills and plugins on this machine, or published ones",
		Long: `List every skill and plugin that a host would load here, and what this home has
installed, with its state, its source and what it may do. With --published, a
QUERY, or no skill at all, list the published ones whose name or description holds
QUERY. A name is listed only with the entry that its ENS records point at. In a team's
home, the published skills are the team's, unless --network names another.

It reads no code, and works offline: after 5 s, the network's last answer stands.
Like the guard, it deletes the __pycache__ beside a pinned Python file.`,
		Example:    "  clawguard list\n  clawguard list --outdated\n  clawguard list --published\n  clawguard list defi",
		Args:       arguments(0, 1),
		SuggestFor: []string{"search"},
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if outdated && (published || len(args) > 0) {
				return errors.New("--outdated is about the skills on this machine, so it takes neither --published nor a QUERY")
			}
			a.ifSlow("%s: reading the registry", s.usual().network)
			if published || len(args) > 0 {
				return a.listPublished(ctx, s, strings.Join(args, ""))
			}
			collectSeldom()
			found, err := s.search()
			if err != nil {
				return err
			}
			if list := a.onMachine(ctx, s, found); outdated {
				return a.listOutdated(ctx, s, list)
			} else if len(list) > 0 {
				a.printMachine(list, s)
				return nil
			}
			a.notef("Found no skill or plugin that a host would load here.")
			if err := a.listPublished(ctx, s, ""); err != nil {
				a.notef("note: published skills are not shown: %s", err)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&published, "published", false, "list what is published, not what is on this machine")
	cmd.Flags().BoolVar(&outdated, "outdated", false, "ask the pinned skills' sources, and list only what update would offer")
	return cmd
}

func (a *app) listPublished(ctx context.Context, s connection, query string) error {
	items, err := install.Published(ctx, s.Client, query)
	if err == nil && len(items) == 0 {
		a.notef("Found no published skill %s.", s.usual().Where())
	}
	a.noteNoBadges(install.AddBadges(ctx, s.Client, items))
	a.printItems(items, s.usual())
	return err
}

// noteNoBadges lets a command go on without them, as some endpoints will not search their logs.
func (a *app) noteNoBadges(err error) {
	if err != nil {
		a.notef("note: badges are missing: %s", err)
	}
}

func (a *app) printItems(items []*install.Item, s connection) {
	if a.json || len(items) == 0 {
		for _, item := range items {
			a.object(item, s.onNetwork())
		}
		return
	}
	a.linef("Published skills, %s", s.Where())
	rows := [][]string{{"NAME", "VERSION", "STATUS", "DETAILS"}}
	for _, item := range items {
		version, waiting := "-", ""
		if item.Version != 0 {
			version = fmt.Sprint(item.Version)
		}
		if item.Waiting != nil {
			waiting = fmt.Sprintf("version %d waits for update", item.Waiting.Version)
		}
		// The publisher's own words come last, in quotes, so that they cannot pass for a badge.
		about := ""
		if words := strings.Join(strings.Fields(item.Description), " "); words != "" {
			about = strconv.Quote(clipped(words, 80))
		}
		details := slices.DeleteFunc([]string{item.Problem, inForceText(item), waiting, badgeText(item.Badges), about}, func(text string) bool { return text == "" })
		rows = append(rows, []string{item.Name, version, item.Status, cmp.Or(strings.Join(details, "; "), "-")})
	}
	a.columns(rows)
}

// inForceText names the version that this home's guards enforce, if it is installed or is not the newest.
func inForceText(item *install.Item) string {
	switch held := item.InForce; {
	case held == nil || held.Version == item.Version && item.Installed == 0:
		return ""
	case held.Status == registry.StatusRevoked:
		return fmt.Sprintf("version %d, which this home uses, is revoked", held.Version)
	case item.Installed != 0:
		return fmt.Sprintf("version %d is installed", held.Version)
	default:
		return fmt.Sprintf("version %d is in force", held.Version)
	}
}

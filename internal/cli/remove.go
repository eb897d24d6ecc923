package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/install"
)

func (a *app) remove() *cobra.Command {
	var agreed, force bool
	cmd := &cobra.Command{
		Use:   "remove SKILL",
		Short: "Uninstall a skill, and forget its pin and grants",
		Long: `Show what would go, and ask: the skill's folders, the links to them in the hosts'
folders, its entry in clawguard.lock, its pin and your grants. A linked skill is only
unlinked, and a plugin's files are left to its host. SKILL is an id that
"clawguard list" shows, or a folder.

--yes does not delete a folder that has edits or a .git, or that may be the only
copy. That takes a yes in a terminal, or --force too. Your grants stay while the
same skill is installed elsewhere. Other installers' lock files are not edited.`,
		Example: "  clawguard remove pdf\n  clawguard remove .claude/skills/pdf --yes",
		Args:    arguments(1, 1),

		SuggestFor: []string{"uninstall", "rm", "delete"},
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			place, err := s.place()
			if err != nil {
				return err
			}
			removals, err := install.Remove(ctx, s.Client, place, args[0], func(removals []*install.Removal) error {
				a.showRemovals(removals)
				return a.agreeToRemove(ctx, removals, agreed, force)
			})
			for _, r := range removals {
				a.printRemoved(r)
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&force, "force", false, "with --yes, delete even what may exist nowhere else")
	return cmd
}

func (a *app) agreeToRemove(ctx context.Context, removals []*install.Removal, agreed, force bool) error {
	question := "Remove " + removals[0].SkillID + "?"
	if at := slices.IndexFunc(removals, func(r *install.Removal) bool { return len(r.Losses) > 0 }); at >= 0 && !force {
		if !isTerminal(os.Stdin) {
			return fmt.Errorf("%s: %s, so %w; to delete it even so, give --yes --force", removals[at].Folder, removals[at].Losses[0], install.ErrOccupied)
		}
		agreed, question = false, "Remove "+removals[0].SkillID+", and lose what the lines marked ! describe?"
	}
	if !agreed && !a.confirm(ctx, question) {
		return fmt.Errorf("nothing was removed: %w", install.ErrDeclined)
	}
	return nil
}

func (a *app) showRemovals(removals []*install.Removal) {
	view := a.beforeQuestion()
	defer view.out.Flush()
	for _, r := range removals {
		view.linef("%s in %s", r.SkillID, shortPath(r.Folder))
		if r.Deleted {
			view.field("delete", "that folder")
		} else if r.Kept != "" {
			view.field("keep", "that folder, as "+r.Kept)
		}
		for _, loss := range r.Losses {
			view.colourField(yellow, "!", loss)
		}
		for _, link := range r.Links {
			view.field("delete", "the link "+shortPath(link))
		}
		if r.Lock != "" {
			view.field("delete", "its entry in "+shortPath(r.Lock))
		}
		if r.GrantsStayFor != "" {
			view.field("forget", "its pin there; your grants stay for the copy in "+shortPath(r.GrantsStayFor))
		} else {
			view.field("forget", "any pin, and your grants")
		}
	}
}

func (a *app) printRemoved(r *install.Removal) {
	switch {
	case r.Backup != "":
		a.resultf(r, "Removed %s from %s; a copy, with any edits of yours, is in %s", r.SkillID, shortPath(r.Folder), shortPath(r.Backup))
	case r.Kept == "":
		a.resultf(r, "Removed %s from %s", r.SkillID, shortPath(r.Folder))
	case len(r.Links) > 0:
		a.resultf(r, "Unlinked %s; its files stay in %s", r.SkillID, shortPath(r.Folder))
	default:
		a.resultf(r, "Forgot %s; its files stay in %s", r.SkillID, shortPath(r.Folder))
	}
}

package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/install"
)

// printUsage prints a skill's grants, each with when it was last used.
func (a *app) printUsage(request *edit.Request) error {
	current, err := request.Current()
	if err != nil {
		return err
	}
	u, err := request.Usage()
	if err != nil {
		return err
	} else if a.json {
		a.object(struct {
			edit.Listed
			Usage *edit.Usage `json:"usage"`
		}{current, u})
		return nil
	}
	a.printGrantsWith(current, func(entry string) string {
		at := slices.IndexFunc(u.Entries, func(e edit.EntryUsage) bool { return e.Entry == entry })
		switch {
		case at < 0:
		case u.Entries[at].State == edit.Used:
			return "  (last used " + clockTime(u.Entries[at].Last) + ")"
		case u.Entries[at].State == edit.Unused:
			return "  (unused since " + clockTime(u.Entries[at].Since) + ")"
		}
		return ""
	})
	if len(u.Droppable) > 0 {
		a.notef("To drop what it has not used, run the same with --unused.")
	} else if u.Doubt != "" && !u.Ran.IsZero() {
		a.notef("note: %s", u.Doubt)
	}
	return nil
}

func (a *app) dropUnused(ctx context.Context, request *edit.Request, agreed bool) error {
	u, err := request.Usage()
	if err != nil {
		return err
	} else if u.Doubt != "" {
		return fmt.Errorf("nothing was dropped. %s To take an entry back even so, use --remove", u.Doubt)
	}
	view := a.beforeQuestion()
	view.linef("The skill %s, in %s, has been watched since %s, and was last seen to run at %s", u.SkillID, u.Folder, clockTime(u.Since), clockTime(u.Ran))
	for _, e := range u.Entries {
		if slices.Contains(u.Droppable, e.Entry) && e.Stays == "" {
			view.field("drop", e.Entry)
		} else if e.State == edit.Unused {
			view.field("keep", e.Entry+"  ("+e.Stays+")")
		} else if e.State == edit.Untried {
			view.field("keep", e.Entry+"  (the skill has not run with it yet)")
		}
	}
	_ = view.out.Flush() // a failure shows in what follows
	done := "There is nothing to drop."
	if len(u.Droppable) > 0 {
		if !agreed && !a.confirm(ctx, "Drop those?") {
			return fmt.Errorf("nothing was dropped: %w", install.ErrDeclined)
		} else if err := request.DropUnused(ctx, u.Digest, u.Droppable); err != nil {
			return err
		}
		done = "Dropped. If the skill needs one again, you are asked, or told how to grant it."
	}
	if a.json {
		a.object(map[string]any{"dropped": u.Droppable})
	} else {
		a.linef("%s", done)
	}
	return nil
}

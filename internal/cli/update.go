package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/registry"
)

func (a *app) update() *cobra.Command {
	opts := install.UpdateOptions{Checkout: "."}
	var agreed bool
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Move skills to their newest versions, after showing what changes",
		Long: `Show how a skill's newest version differs, bring it into force, and replace its
installed folders, unless one has been edited. A version that is wider, as it could
allow a call that the old one denied, needs your yes in a terminal, or --yes.
With no name it goes through every skill that this home has used.`,
		Example: "  clawguard update defi-reader\n  clawguard update --accept-publisher defi-reader",
		Args:    arguments(0, math.MaxInt),

		SuggestFor: []string{"upgrade"},
		RunE: a.online(func(ctx context.Context, s connection, names []string) (err error) {
			if len(names) == 0 {
				if opts.AcceptPublisher {
					return errors.New("--accept-publisher needs the name of the skill")
				}
				if names, err = install.Known(ctx, s.Client); err != nil {
					return err
				} else if len(names) == 0 {
					a.notef("This home has used no skill on network %s.", s.network)
				}
			}
			opts.Confirm = func(listing registry.Listing) bool {
				return agreed || a.confirm(ctx, fmt.Sprintf("Accept version %d of %s?", listing.Waiting.Version, listing.Name))
			}
			opts.Show = func(d *compare.Difference) {
				view := a.beforeQuestion()
				defer view.out.Flush()
				view.printDifference(d)
			}
			worst := yes
			for _, name := range names {
				worst = max(worst, a.report(a.updateOne(ctx, s, name, opts)))
			}
			return worst
		}),
	}
	cmd.Flags().BoolVar(&opts.AcceptPublisher, "accept-publisher", false, "trust the publisher that the name now points at")
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) updateOne(ctx context.Context, s connection, name string, opts install.UpdateOptions) error {
	a.ifSlow("%s: looking for a newer version of %s", s.network, name)
	ref, err := s.refOf(name)
	if err != nil {
		return err
	}
	if !ref.IsBare() {
		return fmt.Errorf("%s never moves; give the name alone, or install that version with `clawguard add %[1]s`", ref)
	}
	u, err := install.Update(ctx, s.Client, ref.Name, opts)
	for _, dir := range u.Folders {
		if dropped := u.Dropped[dir]; len(dropped) > 0 {
			a.notef("note: %s in %s went with the old version; install the skill's dependencies again", strings.Join(dropped, ", "), dir)
		}
	}
	if err != nil {
		return err
	}
	if a.json {
		a.object(u, s.onNetwork())
		return nil
	}
	still := ", and nothing is newer"
	if len(u.Differences)+len(u.Folders) > 0 {
		still = ""
	}
	a.linef("Version %d of %s is in force on network %s%s", u.Version, u.Name, s.network, still)
	for _, dir := range u.Folders {
		a.field("replaced", dir)
	}
	return nil
}

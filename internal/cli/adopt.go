package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
)

// adoptFlags are those of adopt. all says that nothing was named, and offered that another command makes the offer.
type adoptFlags struct {
	agreed, all, offered, acceptPublisher bool
	except                                []string
}

func (a *app) adopt() *cobra.Command {
	var flags adoptFlags
	cmd := &cobra.Command{
		Use:   "adopt [DIR...]",
		Short: "Pin the skills and plugins that you have, where they lie",
		Long: `Show what each skill would be allowed, ask once, and pin its files as they are.
From then on it needs no further questions for that, and stops if a file changes.
None of its files is touched, and none leaves this machine. For a skill that has
changed, it shows the difference.

With no DIR, it takes all that a host would load here. A DIR is a skill, a plugin,
a folder of either, or an id that "clawguard list" shows. Unless you name them, it
leaves out skills that ship with a host, are linked, came from a registry, or lie
in a folder that you publish from. Adopting a skill again also restores
ClawGuard's copy of it, if that was lost.

The exit status is 1 if you say no or a skill is revoked, and 2 if one cannot be
pinned. The others are pinned all the same.`,
		Example: "  clawguard adopt\n  clawguard adopt --except deploy --yes\n  clawguard adopt .claude/skills/pdf",
		Args:    arguments(0, math.MaxInt),
		RunE: a.online(func(ctx context.Context, s connection, words []string) error {
			collectSeldom()
			found, err := s.search()
			if err != nil {
				return err
			}
			flags.all = len(words) == 0
			items, unnamed := itemsNamed(s, found, words)
			if flags.all {
				items = install.Adoptable(s.Client, found)
				for _, file := range found.Files {
					a.notef("note: %s", install.CannotPin(file))
				}
			}
			left, err := itemsNamed(s, found, flags.except)
			if err != nil {
				return fmt.Errorf("--except: %w", err)
			}
			items = slices.DeleteFunc(items, func(item *discover.Item) bool { return slices.Contains(left, item) })
			if len(items) == 0 && unnamed == nil {
				a.notef("Found nothing to adopt. `clawguard list` shows what the hosts would load here.")
			}
			return max(a.report(unnamed), a.adoptItems(ctx, s, items, flags))
		}),
	}
	cmd.Flags().BoolVarP(&flags.agreed, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&flags.acceptPublisher, "accept-publisher", false, "take a version that has another signer, or none")
	cmd.Flags().StringSliceVar(&flags.except, "except", nil, "leave out the skills or plugins with these `ids`, or in these folders")
	return cmd
}

// itemsNamed returns each once, and an error for each word that means none.
func itemsNamed(s connection, found *discover.Found, words []string) (items []*discover.Item, unnamed error) {
	seen := map[*discover.Item]bool{}
	for _, word := range words {
		named, err := install.Named(s.Client, found, word)
		unnamed = errors.Join(unnamed, err)
		for _, item := range named {
			if !seen[item] {
				seen[item], items = true, append(items, item)
			}
		}
	}
	return items, unnamed
}

// adoptItems reads them all, asks once, and pins those that are agreed to.
func (a *app) adoptItems(ctx context.Context, s connection, items []*discover.Item, flags adoptFlags) status {
	s.Progress = nil
	install.HearFromTeam(ctx, s.Client)
	proposals, failures, worst := a.propose(ctx, s, items, flags.acceptPublisher)
	if worst != yes {
		return worst
	}
	rows := install.ToAsk(proposals)
	if len(rows) > 0 {
		a.showAdoptions(rows)
	}
	for _, err := range failures {
		if flags.all && install.IsRevokedAsMeant(err) {
			a.notef("note: %s", err)
		} else {
			worst = max(worst, a.report(err))
		}
	}
	var left map[*discover.Item]bool
	if len(rows) > 0 && !flags.agreed {
		var agreed bool
		if left, agreed = a.askWhich(ctx, "Adopt", rows); !agreed && flags.offered {
			a.notef("Nothing was adopted. `clawguard adopt` asks again.")
			return no
		} else if !agreed {
			return max(worst, a.report(fmt.Errorf("nothing was adopted: %w", install.ErrDeclined)))
		}
	}
	var chosen []*install.Adoption
	for _, p := range proposals {
		if !left[p.Item] && !left[p.Item.Plugin] {
			chosen = append(chosen, p.Adoption)
		}
	}
	sum := adopted{left: len(proposals) - len(chosen), failed: len(failures)}
	if len(chosen) > 0 {
		worst = max(worst, a.pin(ctx, s, chosen, &sum))
	}
	if !a.json && len(items) > 0 {
		a.linef("%s", sum)
	}
	return worst
}

// propose reads the skills. Its status is that of an interruption.
func (a *app) propose(ctx context.Context, s connection, items []*discover.Item, acceptPublisher bool) (proposals []install.Proposal, failures []error, _ status) {
	a.ifSlow("reading %s", count(len(items), "folder"))
	told := time.Now()
	proposals, failures = install.ProposeAll(ctx, s.Client, items, acceptPublisher, func(done int) {
		if time.Since(told) > progressEvery && done < len(items) {
			a.notef("%d of %d done", done, len(items))
			told = time.Now()
		}
	})
	return proposals, failures, a.report(ctx.Err())
}

func (a *app) pin(ctx context.Context, s connection, chosen []*install.Adoption, sum *adopted) (worst status) {
	done, told := 0, time.Now()
	err := install.Adopt(ctx, s.Client, chosen, func(one *install.Adoption, err error) {
		worst, done = max(worst, a.report(err)), done+1
		sum.add(one, err)
		if err == nil && a.json {
			a.object(one)
		}
		if time.Since(told) > progressEvery {
			a.notef("%d of %d pinned", done, len(chosen))
			told = time.Now()
		}
	})
	return max(worst, a.report(err))
}

// adopted counts what became of the skills and plugins.
type adopted struct{ skills, plugins, already, left, failed int }

func (sum *adopted) add(one *install.Adoption, err error) {
	switch {
	case err != nil:
		sum.failed++
	case one.Pinned:
		sum.already++
	case one.Plugin != "":
		sum.plugins++
	default:
		sum.skills++
	}
}

func (sum adopted) String() string {
	text := "Adopted " + skillsAndPlugins(sum.skills, sum.plugins)
	if sum.skills+sum.plugins == 0 {
		text = "Adopted nothing"
	}
	for _, part := range []struct {
		count int
		words string
	}{{sum.already, "pinned already"}, {sum.left, "left out"}, {sum.failed, "could not be pinned"}} {
		if part.count > 0 {
			text += fmt.Sprintf("; %d %s", part.count, part.words)
		}
	}
	return text + "."
}

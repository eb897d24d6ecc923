package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/manifest"
)

func (a *app) adopt() *cobra.Command {
	var agreed bool
	cmd := &cobra.Command{
		Use:   "adopt DIR...",
		Short: "Pin the skills that you have, where they lie",
		Long: `Show what each skill would be allowed, ask once, and pin its files as they are.
From then on it needs no further questions for that, and stops if a file changes.
None of its files is touched, and none leaves this machine. For a skill that has
changed, it shows the difference.`,
		Example: "  clawguard adopt .claude/skills/pdf",
		Args:    arguments(1, math.MaxInt),
		RunE: a.online(func(ctx context.Context, s connection, dirs []string) error {
			s.Progress = nil
			var adoptions []*install.Adoption
			worst := a.inOrder(ctx, dirs, func(dir string) func() status {
				adoption, err := install.Propose(ctx, s.Client, dir, manifest.Origin{})
				return func() status {
					if err == nil {
						adoptions = append(adoptions, adoption)
					}
					return a.report(err)
				}
			})
			fresh := slices.DeleteFunc(slices.Clone(adoptions), func(one *install.Adoption) bool { return one.Pinned })
			if len(fresh) > 0 {
				a.showAdoptions(fresh)
				if !agreed && !a.confirm(ctx, "Adopt "+count(len(fresh), "skill")+"?") {
					return fmt.Errorf("nothing was adopted: %w", install.ErrDeclined)
				}
			}
			err := install.Adopt(ctx, s.Client, adoptions, func(one *install.Adoption, err error) {
				if worst = max(worst, a.report(err)); err == nil {
					a.printAdopted(one)
				}
			})
			return max(worst, a.report(err))
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

// showAdoptions prints what a person is asked to agree to, with the risky skills first.
func (a *app) showAdoptions(adoptions []*install.Adoption) {
	view := a.beforeQuestion()
	defer view.out.Flush()
	slices.SortStableFunc(adoptions, func(x, y *install.Adoption) int { return len(y.Risks) - len(x.Risks) })
	rows := [][]string{{"SKILL", "GRANTS", "RISKS"}}
	for _, one := range adoptions {
		if one.Difference != nil {
			view.printDifference(one.Difference)
		}
		rows = append(rows, []string{one.SkillID, strings.Join(one.Grants, ", "), strings.Join(one.Risks, "; ")})
	}
	view.columns(rows)
}

func (a *app) printAdopted(one *install.Adoption) {
	if one.Pinned {
		a.resultf(one, "%s in %s is pinned already", one.SkillID, one.Folder)
	} else {
		a.resultf(one, "Adopted %s in %s", one.SkillID, one.Folder)
	}
}

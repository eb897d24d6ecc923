package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/verify"
)

func (a *app) initSkill() *cobra.Command {
	var dryRun, strict bool
	cmd := &cobra.Command{
		Use:   "init DIR...",
		Short: "Draft a skill's declaration from its code and prose, or start a new skill",
		Long: `Append to SKILL.md the Project grant, which covers work in the user's project, and
an entry for each host, MCP tool, package, secret, path and command beyond it that
the skill needs. Nothing else in the file changes, and nothing is run.

With --strict, or where the skill already has a closed list, list every program
instead; the guard then denies all else. In an empty or missing folder, start a
new skill. In a folder of skills, draft each, but for those that were installed.`,
		Example: "  clawguard init ./my-skill --dry-run\n  clawguard init ./my-skill\n  clawguard init ./my-skill --strict\n  clawguard init skills",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(a.options)
			if err != nil {
				return err
			}
			return a.initAll(cmd.Context(), a.ownSkillsIn(args, settings), dryRun, strict)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what would be added, and change nothing")
	cmd.Flags().BoolVar(&strict, "strict", false, "draft a closed list, without the Project grant")
	return cmd
}

func (a *app) initAll(ctx context.Context, dirs []string, dryRun, strict bool) status {
	var sum summary
	worst := a.inOrder(ctx, dirs, func(dir string) func() status {
		plan, err := untilCancelled(ctx, func() (*verify.Plan, error) { return verify.Init(dir, strict) })
		return func() status {
			if err == nil && !dryRun {
				err = plan.Apply()
			}
			switch {
			case err != nil:
				return sum.add(dir, "failed", a.report(err))
			case a.json:
				a.object(plan, map[string]bool{"written": !dryRun && plan.Text != ""})
			case len(dirs) == 1:
				a.printInitPlan(plan, dryRun)
				a.adviseAfterInit(plan, dir, dryRun)
			default:
				if dryRun && plan.Text != "" {
					a.linef("%s would get:", plan.File)
				}
				a.printInitPlan(plan, dryRun)
			}
			if plan.Text == "" {
				return sum.add(dir, "unchanged", yes)
			}
			return sum.add(dir, "drafted", yes)
		}
	})
	a.printSummary(sum, a.json)
	if len(dirs) > 1 && !dryRun && !a.json {
		a.notef("Review the grants, then run `clawguard verify` and `clawguard publish` on the same folders.")
	}
	return worst
}

func (a *app) printInitPlan(plan *verify.Plan, dryRun bool) {
	switch {
	case plan.Text == "":
		a.linef("%s: nothing to add", plan.File)
	case dryRun:
		for line := range strings.Lines(plan.Text) {
			a.linef("%s", strings.TrimSuffix(line, "\n"))
		}
	case plan.New:
		a.linef("%s: started a new skill", plan.File)
	default:
		a.linef("%s: added %s", plan.File, count(len(plan.Grants), "grant"))
		var rows [][]string
		for _, grant := range plan.Grants {
			rows = append(rows, []string{"  " + grant.Entry, grant.Why})
		}
		a.columns(rows)
	}
	for _, grant := range plan.Grants {
		if grant.Caution != "" {
			a.notef("warning: %s: %s", grant.Entry, grant.Caution)
		}
	}
	for _, f := range plan.Report.Findings {
		a.notef("still %s: %s", f.Verdict(), located(f))
	}
	a.noteUndrafted(plan.Report)
}

func (a *app) adviseAfterInit(plan *verify.Plan, dir string, dryRun bool) {
	if !snapshot.IsFolder(dir) {
		dir = "./" + dir
	}
	dir = policy.Quote(dir)
	switch {
	case dryRun:
	case plan.New:
		a.notef("Write its steps, then run `clawguard init %s` again for the grants that they need.", dir)
	default:
		a.notef("Review the grants, then run `clawguard verify %s` and `clawguard publish %[1]s`.", dir)
	}
	if !plan.New {
		a.notef("To learn what a real run needs, run `clawguard setup --audit`, use the skill, and run `clawguard suggest --skill ID`.")
	}
}

// noteUndrafted says what the skill may yet be stopped at.
func (a *app) noteUndrafted(report *verify.Report) {
	examples := 0
	for _, r := range distinct(report.Reach) {
		switch {
		case r.Example:
			examples++
		case r.Guard != verify.Declared:
			a.notef("not granted (%s): %s", r.Guard, located(verify.Finding{File: r.File, Line: r.Line, Message: "it would " + r.What}))
		}
	}
	if examples > 0 {
		a.notef("note: what only its examples and reference pages reach is not drafted; `clawguard verify` lists that")
	}
	if report.HeldTo == verify.ListTerms {
		a.notef("note: this is a closed list, so the guard denies all else; to let the skill work in any project, add `Project` to it")
	}
}

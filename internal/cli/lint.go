package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/lint"
)

func (a *app) lint() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "lint DIR...",
		Short: "Read skills' declarations, offline, and report what stops publishing",
		Long: `Show what each folder declares and the hash that it would be published under.
DIR is a skill, or a folder of them. It reads no code, as verify does.
The exit status is 1 if one cannot be published, and 2 if one cannot be read.`,
		Example: "  clawguard lint skills",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			dirs := skillsIn(args, nil)
			if id != "" && len(dirs) > 1 {
				return errors.New("--name is about one skill; give one folder")
			}
			var sum summary
			worst := a.inOrder(cmd.Context(), dirs, func(dir string) func() status {
				result := lint.Folder(dir, id)
				return func() status {
					linted := a.printLinted(result)
					return sum.add(dir, map[status]string{yes: "ready", no: "not ready", failed: "unreadable"}[linted], linted)
				}
			})
			a.printSummary(sum, a.json)
			return worst
		},
	}
	cmd.Flags().StringVar(&id, "name", "", "the skill's `id` (default: its name in SKILL.md, or its folder's)")
	return cmd
}

func (a *app) printLinted(result lint.Result) status {
	if a.json {
		a.object(result)
	} else {
		if len(result.Problems) == 0 {
			a.linef("%s: ready to publish as %s", result.Dir, result.SkillID)
			a.field("skill version", result.SkillVersion)
			a.field("manifest hash", result.ManifestHash)
			a.printDeclaration(&result.Declaration)
		}
		for _, problem := range result.Problems {
			a.linef("%s", &problem)
		}
		for _, warning := range result.Warnings {
			a.linef("warning: %s", &warning)
		}
	}
	if result.Unreadable {
		return failed
	}
	return noIf(len(result.Problems) > 0)
}

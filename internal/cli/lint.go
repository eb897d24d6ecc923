package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// linted is what lint says of one folder.
type linted struct {
	Dir      string `json:"dir"`
	SkillID  string `json:"skillId"`
	Declared bool   `json:"declared"`
	// ManifestHash is null for a folder that cannot be published.
	ManifestHash *storage.Hash `json:"manifestHash"`
	manifest.Declaration
	Problems []manifest.Problem `json:"problems"`
	Warnings []manifest.Problem `json:"warnings"`
	status   status
}

func (a *app) lint() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "lint DIR...",
		Short: "Read skills' declarations, offline, and report what stops publishing",
		Long: `Show what each folder declares and the hash that it would be published under.
The exit status is 1 if one cannot be published, and 2 if one cannot be read.`,
		Example: "  clawguard lint skills/*/",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if id != "" && len(dirs) > 1 {
				return errors.New("--name is about one skill; give one folder")
			}
			return a.inOrder(cmd.Context(), dirs, func(dir string) func() status {
				result := lintFolder(dir, id)
				return func() status {
					a.printLinted(result)
					return result.status
				}
			})
		},
	}
	cmd.Flags().StringVar(&id, "name", "", "the skill's `id` (default: its name in SKILL.md, or its folder's)")
	return cmd
}

func lintFolder(dir, id string) linted {
	result := linted{Dir: dir, Problems: []manifest.Problem{}, Warnings: []manifest.Problem{}}
	result.AllowedTools, result.BlockedTools = []string{}, []string{}
	fail := func(status status, err error) linted {
		problem := &manifest.Problem{File: dir, Message: err.Error()}
		errors.As(err, &problem)
		result.status, result.Problems = status, append(result.Problems, *problem)
		return result
	}
	skill, err := manifest.Read(dir, id)
	if err != nil {
		return fail(failed, err)
	}
	result.SkillID, result.Declared, result.Warnings = skill.ID, skill.Declared, append(result.Warnings, skill.Warnings...)
	if skill.Declared {
		result.Declaration = skill.Declaration
	}
	if err := policy.Validate(skill.ID, &skill.Declaration); err != nil {
		return fail(failed, err)
	}
	packed, err := skill.Pack(policy.SecretPaths()...)
	if err != nil {
		return fail(no, err)
	}
	result.ManifestHash = &packed.Hash
	return result
}

func (a *app) printLinted(result linted) {
	if a.json {
		a.object(result)
		return
	}
	if result.status == yes {
		a.linef("%s: ready to publish as %s", result.Dir, result.SkillID)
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

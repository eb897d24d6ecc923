package policy

import (
	"slices"

	"github.com/clawguard/clawguard/internal/secret"
)

// BlocksSecret reports whether the skill's own blocks cover a secret, or its variable.
func (r *Rules) BlocksSecret(b secret.Binding) bool {
	return slices.ContainsFunc(r.secretBlocks, func(block secretBlock) bool { return block.covers(b) }) ||
		slices.ContainsFunc(blockedVariables(r.skill.Declaration), func(pattern string) bool { return matchStars(pattern, b.Name) })
}

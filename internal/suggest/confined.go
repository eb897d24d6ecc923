package suggest

import (
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/manifest"
)

// confinedRules allows each confined skill the files and hosts that the sandbox gives it.
// Audit mode does not see what a program touches, but the sandbox holds that to the
// policy, for each kind that has an allow.
func confinedRules(skills map[string]*manifest.Declaration, grants []grant) (rules []policy.Rule) {
	for _, id := range slices.Sorted(maps.Keys(skills)) {
		for _, kind := range []action.Kind{action.Read, action.Write, action.Net} {
			if !slices.ContainsFunc(grants, func(g grant) bool { return policy.KindOf(g.action) == kind }) {
				continue
			}
			if scope, given := scopeOf(skills[id], kind); given {
				rules = append(rules, policy.Rule{Effect: new(policy.Allow), Action: policy.Strings{kind.String()}, Resource: scope,
					When: map[string]any{"skill": id}, Description: "what this skill's programs may use in the sandbox, which audit mode cannot see"})
			}
		}
	}
	return rules
}

// scopeOf returns what a declaration gives a confined program of one kind. Nil is any public host.
func scopeOf(d *manifest.Declaration, kind action.Kind) (scope []string, given bool) {
	narrowed := [...][]string{action.Read: d.FSRead, action.Write: d.FSWrite, action.Net: d.NetHosts}[kind]
	scope, bare := slices.Clone(narrowed), false
	for _, text := range d.AllowedTools {
		switch entry, err := manifest.ParseEntry(text); {
		case err != nil || policy.KindOf(entry.Tool) != kind:
		case entry.Scoped && entry.Scope != "*":
			scope = append(scope, strings.TrimPrefix(entry.Scope, "domain:"))
		default:
			bare = true
		}
	}
	if narrowed == nil && (bare || scope == nil) {
		if kind == action.Net {
			return nil, true
		}
		scope = append(scope, "./**")
	}
	// A policy cannot name a skill's folder, and need not.
	scope = slices.DeleteFunc(scope, func(pattern string) bool { return strings.IndexAny(pattern, "${") == 0 })
	slices.Sort(scope)
	return slices.Compact(scope), len(scope) > 0
}

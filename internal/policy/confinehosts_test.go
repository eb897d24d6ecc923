package policy_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

func TestWhetherOnlySecretsHostsAreReached(t *testing.T) {
	p, err := policy.New(&policy.File{}, policy.Source{}, policy.Place{Workspace: "/none/work", Home: "/none/home"})
	require.NoError(t, err)
	skill := func(entries string) policy.Skill {
		return policy.Skill{ID: "s", Declaration: &manifest.Declaration{AllowedTools: strings.Split(entries, "; ")}}
	}
	reachesOnly := func(skills ...policy.Skill) bool {
		var all []*policy.Rules
		for _, s := range skills {
			rules, err := p.Compile(s)
			require.NoError(t, err)
			all = append(all, rules)
		}
		confined, err := policy.Confine(policy.Call{}, all...)
		require.NoError(t, err)
		return confined.ReachesOnly([]secret.Binding{{Name: "TOKEN", Host: "a.example"}})
	}
	const own = "Project; Secret(TOKEN for a.example)"
	for entry, want := range map[string]bool{
		"Bash(curl:*)": true, "WebFetch(GET https://a.example/repos/*)": true,
		"WebFetch": false, "WebFetch(domain:b.example)": false, "WebFetch(https://*.a.example)": false, "Secret(OTHER for b.example)": false,
		"WebFetch(domain:a.example)": false, // it may be meant for another protocol, which is not opened
	} {
		assert.Equal(t, want, reachesOnly(skill(own+"; "+entry)), entry)
		assert.Equal(t, want, reachesOnly(skill(own), skill("Project; "+entry)), entry)
	}
	assert.False(t, reachesOnly(skill(own), skill("Bash(curl:*)")), "a closed list with no scope for hosts gets them all")
	trusted := skill(own)
	trusted.Trusted = true
	assert.False(t, reachesOnly(trusted))
}

package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

func TestNoRuleFollowsAPlantedLink(t *testing.T) {
	const allowing = "rules: [{id: a, effect: allow, action: fs.write, resource: "
	for name, tc := range map[string]struct{ link, operator, skill, path, want string }{
		"a grant":                  {"out -> @home", "", "Write(./out/**)", "@home/x", "out of the workspace"},
		"its other readings":       {"out -> @home", "", "Write(./{out,src}/**)", "src/x", ""},
		"another grant":            {"out -> /", "", "Write(./out/**); Write(~/notes/**)", "@home/notes/x", ""},
		"a block follows it":       {"out -> @home", "", "Write(~/**); !Write(./out/**)", "@home/x", "blocks"},
		"within the workspace":     {"out -> build", "", "Write(./out/**)", "out/x", ""},
		"the user's, elsewhere":    {"../home/notes -> ../disk", "", "Write(~/notes/**)", "@home/notes/x", ""},
		"into a further workspace": {"out -> @home/disk", "workspace: [~/disk]", "Write(./out/**)", "out/x", ""},
		"an allow rule":            {"out -> @home", allowing + "./out/**}]", "Write(~/**)", "@home/x", "out of the workspace"},
		"in an allowed folder":     {"../home/a/b -> ../c", allowing + "[~/a/**, ~/a/b/**]}]", "Write(~/**)", "@home/c/x", "out of the writable folder"},
		"the default still allows": {"out -> @home", "defaults: {effect: allow}\n" + allowing + "./out/**}]", "Write(~/**)", "@home/x", ""},
		"an exception":             {".env -> @home/.ssh/id", "exceptions: [./.env]", "Write(~/**)", ".env", "protect-credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tc.link)
			p, err := w.load("version: 1\n" + tc.operator)
			require.NoError(t, err)
			rules, err := p.Compile(policy.Skill{ID: "s", Declaration: declaration(tc.skill)})
			require.NoError(t, err)
			decision := rules.Decide(&policy.Call{Tool: "Write", Params: map[string]any{"path": w.expand(tc.path)}})
			assert.Equal(t, tc.want == "", decision.Allowed(), decision.Message())
			assert.Contains(t, decision.Message(), tc.want)
		})
	}
}

func TestOneSkillPlantsNoLinkForAnother(t *testing.T) {
	w := newWorld(t, "../home/out/data -> ../private")
	p, err := w.load("version: 1")
	require.NoError(t, err)
	var both []*policy.Rules
	for _, grant := range []string{"Write(~/out/**)", "Read(~/out/data/**)"} {
		rules, err := p.Compile(policy.Skill{ID: "s", Declaration: declaration(grant)})
		require.NoError(t, err)
		both = append(both, rules)
	}
	assert.Len(t, policy.Diversions(both...), 1)
	for want, rules := range map[policy.Access][]*policy.Rules{policy.Ungranted: both, policy.Granted: both[1:]} {
		confined, err := policy.Confine(policy.Call{}, rules...)
		require.NoError(t, err)
		reach, _ := confined.File(policy.Use{Kind: action.Read, Path: w.expand("@home/private/x")})
		assert.Equal(t, want, reach)
	}
}

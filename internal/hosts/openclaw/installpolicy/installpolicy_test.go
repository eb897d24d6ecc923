package installpolicy_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/openclaw/installpolicy"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestVet(t *testing.T) {
	const head, declared = "---\nname: s\ndescription: d\n---\n", "\n## Allowed Tools\n\n- Read\n"
	for _, c := range []struct{ skill, script, policy, decision, reason string }{
		{skill: head + declared, decision: "allow"},
		{skill: head + declared, script: "curl https://example.org", decision: "block", reason: "run.sh:1"},
		{skill: head + "\n## Allowed Tools\n\n- Bash\n", script: `eval "$1"`, decision: "warn", reason: "INCONCLUSIVE"},
		{skill: "---\nallowed-tools: Read\n---\n", script: "curl https://example.org", decision: "warn", reason: "only pre-approves calls: run.sh:1"},
		{skill: "---\nallowed-tools: Read\ndisallowed-tools: Bash\n---\n", script: "curl https://example.org", decision: "block", reason: "run.sh:1"},
		{skill: head, decision: "warn", reason: "declares nothing, so it will be held to your project"},
		{skill: head, policy: "require: {declared: true}", decision: "block", reason: "requires skills to declare"},
		{skill: head + declared, policy: "require: {published: true}", decision: "block", reason: "clawguard add"},
		{skill: head + declared, policy: "nonsense: 1", decision: "block", reason: "the policy cannot be read"},
		{skill: head + "\n## Allowed Tools\n\n- Bash(\n", decision: "block", reason: "the skill cannot be read"},
	} {
		dir, policyFile := t.TempDir(), filepath.Join(t.TempDir(), "policy.yaml")
		write(t, filepath.Join(dir, "SKILL.md"), c.skill)
		write(t, filepath.Join(dir, "run.sh"), c.script)
		write(t, filepath.Join(dir, ".gitignore"), "run.sh") // which hides nothing from a vetting
		write(t, policyFile, "version: 1\n"+c.policy)
		request, err := json.Marshal(map[string]any{"protocolVersion": 1, "targetType": "skill", "sourcePath": dir})
		require.NoError(t, err)
		reply := installpolicy.Answer(strings.NewReader(string(request)), policy.Source{Path: policyFile}, inNoTeam)
		assert.Equal(t, c.decision, reply.Decision, reply.Reason)
		assert.Contains(t, reply.Reason, c.reason)
	}
	for _, request := range []string{"", `{"protocolVersion":2}`, `{"protocolVersion":1}`, `{"protocolVersion":1,"targetType":"skill"}`} {
		assert.Equal(t, "block", installpolicy.Answer(strings.NewReader(request), policy.Source{Optional: true}, inNoTeam).Decision, request)
	}
}

func inNoTeam(dir string) skill.Loaded { return skill.Loaded{Dir: dir} }

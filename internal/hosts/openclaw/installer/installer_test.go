package installer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/titanous/json5"

	"github.com/clawguard/clawguard/internal/hosts/openclaw/installer"
	"github.com/clawguard/clawguard/internal/policy"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func withConfig(t *testing.T, text string) installer.Options {
	t.Helper()
	for _, name := range []string{"OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH"} {
		t.Setenv(name, "")
	}
	home := t.TempDir()
	o := installer.Options{Hook: "/example/clawguard-hook", Clawguard: "/example/clawguard", Home: filepath.Join(home, ".clawguard"), UserHome: home}
	write(t, o.ConfigFile(), text)
	return o
}

func TestInstallThenRemoveRestoresTheText(t *testing.T) {
	for _, text := range []string{
		"{\n  \"gateway\": {\"port\": 18789, \"id\": 12345678901234567890}\n}\n",
		"\ufeff// mine\r\n{url: 'http://a/*b', /* } */ plugins: { // why\r\n allow: ['browser', /* kept */], load: {paths: [\"/x\"]}, entries: {a: {enabled: true}},},} // end",
		"{\r\n  a: [0x1F, .5, +1, 2., Infinity, 'it\\'s'], b:{c:null},d:true\r\n}\r\n",
		`{plugins: {entries: {a: {}}}, security: {installPolicy: {enabled: true, exec: {command: "/theirs"}}}}`,
	} {
		o := withConfig(t, text)
		installed, err := installer.Check(t.Context(), o)
		require.NoError(t, err)
		assert.False(t, installed)

		o.DryRun = true
		planned, err := installer.Install(t.Context(), o)
		require.NoError(t, err)
		assert.Equal(t, text, read(t, o.ConfigFile()))
		assert.NoDirExists(t, o.Home)

		o.DryRun = false
		changes, err := installer.Install(t.Context(), o)
		require.NoError(t, err)
		assert.Len(t, changes, len(planned))
		edited := read(t, o.ConfigFile())
		assert.Contains(t, edited, `"allowConversationAccess": true`)
		assert.Equal(t, !strings.Contains(text, "/theirs"), strings.Contains(edited, installer.VetCommand))
		assert.Equal(t, !strings.Contains(text, "/theirs"), installer.Vets(o))
		if strings.Contains(text, "\r") {
			assert.Equal(t, strings.Count(edited, "\n"), strings.Count(edited, "\r\n"))
		}
		assert.Equal(t, json.Valid([]byte(text)), json.Valid([]byte(edited)))
		backups, _ := filepath.Glob(o.Home + "/backups/openclaw-*")
		require.Len(t, backups, 1)
		assert.Equal(t, text, read(t, backups[0]))

		changes, err = installer.Install(t.Context(), o)
		require.NoError(t, err)
		assert.Empty(t, changes)
		installed, err = installer.Check(t.Context(), o)
		require.NoError(t, err)
		assert.True(t, installed)

		_, err = installer.Remove(t.Context(), o)
		require.NoError(t, err)
		assert.Equal(t, text, read(t, o.ConfigFile()))
		assert.NoDirExists(t, filepath.Join(o.Home, "openclaw-plugin"))
	}
}

func TestInstallLetsThePluginLoad(t *testing.T) {
	o := withConfig(t, `{plugins: {allow: ["a"], deny: ["b", "clawguard"], entries: {clawguard: {enabled: false}}}}`)
	_, err := installer.Check(t.Context(), o)
	require.ErrorContains(t, err, "does not load the plugin")
	_, err = installer.Install(t.Context(), o)
	require.NoError(t, err)
	var config struct{ Plugins map[string]any }
	require.NoError(t, json5.Unmarshal([]byte(read(t, o.ConfigFile())), &config))
	dir := filepath.Join(o.Home, "openclaw-plugin")
	assert.Equal(t, map[string]any{"allow": []any{"clawguard", "a"}, "deny": []any{"b"}, "load": map[string]any{"paths": []any{dir}},
		"entries": map[string]any{"clawguard": map[string]any{"enabled": true, "hooks": map[string]any{"allowConversationAccess": true}}}}, config.Plugins)

	write(t, filepath.Join(dir, "index.js"), "export default {}")
	_, err = installer.Check(t.Context(), o)
	assert.ErrorContains(t, err, "edited")

	write(t, o.ConfigFile(), "{plugins: ")
	installed, err := installer.Check(t.Context(), o)
	assert.True(t, installed)
	assert.ErrorContains(t, err, "not a JSON5 object")
}

func TestBadConfigIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{a: `:                            "not a JSON5 object",
		"// é\n{\n a: 1 / \n}":            "line 3",
		`{a: 1} "`:                        "line 1",
		`[]`:                              "not a JSON5 object",
		`null`:                            "not an object",
		`{plugins: []}`:                   "plugins should begin with {",
		`{plugins: {load: {paths: "a"}}}`: "paths should begin with [",
		`{plugins: {enabled: false}}`:     "plugins.enabled is false",
		`{plugins: {$include: "p.json"}}`: "$include",
	} {
		o := withConfig(t, text)
		_, err := installer.Install(t.Context(), o)
		require.ErrorContains(t, err, want)
		assert.Equal(t, text, read(t, o.ConfigFile()))
		assert.NoDirExists(t, o.Home)
	}
}

func TestSettingsOfTheFormerNameAreNotHidden(t *testing.T) {
	for _, old := range []string{".clawdbot/clawdbot.json", ".openclaw/clawdbot.json"} {
		o := withConfig(t, "")
		require.NoError(t, os.RemoveAll(filepath.Dir(o.ConfigFile())))
		write(t, filepath.Join(o.UserHome, old), "{}")
		_, err := installer.Install(t.Context(), o)
		assert.ErrorContains(t, err, "clawdbot")
		assert.NoFileExists(t, o.ConfigFile())
	}
}

func TestVet(t *testing.T) {
	const head, declared = "---\nname: s\ndescription: d\n---\n", "\n## Allowed Tools\n\n- Read\n"
	for _, c := range []struct{ skill, script, policy, decision, reason string }{
		{skill: head + declared, decision: "allow"},
		{skill: head + declared, script: "curl https://example.org", decision: "block", reason: "run.sh:1"},
		{skill: head + "\n## Allowed Tools\n\n- Bash\n", script: `eval "$1"`, decision: "warn", reason: "INCONCLUSIVE"},
		{skill: "---\nallowed-tools: Read\n---\n", script: "curl https://example.org", decision: "warn", reason: "only pre-approves calls: run.sh:1"},
		{skill: "---\nallowed-tools: Read\ndisallowed-tools: Bash\n---\n", script: "curl https://example.org", decision: "block", reason: "run.sh:1"},
		{skill: head, decision: "warn", reason: "declares nothing"},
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
		reply := installer.Vet(strings.NewReader(string(request)), policy.Source{Path: policyFile})
		assert.Equal(t, c.decision, reply.Decision, reply.Reason)
		assert.Contains(t, reply.Reason, c.reason)
	}
	for _, request := range []string{"", `{"protocolVersion":2}`, `{"protocolVersion":1}`, `{"protocolVersion":1,"targetType":"skill"}`} {
		assert.Equal(t, "block", installer.Vet(strings.NewReader(request), policy.Source{Optional: true}).Decision, request)
	}
}

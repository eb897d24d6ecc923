//go:build unix

package setup_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"

	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/setup"
)

// TestMain makes this program the hook, when it is run by that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "clawguard-hook" {
		os.Exit(hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

var files = map[string]string{claudecode.Name: ".claude/settings.json", codex.Name: ".codex/hooks.json", gemini.Name: ".gemini/settings.json"}

// user makes a home whose name needs quoting, with the hook in it.
func user(t *testing.T) setup.Options {
	for _, h := range all.Hosts {
		for _, variable := range h.Protected.Variables {
			t.Setenv(variable.Name, "")
		}
	}
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Chdir(t.TempDir())
	dir := filepath.Join(t.TempDir(), `it's "my" home; & é`)
	o := setup.Options{Hook: dir + "/clawguard-hook", Clawguard: dir + "/clawguard", Home: dir + "/.clawguard", UserHome: dir}
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.Symlink(self, o.Hook))
	return o
}

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func install(t *testing.T, name string, o setup.Options) []string {
	changes, err := setup.Install(name, o)
	require.NoError(t, err)
	return changes
}

type entry struct {
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure"`
}

// hooksIn returns the hooks of each event.
func hooksIn(t *testing.T, path string) map[string][]entry {
	var file struct {
		Hooks map[string][]struct {
			Hooks []entry `json:"hooks"`
		} `json:"hooks"`
	}
	text, err := hujson.Standardize([]byte(read(t, path)))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &file))
	hooks := map[string][]entry{}
	for event, groups := range file.Hooks {
		for _, group := range groups {
			hooks[event] = append(hooks[event], group.Hooks...)
		}
	}
	return hooks
}

func TestEachHostPassesTheCanaryWhichLeavesNothing(t *testing.T) {
	o := user(t)
	write(t, o.Home+"/policy.d/all.yaml", "version: 1\ndefaults: {effect: deny}\n")
	for _, h := range all.Hosts {
		installed, _ := setup.Examine(t.Context(), h.Name, o)
		assert.False(t, installed)
		assert.NotEmpty(t, install(t, h.Name, o))
		assert.Empty(t, install(t, h.Name, o))
		installed, err := setup.Examine(t.Context(), h.Name, o)
		assert.True(t, installed)
		if h.Name == codex.Name {
			assert.ErrorIs(t, err, codex.ErrUntrusted)
		} else {
			assert.NoError(t, err, h.Name)
		}
	}
	assert.NoDirExists(t, o.Home+"/audit")
	left, err := os.ReadDir(o.Home + "/sessions")
	require.NoError(t, err)
	assert.Empty(t, left)

	claude := hooksIn(t, filepath.Join(o.UserHome, files[claudecode.Name]))
	assert.Len(t, claude, 8)
	assert.Equal(t, "block", claude["PreToolUse"][0].OnFailure)
	assert.Equal(t, 30, claude["PreToolUse"][0].Timeout)
	assert.Equal(t, 24*24*60*60*1000, hooksIn(t, filepath.Join(o.UserHome, files[gemini.Name]))["BeforeTool"][0].Timeout, "it would run the call after a timeout")

	require.NoError(t, os.Remove(o.Hook))
	shell := exec.Command("sh", "-c", claude["PreToolUse"][0].Command)
	said, _ := shell.CombinedOutput()
	assert.Equal(t, 2, shell.ProcessState.ExitCode())
	assert.Contains(t, string(said), "the hook failed")
}

func TestRemoveRestoresEveryByte(t *testing.T) {
	for _, text := range []string{
		"{}\n",
		"{\n    \"z\": 1.0,\n    \"a\": [\"\\u00e9\",  2]\n}",
		"{\r\n\t\"z\": 1\r\n}\r\n",
		"// top\n{\n  /* why */ \"z\": 1 // last\n}\n",
		"{\n  \"hooks\": {\n    \"enabled\": true,\n    \"BeforeTool\": [\n      {\"hooks\": [{\"command\": \"mine\"}]} // mine\n    ]\n  },\n  \"a\": 1\n}\n",
	} {
		o := user(t)
		target := write(t, o.UserHome+"/dotfiles/gemini.json", text)
		link := filepath.Join(o.UserHome, files[gemini.Name])
		require.NoError(t, os.Mkdir(filepath.Dir(link), 0o700))
		require.NoError(t, os.Symlink("../dotfiles/gemini.json", link))

		dry := o
		dry.DryRun = true
		assert.Len(t, install(t, gemini.Name, dry), 2)
		assert.Equal(t, text, read(t, target))
		install(t, gemini.Name, o)
		assert.Equal(t, 2, strings.Count(read(t, target), "clawguard-hook"))
		assert.Empty(t, install(t, gemini.Name, o))
		backups, err := filepath.Glob(o.Home + "/backups/gemini-*")
		require.NoError(t, err)
		require.Len(t, backups, 1)
		assert.Equal(t, text, read(t, backups[0]))

		for _, want := range []int{2, 0} {
			changes, err := setup.Remove(gemini.Name, o)
			require.NoError(t, err)
			assert.Len(t, changes, want)
			assert.Equal(t, text, read(t, target))
		}
		info, err := os.Stat(target)
		require.NoError(t, err)
		assert.NotZero(t, info.Mode()&0o100)
	}
}

func TestAnOldHookIsReplacedAndItsNeighboursStay(t *testing.T) {
	o := user(t)
	t.Setenv("CODEX_HOME", t.TempDir())
	path := write(t, os.Getenv("CODEX_HOME")+"/hooks.json",
		"\uFEFF"+`{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"mine"} ,{"command":"/old/clawguard-hook codex"}]}]}}`)
	install(t, codex.Name, o)
	assert.NoError(t, json.Unmarshal([]byte(read(t, path)), new(any)))
	hooks := hooksIn(t, path)["PreToolUse"]
	require.Len(t, hooks, 2)
	assert.Equal(t, "mine", hooks[0].Command)
	assert.Contains(t, hooks[1].Command, "--user-home")
	assert.Contains(t, hooks[1].Command, "--also '.codex="+os.Getenv("CODEX_HOME")+"'")
}

func TestGeminiIsSetUpWhereItsHomeIs(t *testing.T) {
	o, moved := user(t), t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", moved)
	install(t, gemini.Name, o)
	assert.Len(t, hooksIn(t, filepath.Join(moved, files[gemini.Name])), 2)
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{
		`{"a": `: "line 1", `[]`: "not a JSON object", `{"hooks": {}, "hooks": {}}`: "duplicate", `{"a": 1,}`: "comma",
		"\xff\xfe{\x00}\x00": "save it as UTF-8", `{} // note`: "comment", `{"hooks": []}`: "not an object", `{"hooks": {"PostToolUse": 1}}`: "not a list",
	} {
		o := user(t)
		path := write(t, filepath.Join(o.UserHome, files[claudecode.Name]), text)
		_, err := setup.Install(claudecode.Name, o)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, text, read(t, path))
	}
}

func TestCodexIsUnguardedOnlyByWhatBearsOnOurHook(t *testing.T) {
	o := user(t)
	path := write(t, filepath.Join(o.UserHome, files[codex.Name]), `{"hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}]}]}}`)
	install(t, codex.Name, o)
	examine := func(group string) error {
		write(t, o.UserHome+"/.codex/config.toml", "[profiles.unused.features]\nhooks = false\n[hooks.state."+strconv.Quote(path+":pre_tool_use:"+group+":0")+"]\nenabled = false\n")
		_, err := setup.Examine(t.Context(), codex.Name, o)
		return err
	}
	assert.ErrorIs(t, examine("0"), codex.ErrUntrusted)
	assert.ErrorContains(t, examine("1"), "hooks.state")
	write(t, path, "\uFEFF"+read(t, path))
	assert.ErrorContains(t, examine("0"), "byte order mark")
}

func TestCodexMustTrustEachHookAsItIsNow(t *testing.T) {
	o := user(t)
	install(t, codex.Name, o)
	path := filepath.Join(o.UserHome, files[codex.Name])
	command, err := json.Marshal(hooksIn(t, path)["PreToolUse"][0].Command)
	require.NoError(t, err)
	examine := func(rest string, events ...string) error {
		var config string
		for _, event := range events {
			sum := sha256.Sum256(fmt.Appendf(nil, `{"event_name":%q,"hooks":[{"async":false,"command":%s,%s,"type":"command"}]}`, event, command, rest))
			config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = 'sha256:%x'\n", path+":"+event+":0:0", sum)
		}
		write(t, o.UserHome+"/.codex/config.toml", config)
		_, err := setup.Examine(t.Context(), codex.Name, o)
		return err
	}
	all := []string{"pre_tool_use", "user_prompt_submit"}
	assert.NoError(t, examine(`"onFailure":"block","timeout":30`, all...))
	assert.NoError(t, examine(`"timeout":30`, all...))
	assert.ErrorIs(t, examine(`"timeout":5`, all...), codex.ErrUntrusted)
	assert.ErrorIs(t, examine(`"timeout":30`, all[:1]...), codex.ErrUntrusted)
}

func TestExamineFindsWhatLeavesAHostUnguarded(t *testing.T) {
	for _, c := range []struct{ host, file, text, want string }{
		{claudecode.Name, "./.claude/settings.local.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{claudecode.Name, "./.claude/settings.json", `{"env": {"CLAUDE_CODE_SIMPLE": "1"}}`, "env.CLAUDE_CODE_SIMPLE"},
		{claudecode.Name, "./.claude/settings.json", `{"env": {"CLAUDE_CODE_SAFE_MODE": "Yes"}}`, "env.CLAUDE_CODE_SAFE_MODE"},
		{claudecode.Name, ".claude/remote-settings.json", `{"strictPluginOnlyCustomization": ["mcp", "hooks"]}`, "strictPluginOnlyCustomization"},
		{claudecode.Name, ".claude/remote-settings.json", `{"strictPluginOnlyCustomization": true}`, "strictPluginOnlyCustomization"},
		{gemini.Name, "./.gemini/settings.json", `{"hooksConfig": {"disabled": ["clawguard"]}}`, "hooksConfig.disabled"},
		{gemini.Name, "./system.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{codex.Name, ".codex/config.toml", "[features]\r\nhooks = false\r\n", "features.hooks"},
		{codex.Name, "./.codex/config.toml", `features = {"codex_hooks" = false}`, "features.codex_hooks"},
		{codex.Name, ".codex/config.toml", "profile = 'p'\n[profiles.p.features]\nhooks = false\n", "features.hooks"},
		{codex.Name, ".codex/config.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"},
		{codex.Name, ".codex/hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "clawguard-hook codex"}]}]}}`, "on each event"},
		{claudecode.Name, ".claude/settings.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "clawguard-hook claude-code"}]}]}}`, "PreSkillShellCommand, SessionStart, DirectoryAdded"},
		{codex.Name, "clawguard-hook", "#!/bin/sh\n", "the hook let it pass"},
		{codex.Name, "clawguard-hook", "#!/bin/sh\nexit 1\n", "the hook failed"},
		{codex.Name, ".clawguard/policy.d/bad.yaml", "rulez: []\n", "a harmless call was denied"},
	} {
		o := user(t)
		t.Setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "system.json")
		install(t, c.host, o)
		if !strings.HasPrefix(c.file, "./") {
			c.file = filepath.Join(o.UserHome, c.file)
		}
		require.NoError(t, os.RemoveAll(c.file))
		write(t, c.file, c.text)
		installed, err := setup.Examine(t.Context(), c.host, o)
		assert.True(t, installed)
		assert.ErrorContains(t, err, c.want)
	}

	o := user(t)
	install(t, codex.Name, o)
	o.Home += "2"
	_, err := setup.Examine(t.Context(), codex.Name, o)
	assert.ErrorIs(t, err, setup.ErrOtherHome)
}

func TestTheHookIsTakenOffAnEventThatItDoesNotNeed(t *testing.T) {
	const before = `{"hooks": {"AfterTool": [{"hooks": [{"command": "clawguard-hook gemini"}, {"command": "mine"}]}]}}`
	for _, change := range []func(string, setup.Options) ([]string, error){setup.Install, setup.Remove} {
		o := user(t)
		path := write(t, filepath.Join(o.UserHome, files[gemini.Name]), before)
		_, err := change(gemini.Name, o)
		require.NoError(t, err)
		assert.Equal(t, []entry{{Command: "mine"}}, hooksIn(t, path)["AfterTool"])
	}
}

func TestRemoveKeepsCommentsAndOtherSpellings(t *testing.T) {
	const old = `{"hooks": [{"command": "clawguard-hook gemini"}]}`
	for before, after := range map[string]string{
		`{"h\u006foks": {"BeforeTool": [` + old + `]}, "a": 1}`:              `{ "a": 1}`,
		`{"hooks": {"BeforeTool": [/* a */` + old + `/* b */, 1]}}`:          `{"hooks": {"BeforeTool": [/* a *//* b */ 1]}}`,
		`{"hooks": {"BeforeTool": [1, // a` + "\n" + old + `]}}`:             `{"hooks": {"BeforeTool": [1 // a` + "\n" + `]}}`,
		`{"hooks": {"BeforeTool": [` + old + ` /* a */], "AfterTool": [ ]}}`: `{"hooks": {"BeforeTool": [ /* a */], "AfterTool": [ ]}}`,
	} {
		o := user(t)
		path := write(t, filepath.Join(o.UserHome, files[gemini.Name]), before)
		_, err := setup.Remove(gemini.Name, o)
		require.NoError(t, err)
		assert.Equal(t, after, read(t, path))
	}
}

//go:build unix

package setup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/copilot"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
	"github.com/clawguard/clawguard/internal/hosts/vscode"
	"github.com/clawguard/clawguard/internal/setup"
)

func TestAnEditorsEntryFailsClosedAndItsFileGoesWithIt(t *testing.T) {
	const days24 = 24 * 24 * 3600.0
	for _, c := range []struct {
		host, file, event, key string
		want                   any
	}{
		{copilot.Name, ".copilot/hooks/clawguard.json", "PreToolUse", "timeoutSec", days24},
		{vscode.Name, ".copilot/hooks/clawguard-vscode.json", "PreToolUse", "timeout", days24},
		{cursor.Name, ".cursor/hooks.json", "preToolUse", "failClosed", true},
	} {
		o := user(t)
		o.Hook += "/../missing/clawguard-hook"
		install(t, c.host, o)
		path := filepath.Join(o.UserHome, c.file)
		var file map[string]any
		require.NoError(t, json.Unmarshal([]byte(read(t, path)), &file))
		assert.InDelta(t, 1, file["version"], 0)
		entry := hosts.Lookup(file, "hooks."+c.event).([]any)[0].(map[string]any)
		assert.Equal(t, c.want, entry[c.key])
		shell := exec.Command("sh", "-c", entry["command"].(string))
		require.Error(t, shell.Run())
		assert.Equal(t, 2, shell.ProcessState.ExitCode())

		for _, o.DryRun = range []bool{true, false} {
			require.FileExists(t, path)
			changes, err := setup.Remove(c.host, o)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(changes, "\n"), "delete "+path)
		}
		assert.NoFileExists(t, path)
	}
}

func TestCursorsOtherHooksStay(t *testing.T) {
	const text = "{\n  // mine\n  \"version\": 1,\n  \"hooks\": {\n    \"preToolUse\": [\n      {\"command\": \"mine\"}\n    ]\n  }\n}\n"
	o := user(t)
	path := write(t, o.UserHome+"/.cursor/hooks.json", text)
	install(t, cursor.Name, o)
	assert.Equal(t, 2, strings.Count(read(t, path), "clawguard-hook"))
	_, err := setup.Remove(cursor.Name, o)
	require.NoError(t, err)
	assert.Equal(t, text, read(t, path))
}

func TestOnlyCopilotFollowsItsMovedFolder(t *testing.T) {
	o, moved := user(t), t.TempDir()
	t.Setenv("COPILOT_HOME", moved)
	install(t, copilot.Name, o)
	install(t, vscode.Name, o)
	assert.FileExists(t, moved+"/hooks/clawguard.json")
	assert.FileExists(t, o.UserHome+"/.copilot/hooks/clawguard-vscode.json")
	assert.False(t, setup.HasSystemSettings(vscode.Name))
}

func TestExamineNamesAProjectThatGivesCopilotOneHookTwice(t *testing.T) {
	o := user(t)
	install(t, copilot.Name, o)
	examine := func(file string) error {
		write(t, file, `{"hooks": {"PreToolUse": [{"hooks": [{"command": "clawguard-hook claude-code"}]}]}}`)
		_, err := setup.Examine(t.Context(), copilot.Name, o)
		return err
	}
	require.NoError(t, examine(".claude/settings.json"))
	assert.ErrorContains(t, examine(".claude/settings.local.json"), "judged twice")
}

func TestExamineFindsWhatLeavesAnEditorUnguarded(t *testing.T) {
	for _, c := range []struct{ host, file, text, want string }{
		{copilot.Name, ".copilot/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{copilot.Name, "./.github/copilot/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{vscode.Name, ".config/Code/User/settings.json", "{\n// off\n\"chat.useHooks\": false,\n}", "chat.useHooks"},
		{vscode.Name, "./.vscode/settings.json", `{"chat.hookFilesLocations": {"~/.copilot/hooks": false}}`, "chat.hookFilesLocations"},
		{cursor.Name, "clawguard-hook", "#!/bin/sh\n", "its reply cannot be read"},
	} {
		o := user(t)
		install(t, c.host, o)
		if !strings.HasPrefix(c.file, "./") {
			c.file = filepath.Join(o.UserHome, c.file)
		}
		require.NoError(t, os.RemoveAll(c.file))
		write(t, c.file, c.text)
		_, err := setup.Examine(t.Context(), c.host, o)
		assert.ErrorContains(t, err, c.want)
	}
}

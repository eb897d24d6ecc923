package describe_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
)

func FuzzAChangeOfPreferences(f *testing.F) {
	f.Add(`{"editor.tabSize": 2}`, `{"editor.tabSize": 4, "[go]": {"editor.formatOnSave": true}}`)
	f.Add(`{"chat.useHooks": true}`, `{"chat.useHooks": true, "chat.\u0075seHooks": false}`)
	f.Add("// mine\n{}", `{"chat": {"useHooks": false}}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		workspace, err := filepath.EvalSymlinks(t.TempDir())
		require.NoError(t, err)
		file := filepath.Join(workspace, ".vscode", "settings.json")
		require.NoError(t, os.Mkdir(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(before), 0o600))
		site := describe.Site{Place: policy.Place{Workspace: workspace}, Event: &hosts.Event{Input: map[string]any{"content": after}}}
		if !site.ChangesOnlyPreferences(file) {
			return
		}
		var was, now map[string]any
		require.NoError(t, json.Unmarshal([]byte(before), &was))
		require.NoError(t, json.Unmarshal([]byte(after), &now))
		for _, key := range []string{"chat", "chat.useHooks", "chat.hookFilesLocations"} {
			assert.Equal(t, was[key], now[key])
		}
	})
}

package setup_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/opencode"
	"github.com/clawguard/clawguard/internal/hosts/pi"
	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/internal/team"
)

func TestAPluginInAHostsFolderIsCheckedAndLeavesItsNeighbours(t *testing.T) {
	for name, folder := range map[string]string{opencode.Name: ".config/opencode/plugins", pi.Name: ".pi/agent/extensions"} {
		o := user(t)
		folder = filepath.Join(o.UserHome, folder)
		own := write(t, filepath.Join(folder, "own.js"), "")
		install(t, name, o)
		require.NoError(t, os.Remove(filepath.Join(folder, "clawguard", "hook.js")))
		_, err := setup.Examine(t.Context(), name, o)
		require.ErrorContains(t, err, "missing, edited or out of date")

		_, err = setup.Remove(name, o)
		require.NoError(t, err)
		left, err := filepath.Glob(filepath.Join(folder, "*"))
		require.NoError(t, err)
		assert.Equal(t, []string{own}, left)
	}
}

func TestWhatKeepsAPluginFromLoadingIsFound(t *testing.T) {
	o := user(t)
	install(t, opencode.Name, o)
	t.Setenv("OPENCODE_PURE", "true")
	_, err := setup.Examine(t.Context(), opencode.Name, o)
	require.ErrorContains(t, err, "OPENCODE_PURE")

	install(t, pi.Name, o)
	for entry, off := range map[string]bool{"-extensions/clawguard/index.js": true, "!**": true, "!*.js": true, "!extensions/**": true,
		"!*.ts": false, "-builtin:mcp": false, "+extensions/clawguard/index.js": false, "": false} {
		write(t, filepath.Join(o.UserHome, ".pi/agent/settings.json"), `{"extensions": ["`+entry+`"]}`)
		_, err := setup.Examine(t.Context(), pi.Name, o)
		assert.Equal(t, off, err != nil, "%s: %v", entry, err)
	}
}

func TestOpenCodesSystemSettingsNameTheMachinesPlugin(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the paths are Linux's")
	}
	o := user(t)
	o.Managed, team.SystemRoot = true, t.TempDir()
	t.Cleanup(func() { team.SystemRoot = "/" })
	const before = "{\n  \"plugin\": [\"theirs\"]\n}\n"
	file := write(t, team.SystemRoot+"/etc/opencode/opencode.json", before)
	install(t, opencode.Name, o)
	assert.Empty(t, install(t, opencode.Name, o))
	assert.Contains(t, read(t, file), team.SystemRoot+"/etc/opencode/clawguard.js")
	assert.NotContains(t, read(t, team.SystemRoot+"/etc/opencode/clawguard/paths.json"), `"home"`)

	_, err := setup.Remove(opencode.Name, o)
	require.NoError(t, err)
	assert.Equal(t, before, read(t, file))
	assert.NoDirExists(t, team.SystemRoot+"/etc/opencode/clawguard")
}

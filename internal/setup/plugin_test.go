//go:build unix

package setup_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/titanous/json5"

	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/setup"
)

var configFile = openclaw.Host.Setup.Plugin.ConfigFile

func withConfig(t *testing.T, text string) setup.Options {
	o := user(t)
	write(t, configFile(o), text)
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
		installed, err := setup.Examine(t.Context(), openclaw.Name, o)
		require.NoError(t, err)
		assert.False(t, installed)

		o.DryRun = true
		planned, err := setup.Install(openclaw.Name, o)
		require.NoError(t, err)
		assert.Equal(t, text, read(t, configFile(o)))
		assert.NoDirExists(t, o.Home)

		o.DryRun = false
		changes, err := setup.Install(openclaw.Name, o)
		require.NoError(t, err)
		assert.Len(t, changes, len(planned))
		edited := read(t, configFile(o))
		assert.Contains(t, edited, `"allowConversationAccess": true`)
		assert.Equal(t, !strings.Contains(text, "/theirs"), strings.Contains(edited, openclaw.VetCommand))
		assert.Equal(t, !strings.Contains(text, "/theirs"), !slices.Contains(setup.Gaps(openclaw.Name, o), openclaw.Host.Setup.Plugin.Unvetted))
		if strings.Contains(text, "\r") {
			assert.Equal(t, strings.Count(edited, "\n"), strings.Count(edited, "\r\n"))
		}
		assert.Equal(t, json.Valid([]byte(text)), json.Valid([]byte(edited)))
		backups, _ := filepath.Glob(o.Home + "/backups/openclaw-*")
		require.Len(t, backups, 1)
		assert.Equal(t, text, read(t, backups[0]))

		changes, err = setup.Install(openclaw.Name, o)
		require.NoError(t, err)
		assert.Empty(t, changes)
		installed, err = setup.Examine(t.Context(), openclaw.Name, o)
		require.NoError(t, err)
		assert.True(t, installed)

		_, err = setup.Remove(openclaw.Name, o)
		require.NoError(t, err)
		assert.Equal(t, text, read(t, configFile(o)))
		assert.NoDirExists(t, filepath.Join(o.Home, "openclaw-plugin"))
	}
}

func TestInstallLetsThePluginLoad(t *testing.T) {
	o := withConfig(t, `{plugins: {allow: ["a"], deny: ["b", "clawguard"], entries: {clawguard: {enabled: false}}}}`)
	_, err := setup.Examine(t.Context(), openclaw.Name, o)
	require.ErrorContains(t, err, "does not load the plugin")
	_, err = setup.Install(openclaw.Name, o)
	require.NoError(t, err)
	var config struct{ Plugins map[string]any }
	require.NoError(t, json5.Unmarshal([]byte(read(t, configFile(o))), &config))
	dir := filepath.Join(o.Home, "openclaw-plugin")
	assert.Equal(t, map[string]any{"allow": []any{"clawguard", "a"}, "deny": []any{"b"}, "load": map[string]any{"paths": []any{dir}},
		"entries": map[string]any{"clawguard": map[string]any{"enabled": true, "hooks": map[string]any{"allowConversationAccess": true}}}}, config.Plugins)

	write(t, filepath.Join(dir, "index.js"), "export default {}")
	_, err = setup.Examine(t.Context(), openclaw.Name, o)
	assert.ErrorContains(t, err, "edited")

	write(t, configFile(o), "{plugins: ")
	installed, err := setup.Examine(t.Context(), openclaw.Name, o)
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
		_, err := setup.Install(openclaw.Name, o)
		require.ErrorContains(t, err, want)
		assert.Equal(t, text, read(t, configFile(o)))
		assert.NoDirExists(t, o.Home)
	}
}

func TestSettingsOfTheFormerNameAreNotHidden(t *testing.T) {
	for _, old := range []string{".clawdbot/clawdbot.json", ".openclaw/clawdbot.json"} {
		o := withConfig(t, "")
		require.NoError(t, os.RemoveAll(filepath.Dir(configFile(o))))
		write(t, filepath.Join(o.UserHome, old), "{}")
		_, err := setup.Install(openclaw.Name, o)
		assert.ErrorContains(t, err, "clawdbot")
		assert.NoFileExists(t, configFile(o))
	}
}

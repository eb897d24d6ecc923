//go:build unix

package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/setup"
)

func installAndRemove(t *testing.T, name string, o setup.Options) {
	install(t, name, o)
	_, err := setup.Remove(name, o)
	require.NoError(t, err)
}

func TestRemoveLeavesNothingThatSetupMade(t *testing.T) {
	for _, h := range all.Hosts {
		o := user(t)
		o.UserHome = t.TempDir()
		installAndRemove(t, h.Name, o)
		left, err := os.ReadDir(o.UserHome)
		require.NoError(t, err)
		assert.Empty(t, left, h.Name)
	}
}

func TestRemoveLeavesWhatIsTheUsers(t *testing.T) {
	o, moved := user(t), t.TempDir()
	t.Setenv("CODEX_HOME", moved)
	installAndRemove(t, codex.Name, o)
	assert.NoFileExists(t, moved+"/hooks.json")
	assert.DirExists(t, moved)

	link := filepath.Join(o.UserHome, ".gemini")
	require.NoError(t, os.Symlink(t.TempDir(), link))
	installAndRemove(t, gemini.Name, o)
	assert.DirExists(t, link+"/")

	const commented = "// mine\n{\n  \"version\": 1\n}\n"
	path := write(t, o.UserHome+"/.cursor/hooks.json", commented)
	installAndRemove(t, cursor.Name, o)
	assert.Equal(t, commented, read(t, path))
}

func FuzzAHostsSettings(f *testing.F) {
	for _, text := range []string{"", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "clawguard-hook codex"}]}, 1]}}`,
		"// mine\n{\"hooks\": {\"preToolUse\": [{}]}}", "{plugins: {allow: ['a'], deny: ['clawguard',],}}"} {
		for host := range all.Hosts {
			f.Add(text, uint8(host))
		}
	}
	f.Fuzz(func(t *testing.T, text string, host uint8) {
		h, o := all.Hosts[int(host)%len(all.Hosts)], user(t)
		path := configFile(o)
		if file := h.Setup.HookFile; file != nil {
			path = filepath.Join(o.UserHome, file.Folder, file.File)
		}
		write(t, path, text)
		if _, err := setup.Install(h.Name, o); err != nil {
			assert.Equal(t, text, read(t, path), "a file that is refused stays as it is")
			return
		}
		assert.Empty(t, install(t, h.Name, o))
		_, err := setup.Remove(h.Name, o)
		require.NoError(t, err)
		assert.NotContains(t, setup.Hosts(o), h)
	})
}

package checkout

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHookFoldersAreFoundInIncludedFiles(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, text := range map[string]string{
		".gitconfig":       "[include]\n\tpath = ~/.gitconfig.local # mine\n[difftool \"x\"]\n\tpath = other\n",
		".gitconfig.local": "[includeIf \"gitdir:~/app/\"]\r\n\tpath = \"my work\"\r\n[include]\npath = .gitconfig\n",
		"my work":          "[core]\n\thooksPath = ~/hooks\n",
		"other":            "[core]\n\thooksPath = ~/unused\n",
		"app/.git/HEAD":    "ref: refs/heads/main\n",
	} {
		path := filepath.Join(home, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	assert.Equal(t, []string{filepath.Join(home, "hooks")}, HookFolders(filepath.Join(home, "app"), home))
}

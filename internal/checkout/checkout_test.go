package checkout_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/checkout"
)

func TestGitFoldersAreFoundThroughPointers(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, text := range map[string]string{
		"main/.git/worktrees/w/commondir": "../..\n",
		"main/.git/modules/m/HEAD":        "",
		"worktree/.git":                   "gitdir: " + root + "/main/.git/worktrees/w\r\n",
		"main/module/.git":                "gitdir: ../.git/modules/m\n",
		"lost/.git":                       "gitdir: ../gone\n",
		"unmarked/.git":                   "../main/.git\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(root+"/"+name), 0o700))
		require.NoError(t, os.WriteFile(root+"/"+name, []byte(text), 0o600))
	}
	for top, want := range map[string][2]string{
		"main":        {"main/.git", "main/.git"},
		"worktree":    {"main/.git/worktrees/w", "main/.git"},
		"main/module": {"main/.git/modules/m", "main/.git/modules/m"},
		"lost":        {"lost/.git", "lost/.git"},
		"unmarked":    {"unmarked/.git", "unmarked/.git"},
	} {
		assert.Equal(t, root+"/"+want[0], checkout.GitDir(root+"/"+top), top)
		assert.Equal(t, root+"/"+want[1], checkout.CommonDir(root+"/"+top), top)
	}
}

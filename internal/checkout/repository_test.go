package checkout_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/checkout"
)

func folderWith(t *testing.T, files map[string]string) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func TestRemotesAreReadAsGitReadsThem(t *testing.T) {
	root := folderWith(t, map[string]string{".git/config": "\ufeff[remote \"origin\"]\r\n\turl = a:b # home\r\n\tPushURL=\"c:d#e\" ; other\r\n" +
		"# url = e:f\n[submodule \"s\"]\n\turl = g:h\n[Remote \"up\"] url = i:j\n[remote.old]\nurl=k:l"})
	assert.Equal(t, map[string][]string{"origin": {"a:b", "c:d#e"}, "up": {"i:j"}, "old": {"k:l"}}, checkout.Remotes(filepath.Join(root, "sub")))
}

func TestAWorktreeMustNameItsRepository(t *testing.T) {
	root := folderWith(t, map[string]string{
		"main/.git/worktrees/a/commondir": "../..\n", "main/.git/worktrees/a/gitdir": "../../../../a/.git\n", "a/.git": "gitdir: ../main/.git/worktrees/a\n",
		"main/.git/worktrees/b/gitdir": "../../../../stranger/.git\n", "stranger/.git/HEAD": "",
	})
	main, linked := filepath.Join(root, "main"), filepath.Join(root, "a")
	assert.Equal(t, []string{main, linked}, checkout.Worktrees(main))
	assert.Equal(t, []string{linked, main}, checkout.Worktrees(linked))
}

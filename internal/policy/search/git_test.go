package search

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIndexIsReadWholeOrNotAtAll(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir, want := t.TempDir(), []string{".env", "a b", "a b.txt", "é"}
	for _, name := range want {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	for _, args := range [][]string{{"init", "--object-format=sha1"}, {"add", "-f", "."}, {"update-index", "--index-version=4"}} {
		require.NoError(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).Run())
		if args[0] == "init" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, ".git", "index"))
		require.NoError(t, err)
		names, ok := parseIndex(string(data), 20)
		require.True(t, ok)
		assert.Equal(t, want, names)
		for i := range data {
			_, ok := parseIndex(string(data[:i]), 20)
			assert.False(t, ok, "cut at %d", i)
			if names, ok := parseIndex(string(data[:i])+"\xff"+string(data[i+1:]), 20); ok {
				assert.Len(t, names, len(want), "damaged at %d", i)
			}
		}
	}
}

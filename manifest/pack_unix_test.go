//go:build unix

package manifest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/filename"
)

func TestPipesAreRefusedWithoutWaiting(t *testing.T) {
	for _, name := range []string{"pipe", ignoreFile, filename.SkillFile} {
		dir := newSkill(t, nil)
		m := mustPack(t, dir).Manifest
		require.NoError(t, os.RemoveAll(filepath.Join(dir, name)))
		require.NoError(t, syscall.Mkfifo(filepath.Join(dir, name), 0o644))
		_, err := tryPack(dir)
		assert.ErrorContains(t, err, name+": ")
		changes, err := m.CompareDir(dir)
		require.NoError(t, err)
		assert.Len(t, changes, 1)
	}
}

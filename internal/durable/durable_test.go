package durable

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteFilesLeavesEachWholeAndNothingElse(t *testing.T) {
	dir, files := t.TempDir(), map[string][]byte{}
	for i := range 2*groupSize + 1 {
		files[filepath.Join(dir, fmt.Sprint(i%3), fmt.Sprint(i))] = fmt.Append(nil, "file ", i)
	}
	require.NoError(t, WriteFiles(files))

	// A folder is in the way of one of them.
	blocked := filepath.Join(dir, "1", "3")
	require.NoError(t, os.Mkdir(blocked, 0o700))
	files[blocked] = nil
	require.ErrorContains(t, WriteFiles(files), "writing "+blocked)

	found, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	require.NoError(t, err)
	assert.Len(t, found, len(files))
	delete(files, blocked)
	for path, want := range files {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

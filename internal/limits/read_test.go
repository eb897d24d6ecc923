package limits

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileIsReadWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(name, make([]byte, 1024), 0o600))
	data, err := ReadFile(os.OpenFile, name, 1024)
	require.NoError(t, err)
	assert.Len(t, data, 1024)

	require.NoError(t, os.WriteFile(name, make([]byte, 1025), 0o600))
	data, err = ReadFile(os.OpenFile, name, 1024)
	assert.EqualError(t, err, "read "+name+": it is larger than 1 KiB, which is the limit")
	assert.Nil(t, data)
	_, err = ReadArgument(name, 1024)
	assert.EqualError(t, err, "read "+name+": it is larger than 1 KiB, which is the limit")

	_, err = ReadFile(os.OpenFile, dir, 1024)
	assert.ErrorContains(t, err, "not a regular file")
	_, err = ReadFile(os.OpenFile, name+"s", 1024)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestEndlessInputIsRefused(t *testing.T) {
	_, err := ReadAll(rand.NewChaCha8([32]byte{}), 1<<20)
	assert.EqualError(t, err, "it is larger than 1 MiB, which is the limit")
}

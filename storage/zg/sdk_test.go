//go:build anvil

package zg_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/zg/zgtest"
)

// runSDK runs 0G's TypeScript SDK, which names each file that it uploads or downloads after its root.
func runSDK(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "node", append([]string{"../../tools/zg-sdk.cjs"}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// edgeFiles lie on either side of each boundary of chunks, padding and segments.
func edgeFiles() (files [][]byte) {
	for _, size := range []int{1, 255, 256, 257, 768, 1000, 1792, 3840, 4096, 4097, 262144, 262145, 300000, 1048576, 4194305, 5000000} {
		files = append(files, pattern(size))
	}
	return files
}

func TestTheSDKDownloadsWhatWeUpload(t *testing.T) {
	t.Parallel()
	w := start(t, zgtest.Shards(4))
	refs, err := w.store().Put(t.Context(), edgeFiles()...)
	require.NoError(t, err)
	var roots []string
	for _, ref := range refs {
		roots = append(roots, ref.Root.String())
	}
	dir := t.TempDir()
	runSDK(t, append([]string{"download", w.URL, dir}, roots...)...)
	for _, ref := range refs {
		data, err := os.ReadFile(filepath.Join(dir, ref.Root.String()))
		require.NoError(t, err)
		assert.Equal(t, ref, storage.RefOf(data))
	}
}

// The SDK drops segments when shards need unequal numbers of calls, so it is given
// one shard.
func TestWeDownloadWhatTheSDKUploads(t *testing.T) {
	t.Parallel()
	w := start(t, zgtest.Shards(1))
	dir, files := t.TempDir(), edgeFiles()
	for i, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), data, 0o600))
	}
	runSDK(t, "upload", w.URL, dir, w.anvil.URL)
	store := w.store()
	for _, gateway := range []faults{{}, {Dead: true}} {
		w.Gateway.Set(gateway)
		for _, data := range files {
			assert.FileExists(t, filepath.Join(dir, storage.RefOf(data).Root.String()))
			requireHolds(t, store, data)
		}
	}
	_, err := store.Put(t.Context(), files...)
	require.NoError(t, err)
	assert.Equal(t, len(files), w.Submissions())
}

// pattern returns a file whose byte i is i mod 251.
func pattern(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i % 251)
	}
	return data
}

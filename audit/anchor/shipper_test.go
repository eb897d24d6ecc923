package anchor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"
)

var errDown = errors.New("storage is down")

// flaky is a folder that can be down, or store a file and lose the answer.
type flaky struct {
	storage.Folder
	mu         sync.Mutex
	down, mute bool
	puts       int
}

func (f *flaky) Put(ctx context.Context, files ...[]byte) ([]storage.Ref, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.down {
		return nil, errDown
	}
	f.puts++
	refs, err := f.Folder.Put(ctx, files...)
	if f.mute {
		return nil, errDown
	}
	return refs, err
}

func (f *flaky) setDown(down bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.down = down
}

// keyless is a network with free storage, and no key to anchor with.
type keyless struct {
	Network
	store storage.Store
}

func (k keyless) AuditWriter(context.Context) (storage.Store, *onchain.Registry, *chain.Sender, error) {
	return k.store, nil, nil, nil
}

func uploader(log *audit.Log, store storage.Store) *Shipper {
	caps := config.Audit{DailyBatches: 100, DailyBytes: 1 << 20}
	return NewShipper(log, keyless{store: store}, &config.Settings{Home: config.Home(filepath.Dir(log.Dir())), Audit: caps})
}

func setUp(t *testing.T) (*audit.Log, *flaky, *Shipper) {
	log := audit.Open(filepath.Join(t.TempDir(), "audit"))
	store := &flaky{Folder: storage.Folder(t.TempDir())}
	return log, store, uploader(log, store)
}

func add(t *testing.T, log *audit.Log, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		assert.NoError(t, log.Append(audit.Event{Tool: tool, Public: audit.PublicTool}))
	}
}

func mustSync(t *testing.T, shipper *Shipper) Status {
	t.Helper()
	status, err := shipper.Sync(t.Context())
	if !errors.Is(err, ErrNoKey) {
		require.NoError(t, err)
		require.Equal(t, status.Records, status.Anchored)
	}
	require.Equal(t, status.Records, status.Uploaded)
	return status
}

// audited reads the tool names as an outsider would, from the store, a
// checkpoint and the last batch's name. It checks every root, and that the
// store holds no other batch.
func audited(t *testing.T, store storage.Folder, status Status) (tools []string) {
	t.Helper()
	var batches []storedBatch
	for ref := status.Last; ref != (storage.Ref{}); ref = batches[len(batches)-1].Previous {
		data, err := storage.Fetch(t.Context(), store, ref)
		require.NoError(t, err)
		batch, err := parseBatch(status.Checkpoint.ID, data)
		require.NoError(t, err)
		batches = append(batches, batch)
	}
	require.Equal(t, status.Checkpoint, batches[0].tree)
	files, err := filepath.Glob(filepath.Join(string(store), "0x*"))
	require.NoError(t, err)
	require.Len(t, files, len(batches))

	var stored []tlog.Hash
	hashes := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, index := range indexes {
			found = append(found, stored[index])
		}
		return found, nil
	})
	for _, batch := range slices.Backward(batches) {
		require.EqualValues(t, len(tools), batch.First)
		for _, leaf := range batch.leaves {
			record, err := audit.ParseLeaf(leaf)
			require.NoError(t, err)
			require.EqualValues(t, len(tools), record.Sequence)
			added, err := tlog.StoredHashes(record.Sequence, leaf, hashes)
			require.NoError(t, err)
			stored, tools = append(stored, added...), append(tools, record.BlockedTool)
		}
		root, err := tlog.TreeHash(int64(len(tools)), hashes)
		require.NoError(t, err)
		require.EqualValues(t, root, batch.tree.Root)
	}
	return tools
}

func TestTenConcurrentViolationsAreAllStoredOnce(t *testing.T) {
	log, store, shipper := setUp(t)
	var want []string
	var callers sync.WaitGroup
	for i := range 10 {
		want = append(want, fmt.Sprint(i))
		callers.Go(func() {
			add(t, log, fmt.Sprint(i))
			_, err := uploader(audit.Open(log.Dir()), store).Sync(t.Context())
			assert.ErrorIs(t, err, ErrNoKey)
		})
	}
	callers.Wait()
	assert.ElementsMatch(t, want, audited(t, store.Folder, mustSync(t, shipper)))
	files, err := os.ReadDir(string(store.Folder))
	require.NoError(t, err)
	assert.Len(t, files, store.puts)
}

func TestAnOutageLosesAndRepeatsNothing(t *testing.T) {
	for _, answerLost := range []bool{false, true} {
		log, store, shipper := setUp(t)
		add(t, log, "a")
		mustSync(t, shipper)
		store.down, store.mute = !answerLost, answerLost
		for i, tool := range []string{"b", "c"} {
			add(t, log, tool)
			status, err := shipper.Sync(t.Context())
			require.ErrorIs(t, err, errDown)
			assert.EqualValues(t, 2+i, status.Records)
			assert.Less(t, status.Uploaded, status.Records)
		}
		store.down, store.mute = false, false
		assert.Equal(t, []string{"a", "b", "c"}, audited(t, store.Folder, mustSync(t, uploader(log, store))))
		assert.Equal(t, 3, store.puts)
	}
}

func TestListGivesEachRecordItsBatch(t *testing.T) {
	log, store, shipper := setUp(t)
	shipper.batchBytes = 400
	add(t, log, "a", "b", "c", "d", "e")
	mustSync(t, shipper)
	assert.Equal(t, 3, store.puts)
	add(t, log, "f", "g")
	var uploaded []string
	for record, err := range List(log, audit.Filter{}) {
		require.NoError(t, err)
		if record.StorageRoot.IsZero() {
			continue
		}
		files, err := filepath.Glob(filepath.Join(string(store.Folder), record.StorageRoot.String()+".*"))
		require.NoError(t, err)
		data, err := os.ReadFile(files[0])
		require.NoError(t, err)
		assert.Contains(t, string(data), fmt.Sprintf(`"blockedTool":%q`, record.BlockedTool))
		uploaded = append(uploaded, record.BlockedTool)
	}
	assert.Equal(t, []string{"a", "b", "c", "d", "e"}, uploaded)
}

func TestMissingBatchesComeBack(t *testing.T) {
	log, store, shipper := setUp(t)
	add(t, log, "a")
	first := mustSync(t, shipper)
	add(t, log, "b")
	second := mustSync(t, shipper)
	require.NoError(t, os.Remove(store.Path(first.Last)))
	assert.Equal(t, 1, mustSync(t, shipper).Restored)
	assert.Equal(t, []string{"a", "b"}, audited(t, store.Folder, second))

	add(t, log, "c")
	elsewhere := storage.Folder(t.TempDir())
	assert.Equal(t, []string{"a", "b", "c"}, audited(t, elsewhere, mustSync(t, uploader(log, elsewhere))))
}

func TestARewrittenLogIsNotUploaded(t *testing.T) {
	for _, rewritten := range [][]string{{"x"}, {"x", "y", "z"}} {
		log, store, shipper := setUp(t)
		add(t, log, "a", "b")
		mustSync(t, shipper)
		for _, name := range []string{"violations.jsonl", "flood.bin", "tree.json", "tree.jsonl"} {
			require.NoError(t, os.Remove(filepath.Join(log.Dir(), name)))
		}
		add(t, log, rewritten...)
		_, err := shipper.Sync(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged)
		assert.Equal(t, 1, store.puts)
	}
}

func TestTheBatchFormatIsFixed(t *testing.T) {
	log, store, shipper := setUp(t)
	require.NoError(t, os.CopyFS(log.Dir(), os.DirFS("../testdata/v1")))
	shipper.batchBytes = 1
	status := mustSync(t, shipper)
	assert.Equal(t, "0xb7eab7f649932fb0cc8bebf58108a6c14d097f5d86aa2c725d47cc39d6e5366d", status.Last.Root.String())

	data, err := storage.Fetch(t.Context(), store, status.Last)
	require.NoError(t, err)
	change := func(old, with string) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	for want, bad := range map[string][]byte{
		"not a batch":                  []byte("<html>"),
		"belongs to the log":           change(status.Checkpoint.ID.String(), storage.Hash{}.String()),
		"not linked":                   change(`"previous"`, `"other"`),
		"not signed by":                change(`\n2\n`, `\n3\n`),
		"does not hold":                append(slices.Clone(data), "{}\n"...),
		durable.ErrNewerFormat.Error(): change(`"format":1`, `"format":2`),
	} {
		_, err := parseBatch(status.Checkpoint.ID, bad)
		assert.ErrorContains(t, err, want)
	}
}

func TestRunBatchesAndBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, store, shipper := setUp(t)
		reports := make(chan error, 1000)
		go shipper.Run(t.Context(), func(err error) {
			if !errors.Is(err, ErrNoKey) {
				reports <- err
			}
		})
		uploadedAfter := func(wait time.Duration) int {
			time.Sleep(wait)
			synctest.Wait()
			progress, err := readState(log.Dir())
			require.NoError(t, err)
			return int(progress.Last.End.Size)
		}

		assert.Zero(t, uploadedAfter(time.Minute))
		assert.NoDirExists(t, log.Dir())
		add(t, log, "a")
		assert.Equal(t, 1, uploadedAfter(pollEvery))
		add(t, log, "b", "c")
		assert.Equal(t, 1, uploadedAfter(batchEvery/2))
		assert.Equal(t, 3, uploadedAfter(batchEvery/2))
		assert.Empty(t, reports)

		store.setDown(true)
		add(t, log, "d")
		assert.Equal(t, 3, uploadedAfter(10*time.Minute))
		assert.Less(t, len(reports), 30)
		require.ErrorIs(t, <-reports, errDown)
		store.setDown(false)
		assert.Equal(t, 4, uploadedAfter(2*maxBackoff))
	})
}

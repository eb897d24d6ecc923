package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/session"
)

func put(t *testing.T, store Store, key, value string) {
	require.NoError(t, Update(t.Context(), store, Sessions, key, time.Hour, func([]byte) ([]byte, error) { return []byte(value), nil }))
}

func sessionOf(t *testing.T, store Store, key string) string {
	values, err := store.Get(t.Context(), Sessions, key)
	require.NoError(t, err)
	return string(values[0])
}

func TestStoresOnOneFolderActAsOne(t *testing.T) {
	dir := t.TempDir()
	var granted atomic.Int64
	var callers sync.WaitGroup
	for range 3 {
		store := openLocal(t, dir)
		callers.Go(func() {
			for range 20 {
				left, err := store.Take(t.Context(), "skill", "s", 1, 25)
				if assert.NoError(t, err) && left {
					granted.Add(1)
				}
				assert.NoError(t, Update(t.Context(), store, Sessions, "sum", time.Hour, func(old []byte) ([]byte, error) {
					n, _ := strconv.Atoi(string(old))
					return []byte(strconv.Itoa(n + 1)), nil
				}))
			}
		})
	}
	callers.Wait()
	later := openLocal(t, dir)
	assert.EqualValues(t, 25, granted.Load())
	assert.False(t, take(t, later, "s", 1, 25))
	assert.Equal(t, "60", sessionOf(t, later, "sum"))
}

func TestABusyStoreStarvesNoOther(t *testing.T) {
	dir := t.TempDir()
	busy, other := openLocal(t, dir), openLocal(t, dir)
	var done atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer done.Store(true)
	for range 2 {
		callers.Go(func() {
			for !done.Load() {
				_, err := busy.Take(t.Context(), "skill", "busy", 1, 1)
				assert.NoError(t, err)
			}
		})
	}
	for i := range 20 {
		value := strconv.Itoa(i)
		put(t, other, "s", value)
		require.Equal(t, value, sessionOf(t, busy, "s"))
		put(t, busy, "s", "its own")
		require.Equal(t, "its own", sessionOf(t, busy, "s"))
	}
}

func TestOnlyRunningTimeAgesAFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		first, err := NewLocal(dir)
		require.NoError(t, err)
		require.True(t, take(t, first, "s", 1, 1))
		put(t, first, "s", "stopped")
		require.NoError(t, first.Close())

		time.Sleep(100 * session.Idle)
		second := openLocal(t, dir)
		time.Sleep(time.Second)
		openLocal(t, dir)
		time.Sleep(time.Hour)
		assert.False(t, take(t, second, "s", 1, 1))
		assert.Equal(t, "stopped", sessionOf(t, second, "s"), "two stores do not age it twice as fast")
		time.Sleep(time.Minute)
		assert.Empty(t, sessionOf(t, second, "s"))
	})
}

func TestAJournalStaysSmallAndSurvivesATornWrite(t *testing.T) {
	dir := t.TempDir()
	writer, reader := openLocal(t, dir), openLocal(t, dir)
	put(t, writer, "old", "stopped")
	for i := range 40 {
		value := fmt.Sprintf("%0100000d", i)
		put(t, writer, "busy", value)
		require.Equal(t, value, sessionOf(t, reader, "busy"))
	}
	journals, _ := filepath.Glob(filepath.Join(dir, "sessions-*"))
	require.Len(t, journals, 1)
	text, err := os.ReadFile(journals[0])
	require.NoError(t, err)
	assert.Less(t, len(text), 2*journalSlack)

	require.NoError(t, os.WriteFile(journals[0], append(text, `{"key":"b2xk","val`...), 0o600))
	put(t, openLocal(t, dir), "new", "stopped")
	later := openLocal(t, dir)
	assert.Equal(t, "stoppedstopped", sessionOf(t, later, "old")+sessionOf(t, later, "new"))
}

func TestADamagedFolderRefillsNothing(t *testing.T) {
	flip := func(path string) error {
		data, err := os.ReadFile(path)
		at := 0
		for data[at] == 0 {
			at++
		}
		file, _ := os.OpenFile(path, os.O_WRONLY, 0)
		defer file.Close()
		_, _ = file.WriteAt([]byte{^data[at]}, int64(at))
		return err
	}
	for _, name := range []string{headFile, countsFile, "sessions-1"} {
		for how, spoil := range map[string]func(string) error{
			"emptied": func(path string) error { return os.Truncate(path, 0) },
			"cut":     func(path string) error { return os.Truncate(path, 20) },
			"altered": flip,
			"removed": os.Remove,
		} {
			t.Run(name+" "+how, func(t *testing.T) {
				dir := t.TempDir()
				running := openLocal(t, dir)
				require.True(t, take(t, running, "s", 1, 1))
				put(t, running, "s", "stopped")
				require.NoError(t, spoil(filepath.Join(dir, name)))

				left, _ := running.Take(t.Context(), "skill", "s", 1, 1)
				assert.False(t, left)
				if values, err := running.Get(t.Context(), Sessions, "s"); err == nil {
					assert.Equal(t, "stopped", string(values[0]))
				}
				later, err := NewLocal(dir)
				if err == nil {
					defer later.Close()
					_, err = later.Take(t.Context(), "skill", "s", 1, 1)
				}
				assert.ErrorContains(t, err, filepath.Join(dir, name))
				assert.ErrorContains(t, err, "restore the folder")
			})
		}
	}
}

func TestAFoldersFormat(t *testing.T) {
	for h, want := range map[head]error{{Format: folderFormat + 1, Journal: 1}: durable.ErrNewerFormat, {Format: folderFormat}: nil} {
		dir := t.TempDir() // the second is what a kill leaves of a folder that was being made
		require.NoError(t, os.WriteFile(filepath.Join(dir, headFile), h.encode(), 0o600))
		local, err := NewLocal(dir)
		require.ErrorIs(t, err, want)
		if err == nil {
			assert.True(t, take(t, local, "s", 1, 1))
			assert.NoError(t, local.Close())
		}
	}
}

func TestWhatCannotBeWrittenIsNotGranted(t *testing.T) {
	local := newLocal(t)
	counts, head := local.counts, local.head
	for _, file := range []**os.File{&local.counts, &local.head} {
		readOnly, err := os.Open((*file).Name())
		require.NoError(t, err)
		defer readOnly.Close()
		*file = readOnly
	}
	left, err := local.Take(t.Context(), "skill", "s", 1, 1)
	require.ErrorContains(t, err, "on a disk with room")
	swapped, err := local.Swap(t.Context(), Sessions, "s", nil, []byte("stopped"), time.Hour)
	require.ErrorContains(t, err, "on a disk with room")
	assert.False(t, left || swapped)

	local.counts, local.head = counts, head
	assert.True(t, take(t, local, "s", 1, 1))
	assert.Empty(t, sessionOf(t, local, "s"))
}

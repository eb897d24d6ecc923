// Package storagetest holds the tests that every [storage.Store] must pass.
package storagetest

import (
	"bytes"
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/storage"
)

// Run tests an empty store. lose makes it lose a file that it has.
func Run(t *testing.T, store storage.Store, lose func(storage.Ref)) {
	roundTrip := func(t *testing.T, files ...[]byte) []storage.Ref {
		refs, err := store.Put(t.Context(), files...)
		require.NoError(t, err)
		require.Len(t, refs, len(files))
		for i, ref := range refs {
			require.Equal(t, storage.RefOf(files[i]), ref)
			_, err := storage.Fetch(t.Context(), store, ref)
			require.NoError(t, err)
		}
		return refs
	}
	t.Run("files come back", func(t *testing.T) {
		large := bytes.Repeat([]byte("large file "), 60_000)
		roundTrip(t)
		roundTrip(t, []byte("small"), large, []byte("small"))
		roundTrip(t, large, []byte("new"))
	})
	t.Run("files of one root stay apart", func(t *testing.T) {
		refs := roundTrip(t, []byte("a\x00"), []byte("a"))
		assert.Equal(t, refs[0].Root, refs[1].Root)
		roundTrip(t, []byte("a\x00\x00"))
	})
	t.Run("an empty file is refused", func(t *testing.T) {
		_, err := store.Put(t.Context(), []byte("full"), nil)
		require.ErrorIs(t, err, storage.ErrEmpty)
	})
	t.Run("an unknown file is not found", func(t *testing.T) {
		ref := storage.RefOf([]byte("unknown"))
		_, err := storage.Fetch(t.Context(), store, ref)
		require.ErrorIs(t, err, storage.ErrNotFound)
		_, err = storage.FetchByRoot(t.Context(), store, ref.Root, 100)
		require.ErrorIs(t, err, storage.ErrNotFound)
	})
	t.Run("a wrong hash is caught", func(t *testing.T) {
		ref := roundTrip(t, []byte("hashed"))[0]
		ref.SHA256[0]++
		_, err := storage.Fetch(t.Context(), store, ref)
		require.ErrorIs(t, err, storage.ErrTampered)
	})
	t.Run("a root is enough", func(t *testing.T) {
		root := roundTrip(t, []byte("rooted"))[0].Root
		data, err := storage.FetchByRoot(t.Context(), store, root, 6)
		require.NoError(t, err)
		assert.Equal(t, "rooted", string(data))
		_, err = storage.FetchByRoot(t.Context(), store, root, 5)
		require.ErrorContains(t, err, "more than the 5 bytes")
	})
	t.Run("a lost file is restored", func(t *testing.T) {
		ref := roundTrip(t, []byte("lost"))[0]
		lose(ref)
		_, err := storage.Fetch(t.Context(), store, ref)
		require.ErrorIs(t, err, storage.ErrNotFound)
		roundTrip(t, []byte("lost"))
	})
	t.Run("writers may overlap", func(t *testing.T) {
		var writers sync.WaitGroup
		for i := range byte(4) {
			writers.Go(func() {
				_, err := store.Put(t.Context(), []byte("shared"), []byte{'w', 1 + i})
				assert.NoError(t, err)
			})
		}
		writers.Wait()
		_, err := storage.Fetch(t.Context(), store, storage.RefOf([]byte("shared")))
		require.NoError(t, err)
	})
	t.Run("a cancelled call fails", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := store.Put(ctx, []byte("late"))
		require.ErrorIs(t, err, context.Canceled)
		_, err = storage.Fetch(ctx, store, storage.RefOf([]byte("small")))
		require.ErrorIs(t, err, context.Canceled)
	})
}

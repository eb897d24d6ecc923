package fleet

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFileLedger(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	ledger := NewFileLedger(path)
	defer func() { require.NoError(t, ledger.Close()) }()
	checkLedger(t, ledger, func() Ledger {
		require.NoError(t, ledger.Close())
		ledger = NewFileLedger(path)
		return ledger
	})
}

// checkLedger is the one test of every ledger. restart returns the same one after its end.
func checkLedger(t *testing.T, ledger Ledger, restart func() Ledger) {
	ctx, one, two := t.Context(), []byte("1\x00\xff"), []byte("2")
	entries, length, err := ledger.Entries(ctx, 0, 10)
	require.NoError(t, err)
	require.Empty(t, entries)
	require.Zero(t, length)

	require.NoError(t, ledger.Commit(ctx, nil))
	require.NoError(t, ledger.Commit(ctx, []Write{{Table: "t", Key: "a", New: one}, {Table: "t", Key: "b", New: one}, {Table: "u", Key: "a", New: two}}, one, two))
	for _, old := range [][]byte{nil, two} {
		require.ErrorIs(t, ledger.Commit(ctx, []Write{{Table: "t", Key: "c", New: one}, {Table: "t", Key: "a", Old: old, New: two}}, one), ErrChanged)
	}
	require.NoError(t, ledger.Commit(ctx, []Write{{Table: "t", Key: "a", Old: one, New: two}, {Table: "t", Key: "b", Always: true}}, two))

	ledger = restart()
	values, err := ledger.Get(ctx, "t", "a", "b", "c")
	require.NoError(t, err)
	require.Equal(t, [][]byte{two, nil, nil}, values)
	all := map[string][]byte{}
	require.NoError(t, ledger.Each(ctx, "t", func(key string, value []byte) error {
		all[key] = value
		return nil
	}))
	require.Equal(t, map[string][]byte{"a": two}, all)
	for bounds, want := range map[[2]int64][][]byte{{0, 0}: nil, {0, 2}: {one, two}, {2, 5}: {two}, {3, 1}: nil} {
		entries, length, err = ledger.Entries(ctx, bounds[0], bounds[1])
		require.NoError(t, err)
		require.Equal(t, want, entries)
		require.EqualValues(t, 3, length)
	}
}

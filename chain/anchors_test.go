package chain_test

import (
	"errors"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

func TestAnchors(t *testing.T) {
	net := devnet.Start(t)
	owner := net.Account(t, net.Keys[1])
	next := onchain.Anchor{AuditLog: onchain.AuditLog{Owner: owner.Address(), Key: storage.RefOf([]byte("key")).Root}}
	var trees []onchain.Tree
	for i, most := range []uint64{170_000, 55_000, 55_000} {
		previous := next.Size
		next.Batch = storage.RefOf([]byte{byte(i)})
		next.Tree = onchain.Tree{Size: previous + 10, Root: next.Batch.SHA256}
		receipt, err := owner.Registry.Extend(t.Context(), owner.Sender, previous, next)
		require.NoError(t, err)
		t.Logf("anchor %d: %d gas", i+1, receipt.GasUsed)
		assert.LessOrEqual(t, receipt.GasUsed, most)
		trees = append(trees, next.Tree)
	}

	unsent, broke := next, errors.New("no allowance")
	unsent.Size++
	owner.Budget = func(*big.Int) (func(*big.Int) error, error) { return nil, broke }
	_, err := owner.Registry.Extend(t.Context(), owner.Sender, next.Size, unsent)
	require.ErrorIs(t, err, broke)
	_, err = owner.Registry.Extend(t.Context(), owner.Sender, 10, unsent)
	require.ErrorContains(t, err, "AnchorMoved(size: 30)")

	got, err := owner.Registry.Anchor(t.Context(), next.ID())
	require.NoError(t, err)
	assert.Equal(t, []any{next.AuditLog, next.Tree, next.Batch}, []any{got.AuditLog, got.Tree, got.Batch})
	history, whole, err := owner.Registry.History(t.Context(), got)
	require.NoError(t, err)
	assert.True(t, whole)
	assert.Equal(t, trees, history)

	net.Break(devnet.Down)
	_, _, err = owner.Registry.History(t.Context(), got)
	assert.ErrorIs(t, err, chain.ErrUnreachable)
}

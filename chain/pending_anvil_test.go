//go:build anvil

package chain_test

import (
	"encoding/json"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/params"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/wallet"
)

func (n network) control(t *testing.T, method string, args ...any) {
	assert.NoError(t, n.rpc.Call(nil, method, args...))
}

// on runs an action whenever the observer sees an event of that kind.
func (w *observer) on(what string, action func(string, common.Hash)) {
	previous := w.Notify
	w.Notify = func(step string, hash common.Hash) {
		if previous(step, hash); step == what {
			action(step, hash)
		}
	}
}

func TestPricedOutOnAnvil(t *testing.T) {
	n := startAnvil(t)
	w := observe(n.account(t, n.client))
	n.control(t, "evm_setAutomine", false)
	w.on("sent", func(string, common.Hash) {
		n.control(t, "anvil_setNextBlockBaseFeePerGas", hexutil.Uint64(4*params.GWei))
		n.control(t, "evm_mine")
	})
	w.on("replaced with a higher fee", func(string, common.Hash) { n.control(t, "evm_mine") })
	requirePaidOnce(t, n, w)
	require.Contains(t, w.events, "replaced with a higher fee")
}

func TestDroppedOnAnvil(t *testing.T) {
	n := startAnvil(t)
	w := observe(n.account(t, n.client))
	w.SetTimeouts(20*time.Millisecond, time.Minute, time.Minute)
	n.control(t, "evm_setAutomine", false)
	w.on("sent", func(_ string, hash common.Hash) { n.control(t, "anvil_dropTransaction", hash) })
	w.on("sent again", func(string, common.Hash) { n.control(t, "evm_mine") })
	requirePaidOnce(t, n, w)
	require.Equal(t, []string{"sent", "sent again", "mined"}, w.events)
}

func TestReorganisedOnAnvil(t *testing.T) {
	n := startAnvil(t)
	var undone atomic.Bool
	w := n.behind(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		result, err := forward()
		if method == "eth_getTransactionReceipt" && string(result.(json.RawMessage)) != "null" && !undone.Swap(true) {
			n.control(t, "anvil_reorg", 1, []any{})
		}
		return result, err
	})
	w.SetTimeouts(200*time.Millisecond, time.Minute, time.Minute)
	receipt := requirePaidOnce(t, n, w)
	require.Equal(t, []string{"sent", "sent again", "mined"}, w.events)
	require.EqualValues(t, 3, receipt.BlockNumber.Int64(), "after the funding, and the empty block that took its place")
}

func TestKilledProcessOnAnvil(t *testing.T) {
	n := startAnvil(t)
	successor, _ := orphan(t, n, n.client, func() { n.control(t, "evm_setAutomine", false) })
	// It stays in the pool, so anvil's own rule for replacements must be met.
	successor.on("replaced with a higher fee", func(string, common.Hash) { n.control(t, "evm_mine") })
	require.NoError(t, successor.Settle(t.Context()))
	require.Equal(t, []string{"replaced with a higher fee", "mined"}, successor.events)
	require.EqualValues(t, 1, minedCount(t, n, successor.Address()))
}

func TestRewoundChainOnAnvil(t *testing.T) {
	n := startAnvil(t)
	w := observe(n.account(t, n.client))
	var snapshot string
	require.NoError(t, n.rpc.Call(&snapshot, "evm_snapshot"))
	requirePaidOnce(t, n, w)
	requirePaidOnce(t, n, w)
	n.control(t, "evm_revert", snapshot)
	requirePaidOnce(t, n, w)
}

func TestGalileoFeesOnAnvil(t *testing.T) {
	node := anviltest.Start(t, "--chain-id=16602", "--base-fee=7")
	key, err := wallet.ParseKey(node.Keys[0])
	require.NoError(t, err)
	receipt, err := chain.NewSender(dialChecked(t, node.URL, 16602, 0), key, t.TempDir()).Send(t.Context(), payment())
	require.NoError(t, err)
	require.GreaterOrEqual(t, receipt.EffectiveGasPrice.Int64(), int64(2*params.GWei))
}

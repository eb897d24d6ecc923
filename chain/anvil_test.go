//go:build anvil

package chain_test

import (
	"context"
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/wallet"
)

func TestOnAnvil(t *testing.T) { suite(t, startAnvil) }

func startAnvil(t *testing.T) network {
	node := anviltest.Start(t)
	key, err := wallet.ParseKey(node.Keys[0])
	require.NoError(t, err)
	n := open(t, 31337, node.URL)
	n.client = dial(t, node.URL)
	n.rich = chain.NewSender(n.client, key, t.TempDir())
	return n
}

func TestEmptyAccountOnAnvil(t *testing.T) {
	n := startAnvil(t)
	key, err := crypto.GenerateKey()
	require.NoError(t, err)
	poor := chain.NewSender(n.client, key, t.TempDir())

	_, _, err = onchain.DeployRegistry(t.Context(), poor)
	require.ErrorIs(t, err, chain.ErrLowBalance)
	_, err = poor.Send(t.Context(), chain.Tx{To: &common.Address{0xaa}, Value: big.NewInt(1)})
	require.ErrorIs(t, err, chain.ErrLowBalance)
}

func TestSettleOutlastsAbandonedTransactionOnAnvil(t *testing.T) {
	n := startAnvil(t)
	registry, _ := deployRegistry(t, n)

	ctx, abandon := context.WithCancel(t.Context())
	dying := n.account(t, n.through(t, map[string]interceptor{
		"eth_getTransactionReceipt": func(forward func() (any, error)) (any, error) {
			abandon()
			return forward()
		},
	}))
	entry := onchain.Entry{Publisher: dying.Address(), Name: skillName}
	require.NoError(t, n.rpc.Call(nil, "evm_setAutomine", false))
	_, err := registry.Publish(ctx, dying, entry, 1, refA)
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorContains(t, err, "may still be mined")

	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, dying.Settle(brief), context.DeadlineExceeded)

	require.NoError(t, n.rpc.Call(nil, "evm_setIntervalMining", 1))
	require.NoError(t, dying.Settle(t.Context()))
	require.Equal(t, refA, record(t, registry, entry, 0).Manifest)
}

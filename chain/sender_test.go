package chain_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/wallet"
)

// TestMain lets the test binary act as one more process on a shared home.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "child" {
		if err := child(context.Background(), os.Args[2], os.Args[3:]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// child prints the address of the home's key, and pays once on each chain.
func child(ctx context.Context, home string, chains []string) error {
	key, err := wallet.LoadOrCreateKey(ctx, filepath.Join(home, "key"))
	if err != nil {
		return err
	}
	fmt.Print(chain.NewSender(nil, key, home).Address())
	for _, location := range chains {
		connection, err := connect(location)
		if err != nil {
			return err
		}
		if _, err := chain.NewSender(chain.NewClient(connection), key, home).Send(ctx, payment()); err != nil {
			return err
		}
	}
	return nil
}

func payment() chain.Tx { return chain.Tx{To: &common.Address{0xaa}, Value: big.NewInt(1)} }

func testProcessesShareKey(t *testing.T, n network) {
	const processes = 16
	self, err := os.Executable()
	require.NoError(t, err)
	home := t.TempDir()
	race := func(chains ...string) common.Address {
		var printed [processes]string
		var group sync.WaitGroup
		for i := range processes {
			group.Go(func() {
				output, err := exec.CommandContext(t.Context(), self, append([]string{"child", home}, chains...)...).Output()
				assert.NoError(t, err, "%s", output)
				printed[i] = string(output)
			})
		}
		group.Wait()
		for _, address := range printed {
			require.Equal(t, printed[0], address)
		}
		return common.HexToAddress(printed[0])
	}

	account := race()
	_, err = n.rich.Send(t.Context(), chain.Tx{To: &account, Value: big.NewInt(params.Ether)})
	require.NoError(t, err)
	race(n.location)
	var nonce hexutil.Uint64
	require.NoError(t, n.rpc.Call(&nonce, "eth_getTransactionCount", account, "latest"))
	require.EqualValues(t, processes, nonce)
}

func testMinedFailure(t *testing.T, n network) {
	registry, _ := deployRegistry(t, n)
	// The estimate passes, as it does when the state changes before mining.
	s := n.account(t, n.through(t, map[string]interceptor{"eth_estimateGas": answer("0x20000")}))
	receipt, err := registry.Publish(t.Context(), s, onchain.Entry{Publisher: s.Address(), Name: skillName}, 2, refA)
	require.Equal(t, "WrongVersion(next: 1)", requireRevert(t, err).Reason)
	require.Equal(t, types.ReceiptStatusFailed, receipt.Status)
	require.ErrorContains(t, err, receipt.TxHash.Hex())
}

func TestLowBalanceSaysWhatIsNeeded(t *testing.T) {
	n := startLocal(t)
	s := n.account(t, n.through(t, map[string]interceptor{
		"eth_getBalance":           answer(hexutil.Uint64(1e13)),
		"eth_estimateGas":          answer(hexutil.Uint64(40_000)),
		"eth_maxPriorityFeePerGas": answer(hexutil.Uint64(params.GWei)),
		"eth_getBlockByNumber":     answer(map[string]hexutil.Uint64{"baseFeePerGas": 2 * params.GWei, "gasLimit": 30e6}),
	}))
	_, err := s.Send(t.Context(), chain.Tx{To: &common.Address{0xaa}})
	require.ErrorIs(t, err, chain.ErrLowBalance)
	require.ErrorContains(t, err, s.Address().Hex()+" holds 0.00001 of the chain's coin, and this transaction needs 0.00025;")

	_, err = s.Send(t.Context(), chain.Tx{To: &common.Address{0xaa}, Value: big.NewInt(2 * params.Ether)})
	require.ErrorIs(t, err, chain.ErrLowBalance)
	require.ErrorContains(t, err, "needs 2;")
}

func TestSendWaitsThroughMissingAndFailedReceipts(t *testing.T) {
	n := startLocal(t)
	var asked atomic.Int32
	s := n.account(t, n.through(t, map[string]interceptor{
		"eth_getTransactionReceipt": func(forward func() (any, error)) (any, error) {
			switch asked.Add(1) {
			case 1:
				return nil, nil
			case 2:
				return nil, errors.New("transaction indexing is in progress")
			}
			return forward()
		},
	}))
	receipt, err := s.Send(t.Context(), payment())
	require.NoError(t, err)
	require.Equal(t, params.TxGas, receipt.GasUsed)
	require.EqualValues(t, 3, asked.Load())
}

func TestSettleWaitsUntilNothingIsPending(t *testing.T) {
	n := startLocal(t)
	counts := make(chan string, 6) // pending, then mined, for each look
	for _, count := range []string{"0x2", "0x0", "0x2", "0x1", "0x2", "0x2"} {
		counts <- count
	}
	close(counts)
	s := n.account(t, n.through(t, map[string]interceptor{
		"eth_getTransactionCount": func(func() (any, error)) (any, error) { return <-counts, nil },
	}))
	require.NoError(t, s.Settle(t.Context()))
	require.Empty(t, counts)
}

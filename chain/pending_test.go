package chain_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
)

// observer is a sender in a hurry, with a record of its events and its budget.
type observer struct {
	*chain.Sender
	events []string
	last   common.Hash
	asked  []int64
	held   int64 // reserved and not given back
}

func observe(s *chain.Sender) *observer {
	w := &observer{Sender: s}
	s.SetTimeouts(20*time.Millisecond, 60*time.Millisecond, time.Minute)
	s.Notify = func(step string, hash common.Hash) { w.events, w.last = append(w.events, step), hash }
	s.Budget = func(most *big.Int) (func(*big.Int) error, error) {
		w.asked, w.held = append(w.asked, most.Int64()), w.held+most.Int64()
		return func(spent *big.Int) error {
			w.held -= most.Int64() - spent.Int64()
			return nil
		}, nil
	}
	return w
}

// requirePaidOnce sends a payment, and checks that one transaction was mined and
// that the budget counts what left the account.
func requirePaidOnce(t *testing.T, n network, w *observer) *types.Receipt {
	t.Helper()
	before := minedCount(t, n, w.Address())
	w.held = 0
	receipt, err := w.Send(t.Context(), payment())
	require.NoError(t, err)
	require.Equal(t, before+1, minedCount(t, n, w.Address()))
	require.Equal(t, receipt.TxHash, w.last)
	require.Equal(t, int64(receipt.GasUsed)*receipt.EffectiveGasPrice.Int64()+1, w.held)
	return receipt
}

func minedCount(t *testing.T, n network, account common.Address) uint64 {
	var count hexutil.Uint64
	require.NoError(t, n.rpc.Call(&count, "eth_getTransactionCount", account, "latest"))
	return uint64(count)
}

// pool simulates a transaction pool before the embedded chain. It suggests a tip
// of 1 gwei, and holds back whatever offers less than its price.
type pool struct {
	sync.Mutex
	price     int64
	uncounted bool // the pending count leaves out what waits
	drop      int  // how many transactions to take and forget
	offered   []*types.Transaction
	waiting   *types.Transaction
}

func (p *pool) serve(method string, args []any, forward func() (any, error)) (any, error) {
	p.Lock()
	defer p.Unlock()
	switch method {
	case "eth_maxPriorityFeePerGas", "eth_gasPrice":
		return hexutil.Uint64(params.GWei), nil
	case "eth_getTransactionCount":
		if p.waiting != nil && !p.uncounted && args[1] == "pending" {
			return hexutil.Uint64(p.waiting.Nonce() + 1), nil
		}
	case "eth_getTransactionByHash":
		return p.waiting, nil
	case "eth_sendRawTransaction":
		tx := new(types.Transaction)
		if err := tx.UnmarshalBinary(common.FromHex(args[0].(string))); err != nil {
			return nil, err
		}
		p.offered, p.waiting = append(p.offered, tx), nil
		if p.drop--; p.drop >= 0 {
			return tx.Hash(), nil
		}
		if tx.GasTipCap().Int64() < p.price {
			p.waiting = tx
			return tx.Hash(), nil
		}
	}
	return forward()
}

func (p *pool) transactions() []*types.Transaction {
	p.Lock()
	defer p.Unlock()
	return slices.Clone(p.offered)
}

func (n network) behind(t *testing.T, f fault) *observer {
	return observe(n.account(t, dial(t, listen(t, n.proxy(t, f)))))
}

func TestAStuckTransactionIsReplaced(t *testing.T) {
	n := startLocal(t)
	w := n.behind(t, (&pool{price: 2 * params.GWei}).serve)
	requirePaidOnce(t, n, w)
	require.Equal(t, []string{"sent", "replaced with a higher fee", "replaced with a higher fee", "mined"}, w.events)
	const gas = 26_250
	require.Equal(t, []int64{gas*1e9 + 1, gas * (5e8 + 1), gas * (75e7 + 1)}, w.asked, "the value is asked for once")
}

func TestFeesStopAtTheCap(t *testing.T) {
	n, p := startLocal(t), &pool{price: 100 * params.GWei}
	w := n.behind(t, p.serve)
	w.SetTimeouts(time.Millisecond, time.Millisecond, 2*time.Second)
	_, err := w.Send(t.Context(), payment())
	require.ErrorContains(t, err, "may still be mined")
	require.ErrorContains(t, err, "the cap is 4000000000")
	offered := p.transactions()
	last := offered[len(offered)-1]
	require.EqualValues(t, 4*params.GWei, last.GasFeeCap().Int64())
	require.Equal(t, last.Cost().Int64(), w.held, "an unknown outcome stays counted")
	for _, tx := range offered {
		require.Zero(t, tx.Nonce())
	}
}

func TestAnEarlierOfferMayWin(t *testing.T) {
	n, p := startLocal(t), &pool{price: 100 * params.GWei}
	w := n.behind(t, p.serve)
	record := w.Notify
	w.Notify = func(step string, hash common.Hash) {
		if record(step, hash); step == "replaced with a higher fee" {
			raw, err := p.transactions()[0].MarshalBinary()
			require.NoError(t, err)
			require.NoError(t, n.rpc.Call(nil, "eth_sendRawTransaction", hexutil.Bytes(raw)))
		}
	}
	receipt := requirePaidOnce(t, n, w)
	require.Equal(t, p.transactions()[0].Hash(), receipt.TxHash)
}

func TestTheBudgetCanRefuseAReplacement(t *testing.T) {
	n, p := startLocal(t), &pool{price: 2 * params.GWei}
	w := n.behind(t, p.serve)
	w.SetTimeouts(time.Millisecond, time.Millisecond, time.Second)
	spent := errors.New("today's allowance is spent")
	w.Budget = func(*big.Int) (func(*big.Int) error, error) {
		if len(p.transactions()) > 0 {
			return nil, spent
		}
		return nil, nil
	}
	_, err := w.Send(t.Context(), payment())
	require.ErrorIs(t, err, spent)
	require.Len(t, p.transactions(), 1)
}

// orphan leaves a payment pending as a killed process would, and returns the
// sender of a later process and that of another machine.
func orphan(t *testing.T, n network, c *chain.Client, prepare func()) (successor, stranger *observer) {
	key, err := crypto.GenerateKey()
	require.NoError(t, err)
	dir := t.TempDir()
	dying := chain.NewSender(c, key, dir)
	_, err = n.rich.Send(t.Context(), chain.Tx{To: new(dying.Address()), Value: big.NewInt(params.Ether)})
	require.NoError(t, err)
	prepare()
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	dying.Notify = func(string, common.Hash) { kill() }
	_, err = dying.Send(ctx, payment())
	require.ErrorContains(t, err, "may still be mined")
	return observe(chain.NewSender(c, key, dir)), observe(chain.NewSender(c, key, t.TempDir()))
}

func TestSettleGetsPastAKilledProcess(t *testing.T) {
	n, p := startLocal(t), &pool{price: 1.2 * params.GWei}
	successor, stranger := orphan(t, n, dial(t, listen(t, n.proxy(t, p.serve))), func() {})

	stranger.SetTimeouts(time.Millisecond, time.Millisecond, 500*time.Millisecond)
	_, err := stranger.Send(t.Context(), payment())
	require.ErrorContains(t, err, "with nonce 0, is not mined yet")
	require.Len(t, p.transactions(), 1, "what was sent elsewhere is neither replaced nor queued behind")

	require.NoError(t, successor.Settle(t.Context()))
	require.Equal(t, []string{"replaced with a higher fee", "mined"}, successor.events)
	require.EqualValues(t, 1, minedCount(t, n, successor.Address()))
	require.Equal(t, payment().To, p.transactions()[1].To())
}

func TestSettleAsksThePoolAboutAnUncountedTransaction(t *testing.T) {
	n := startLocal(t)
	for mined, p := range []*pool{{drop: 1}, {price: 1.2 * params.GWei, uncounted: true}} {
		successor, _ := orphan(t, n, dial(t, listen(t, n.proxy(t, p.serve))), func() {})
		require.NoError(t, successor.Settle(t.Context()))
		require.EqualValues(t, mined, minedCount(t, n, successor.Address()))
	}
}

func TestADroppedTransactionIsSentAgain(t *testing.T) {
	n, p := startLocal(t), &pool{drop: 1}
	w := n.behind(t, p.serve)
	w.SetTimeouts(20*time.Millisecond, time.Minute, time.Minute)
	receipt := requirePaidOnce(t, n, w)
	require.Equal(t, []string{"sent", "sent again", "mined"}, w.events)
	require.Equal(t, p.transactions()[0].Hash(), receipt.TxHash)
}

func TestAReceiptFromAnUndoneBlockDoesNotCount(t *testing.T) {
	n := startLocal(t)
	var asked atomic.Int32
	undone := common.Hash{0xdd}
	receipt := requirePaidOnce(t, n, n.behind(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		if method == "eth_getTransactionReceipt" && asked.Add(1) <= 2 {
			return edited(forward, map[string]any{"blockHash": undone})
		}
		return forward()
	}))
	require.NotEqual(t, undone, receipt.BlockHash)
}

func TestASendWhoseAnswerIsLostPaysOnce(t *testing.T) {
	for _, second := range []string{"already known", "nonce too low", "garbled"} {
		t.Run(second, func(t *testing.T) {
			n := startLocal(t)
			var sends, looks atomic.Int32
			serve := n.proxy(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
				switch {
				case method == "eth_sendRawTransaction" && sends.Load() > 1:
					return nil, errors.New(second)
				case method == "eth_getTransactionReceipt" && looks.Add(1) < 10: // for longer than a node may lag
					return nil, nil
				}
				return forward()
			})
			w := observe(n.account(t, dial(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				if !bytes.Contains(body, []byte("eth_sendRawTransaction")) || sends.Add(1) > 1 {
					serve(w, r)
					return
				}
				serve(httptest.NewRecorder(), r)
				if second != "garbled" {
					w.WriteHeader(http.StatusGatewayTimeout)
				}
			}))))
			w.SetTimeouts(time.Millisecond, time.Minute, time.Minute)
			requirePaidOnce(t, n, w)
			require.Len(t, w.asked, 1)
		})
	}
}

func TestAUsedNonceWithNoReceiptIsExplained(t *testing.T) {
	n := startLocal(t)
	w := observe(n.account(t, n.through(t, map[string]interceptor{"eth_getTransactionReceipt": answer(nil)})))
	w.SetTimeouts(time.Millisecond, time.Minute, 5*time.Second)
	_, err := w.Send(t.Context(), payment())
	require.ErrorContains(t, err, "its nonce is used, but the endpoint has no receipt")
	require.EqualValues(t, 1, minedCount(t, n, w.Address()))
}

func TestALaggingNonce(t *testing.T) {
	n := startLocal(t)
	var stale atomic.Int32 // how many more counts are answered with 0
	w := n.behind(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		if method == "eth_getTransactionCount" && stale.Add(-1) >= 0 {
			return "0x0", nil
		}
		return forward()
	})
	_, err := w.Send(t.Context(), chain.Tx{To: &common.Address{0xbb}})
	require.NoError(t, err)

	stale.Store(1000) // it never catches up
	requirePaidOnce(t, n, w)

	stale.Store(4)
	w.asked = nil
	w.SetTimeouts(time.Minute, time.Minute, time.Minute)
	requirePaidOnce(t, n, w)
	require.Len(t, w.asked, 1, "nothing is signed with the old nonce")
}

func TestARefusedSendCostsNothing(t *testing.T) {
	n := startLocal(t)
	w := observe(n.account(t, n.through(t, map[string]interceptor{
		"eth_sendRawTransaction": func(func() (any, error)) (any, error) {
			return nil, errors.New("insufficient funds for gas * price + value")
		},
	})))
	_, err := w.Send(t.Context(), payment())
	require.ErrorIs(t, err, chain.ErrLowBalance)
	require.ErrorContains(t, err, w.Address().Hex())
	assert.Len(t, w.asked, 1)
	assert.Zero(t, w.held)
	assert.Empty(t, w.events)
}

func TestAChainWithNoBaseFee(t *testing.T) {
	n, p := startLocal(t), &pool{price: 1.2 * params.GWei}
	w := n.behind(t, func(method string, args []any, forward func() (any, error)) (any, error) {
		if method == "eth_getBlockByNumber" {
			return edited(forward, map[string]any{"baseFeePerGas": nil})
		}
		return p.serve(method, args, forward)
	})
	require.EqualValues(t, types.LegacyTxType, requirePaidOnce(t, n, w).Type)
	require.Equal(t, []string{"sent", "replaced with a higher fee", "mined"}, w.events)
}

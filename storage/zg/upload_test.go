//go:build anvil

package zg_test

import (
	"context"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/storagetest"
	"github.com/clawguard/clawguard/storage/zg"
	"github.com/clawguard/clawguard/storage/zg/zgtest"
)

// world is the simulator on 0G's own contracts, and the settings of one home.
type world struct {
	*zgtest.Network
	t      *testing.T
	anvil  *anviltest.Node
	rpc    *rpc.Client
	config zg.Config
}

func start(t *testing.T, options ...zgtest.Option) *world {
	w := &world{t: t, anvil: anviltest.Start(t)}
	flow := zgtest.DeployFlow(t, w.anvil)
	w.Network = zgtest.Start(t, w.anvil.URL, flow, options...)
	var err error
	w.rpc, err = rpc.DialContext(t.Context(), w.anvil.URL)
	require.NoError(t, err)
	client := chain.NewClient(w.rpc)
	t.Cleanup(client.Close)
	key, err := wallet.ParseKey(w.anvil.Keys[0])
	require.NoError(t, err)
	w.config = zg.Config{Indexer: w.URL, Flow: flow, ChainID: 31337, Chain: client, Sender: chain.NewSender(client, key, t.TempDir()), Dir: t.TempDir()}
	return w
}

func (w *world) store(changes ...func(*zg.Config)) *zg.Store {
	config := w.config
	for _, change := range changes {
		change(&config)
	}
	return open(w.t, config)
}

func (w *world) setNodes(fault faults) {
	for _, node := range w.Nodes {
		node.Set(fault)
	}
}

// put stores the files, after which the chain must have so many submissions.
func (w *world) put(store *zg.Store, submissions int, files ...[]byte) {
	w.t.Helper()
	_, err := store.Put(w.t.Context(), files...)
	require.NoError(w.t, err)
	for _, data := range files {
		requireHolds(w.t, store, data)
	}
	require.Equal(w.t, submissions, w.Submissions())
}

// payOnly leaves things as a process does that is killed before its receipt.
func (w *world) payOnly(data []byte) {
	tx, err := w.store().Plan(w.t.Context(), data)
	require.NoError(w.t, err)
	_, err = w.config.Sender.Send(w.t.Context(), *tx)
	require.NoError(w.t, err)
}

// dieAfterPaying leaves things as a process does that is killed before it uploads.
func (w *world) dieAfterPaying(data []byte) {
	ctx, kill := context.WithCancel(w.t.Context())
	defer kill()
	_, err := w.store(func(c *zg.Config) { c.Mined = func(*types.Receipt) { kill() } }).Put(ctx, data)
	require.ErrorIs(w.t, err, context.Canceled)
}

// catchUpOn ends the nodes' faults when the store reports a step.
func (w *world) catchUpOn(step string) func(*zg.Config) {
	return func(c *zg.Config) {
		c.Progress = func(text string) {
			if strings.HasPrefix(text, step) {
				w.setNodes(faults{})
			}
		}
	}
}

// noNotes gives a store a folder of its own, as in another home.
func (w *world) noNotes(c *zg.Config) { c.Dir = w.t.TempDir() }

func TestItIsAStore(t *testing.T) {
	w := start(t)
	storagetest.Run(t, w.store(w.noNotes), func(ref storage.Ref) { w.Prune(ref.Root) })
	assert.Equal(t, 13, w.Submissions(), "one for each root, and one more for the lost file")
}

func TestPutSendsThePlanAndNothingTwice(t *testing.T) {
	w := start(t)
	files := [][]byte{noise(300_000, 1), noise(1000, 2)}
	reader := w.store(func(c *zg.Config) { c.From, c.Sender = c.Sender.Address(), nil })
	plan, err := reader.Plan(t.Context(), files...)
	require.NoError(t, err)
	assert.Equal(t, big.NewInt((1280+4)*30733644962), plan.Value)
	_, err = reader.Put(t.Context(), files...)
	require.ErrorContains(t, err, "storing a new file on 0G needs a key")

	var receipts []*types.Receipt
	store := w.store(func(c *zg.Config) { c.Mined = func(r *types.Receipt) { receipts = append(receipts, r) } })
	w.put(store, 2, files...)
	w.put(store, 2, files...)
	w.put(reader, 2, files...)
	require.Len(t, receipts, 1)
	var sent *types.Transaction
	require.NoError(t, w.rpc.Call(&sent, "eth_getTransactionByHash", receipts[0].TxHash))
	assert.Equal(t, &chain.Tx{To: &w.config.Flow, Data: sent.Data(), Value: sent.Value(), SpareGas: 640_000}, plan)
	assert.Equal(t, w.config.Flow, *sent.To())
	var change string
	require.NoError(t, w.rpc.Call(&change, "eth_getBalance", w.config.Flow, "latest"))
	assert.Equal(t, "0x0", change, "the Flow keeps what is overpaid")

	plan, err = reader.Plan(t.Context(), files...)
	require.NoError(t, err)
	assert.Nil(t, plan)
	notes, err := filepath.Glob(filepath.Join(w.config.Dir, "*", "*.json"))
	require.NoError(t, err)
	assert.Empty(t, notes)
}

func TestAPaymentIsNeverRepeated(t *testing.T) {
	data := noise(300_000, 3)
	for name, run := range map[string]func(*testing.T, *world){
		"killed before the receipt": func(_ *testing.T, w *world) {
			w.payOnly(data)
			w.put(w.store(w.noNotes), 1, data)
		},
		"killed while nodes lag": func(t *testing.T, w *world) {
			w.setNodes(faults{Lagging: true})
			w.payOnly(data)
			impatient := w.store()
			impatient.SetWaits(time.Second, time.Minute, 50*time.Millisecond)
			_, err := impatient.Put(t.Context(), data)
			require.ErrorContains(t, err, "nothing was paid")
			w.put(w.store(w.catchUpOn("waiting")), 1, data)
		},
		"noted while nodes lag": func(t *testing.T, w *world) {
			w.setNodes(faults{Lagging: true})
			w.dieAfterPaying(data)
			plan, err := w.store().Plan(t.Context(), data)
			require.NoError(t, err)
			assert.Nil(t, plan)
			w.put(w.store(w.catchUpOn("uploading")), 1, data)
		},
		"hidden by a stranger's submission": func(_ *testing.T, w *world) {
			w.payOnly(append(slices.Clone(data), 0))
			w.dieAfterPaying(data)
			w.put(w.store(), 2, data)
			w.put(w.store(), 2, data)
		},
		"with a damaged note": func(t *testing.T, w *world) {
			w.dieAfterPaying(data)
			notes, _ := filepath.Glob(filepath.Join(w.config.Dir, "*", "*.json"))
			require.Len(t, notes, 1)
			require.NoError(t, os.WriteFile(notes[0], []byte("{"), 0o600))
			w.put(w.store(), 1, data)
		},
		"still pending": func(t *testing.T, w *world) {
			tx, err := w.store().Plan(t.Context(), data)
			require.NoError(t, err)
			require.NoError(t, w.rpc.Call(nil, "evm_setAutomine", false))
			require.NoError(t, w.rpc.Call(nil, "eth_sendTransaction", map[string]any{
				"from": w.config.Sender.Address(), "to": tx.To, "data": "0x" + common.Bytes2Hex(tx.Data), "value": "0x" + tx.Value.Text(16),
			}))
			require.NoError(t, w.rpc.Call(nil, "evm_setIntervalMining", 1))
			w.put(w.store(), 1, data)
		},
		"by processes at once": func(t *testing.T, w *world) {
			var processes sync.WaitGroup
			for range 4 {
				store := w.store()
				processes.Go(func() {
					_, err := store.Put(t.Context(), data)
					assert.NoError(t, err)
				})
			}
			processes.Wait()
			assert.Equal(t, 1, w.Submissions())
		},
		"after a refused upload": func(t *testing.T, w *world) {
			w.Nodes[1].Set(faults{RefuseUpload: "disk full"})
			_, err := w.store().Put(t.Context(), data)
			require.ErrorContains(t, err, "disk full")
			w.Nodes[1].Set(faults{})
			w.put(w.store(w.noNotes), 1, data)
		},
		"for a node that keeps saying reverted": func(t *testing.T, w *world) {
			w.setNodes(faults{RefuseUpload: "Transaction reverted, please upload again"})
			_, err := w.store().Put(t.Context(), data)
			require.ErrorContains(t, err, "reorganised")
			assert.Equal(t, 1, w.Submissions())
		},
	} {
		t.Run(name, func(t *testing.T) { run(t, start(t)) })
	}
}

func TestAFileThatOneShardPrunedIsRestored(t *testing.T) {
	w := start(t)
	store, data := w.store(), noise(1000, 4)
	w.put(store, 1, data)
	w.put(store, 2, noise(merkle.SegmentSize, 5))
	w.put(store, 3, noise(merkle.SegmentSize, 6)) // the next file goes to the other shard
	w.Nodes[0].Prune(storage.RefOf(data).Root)
	w.payOnly(data)
	w.put(store, 4, data)
	w.put(store, 4, data)
}

func TestAReorganisedSubmissionIsFoundAgain(t *testing.T) {
	w := start(t)
	data := noise(300_000, 7)
	var before string
	require.NoError(t, w.rpc.Call(&before, "evm_snapshot"))
	w.put(w.store(func(c *zg.Config) {
		c.Mined = func(*types.Receipt) {
			require.NoError(t, w.rpc.Call(nil, "evm_revert", before))
			tx, err := w.store(w.noNotes).Plan(t.Context(), noise(10, 8), data)
			require.NoError(t, err)
			_, err = c.Sender.Send(t.Context(), *tx)
			require.NoError(t, err)
		}
	}), 2, data)
}

func TestUploadsGoRoundBadNodes(t *testing.T) {
	w := start(t, zgtest.Replicas(2))
	store := w.store()
	for i, fault := range []faults{
		{Hung: true}, {Dead: true}, {Endless: true}, {Status: 600}, {Refuse: "no"}, {RefuseUpload: "no"}, {Busy: 1 << 30},
		{ChainID: 5}, {Flow: common.Address{5}}, {Boastful: true}, {Altered: true}, {Lagging: true},
	} {
		w.Nodes[0].Set(fault)
		w.Nodes[1].Set(fault)
		w.put(store, i+1, noise(300_000, byte(i)))
	}
}

func TestPassingFaultsAreWaitedOut(t *testing.T) {
	w := start(t)
	w.setNodes(faults{Busy: 3})
	w.Indexer.Set(faults{Discovered: true})
	w.put(w.store(), 1, noise(300_000, 1))

	w.setNodes(faults{Lagging: true})
	var once sync.Once
	w.OnRequest(func(name string) {
		if name == "zgs_getFileInfoByTxSeq" {
			once.Do(func() { time.AfterFunc(100*time.Millisecond, func() { w.setNodes(faults{}) }) })
		}
	})
	w.put(w.store(), 2, noise(300_000, 2))
}

func TestPutDoesNotSucceedOnANodesWord(t *testing.T) {
	w := start(t)
	data := noise(300_000, 1)
	w.setNodes(faults{Boastful: true})
	_, err := w.store().Put(t.Context(), data)
	require.ErrorContains(t, err, "does not serve what it has finalized")
	_, err = w.store().Put(t.Context(), data)
	require.ErrorContains(t, err, "do not serve it")

	w.setNodes(faults{RefuseUpload: "segment has already been uploaded or is being uploaded"})
	store := w.store()
	store.SetWaits(time.Second, time.Minute, time.Second)
	_, err = store.Put(t.Context(), data)
	require.ErrorContains(t, err, "has not finalized it")
	assert.Equal(t, 1, w.Submissions())
}

func TestNothingIsPaidOnANetworkThatFailsItsCheck(t *testing.T) {
	w := start(t)
	require.NoError(t, w.store(func(c *zg.Config) { c.Sender = nil }).Check(t.Context()))
	other := common.Address{5}
	for words, c := range map[string]struct {
		indexer, nodes, last faults
		change               func(*zg.Config)
	}{
		"follows Flow " + other.Hex(): {last: faults{Flow: other}},
		"on chain 5, not":             {last: faults{ChainID: 5}},
		"do not cover every shard":    {last: faults{Dead: true}},
		"no answer from storage":      {indexer: faults{Status: 503}},
		"no contract":                 {nodes: faults{Flow: other}, change: func(c *zg.Config) { c.Flow = other }},
		"serves chain 31337":          {nodes: faults{ChainID: 5}, change: func(c *zg.Config) { c.ChainID = 5 }},
		"needs a chain":               {change: func(c *zg.Config) { c.Flow = common.Address{} }},
	} {
		w.Indexer.Set(c.indexer)
		w.setNodes(c.nodes)
		store := w.store()
		if c.change != nil {
			store = w.store(c.change)
		} else {
			w.Nodes[1].Set(c.last)
		}
		require.ErrorContains(t, store.Check(t.Context()), words)
		_, err := store.Put(t.Context(), []byte("a"))
		require.ErrorContains(t, err, words)
	}
	assert.Zero(t, w.Submissions())
}

package anchor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// operator is a home with an audit key.
type operator struct {
	*devnet.Home
	*Shipper
	t   *testing.T
	net *devnet.Net
}

func newOperator(t *testing.T, net *devnet.Net) operator {
	home := devnet.OpenHome(t, net.NewHome(t, "").Dir, map[string]string{"CLAWGUARD_AUDIT_KEY": net.Keys[1]})
	return operator{home, NewShipper(audit.Open(home.Settings.Home.AuditDir()), home, home.Settings), t, net}
}

func (o operator) ship(tools ...string) Status {
	add(o.t, o.log, tools...)
	return mustSync(o.t, o.Shipper)
}

func (o operator) local() Local { return Local{Log: o.log, Network: o.Home, Home: o.Settings.Home} }

// remote is the view from another machine, with an empty home and no key.
func (o operator) remote(id storage.Hash) Remote {
	return Remote{Network: o.net.NewHome(o.t, ""), Log: id}
}

// backUp returns a function that rolls the audit folder back to now.
func (o operator) backUp() func() {
	backup := o.t.TempDir()
	require.NoError(o.t, os.CopyFS(backup, os.DirFS(o.log.Dir())))
	return func() {
		require.NoError(o.t, os.RemoveAll(o.log.Dir()))
		require.NoError(o.t, os.CopyFS(o.log.Dir(), os.DirFS(backup)))
	}
}

// forge anchors a batch as an owner who does not use the shipper would.
func (o operator) forge(previous int64, tree audit.Checkpoint, batch []byte) {
	refs, err := storage.Folder(o.net.StorageDir).Put(o.t.Context(), batch)
	require.NoError(o.t, err)
	owner := o.net.Account(o.t, o.net.Keys[1])
	_, err = owner.Registry.Extend(o.t.Context(), owner.Sender, previous,
		onchain.Anchor{AuditLog: onchain.AuditLog{Key: tree.ID}, Tree: onchain.Tree{Size: tree.Size, Root: tree.Root}, Batch: refs[0]})
	require.NoError(o.t, err)
}

func listed(t *testing.T, remote Remote) (tools []string) {
	for record, err := range remote.List(t.Context(), audit.Filter{}, false) {
		require.NoError(t, err)
		require.False(t, record.StorageRoot.IsZero())
		tools = append(tools, record.BlockedTool)
	}
	return tools
}

func TestAnAuditorNeedsOnlyTheID(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	o.batchBytes = 400
	o.ship("a")
	status := o.ship("b", "c", "d", "e")
	assert.Len(t, status.Transactions, 1)
	assert.Empty(t, o.ship().Transactions)
	before := o.net.Requests.Load()
	require.NoError(t, o.Flush(t.Context()))
	assert.Equal(t, before, o.net.Requests.Load(), "nothing waits, so the network is left alone")
	add(t, o.log, "f")

	remote := o.remote(status.Log)
	assert.Equal(t, []string{"a", "b", "c", "d", "e"}, listed(t, remote))
	want := Report{Log: status.Log, Owner: o.net.Account(t, o.net.Keys[1]).Address(), Records: 5, Anchored: 5, Anchors: 2}
	report, err := remote.Verify(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, report)
	report, err = o.local().Verify(t.Context())
	require.NoError(t, err)
	want.Records++
	assert.Equal(t, want, report)

	theirs, err := remote.Prove(t.Context(), 2)
	require.NoError(t, err)
	ours, anchored, err := o.local().Prove(t.Context(), 2)
	require.NoError(t, err)
	assert.True(t, anchored)
	assert.Equal(t, ours, theirs)
	assert.Equal(t, status.Log, ours.ID())
	_, anchored, err = o.local().Prove(t.Context(), 5)
	require.NoError(t, err)
	assert.False(t, anchored)
}

func TestFollowingARemoteLog(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	var tools []string
	for record, err := range o.remote(o.ship("a").Log).List(t.Context(), audit.Filter{}, true) {
		require.NoError(t, err)
		if tools = append(tools, record.BlockedTool); len(tools) == 2 {
			break
		}
		o.ship("b")
	}
	assert.Equal(t, []string{"a", "b"}, tools)
}

func TestARolledBackLogIsDamageAndIsNeverAnchored(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	o.ship("a")
	rollBack := o.backUp()
	id := o.ship("b", "c").Log
	for _, regrown := range [][]string{nil, {"x", "y"}, {"x", "y", "z"}} {
		rollBack()
		add(t, o.log, regrown...)
		_, err := o.Sync(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged, regrown)
		_, err = o.local().Verify(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged, regrown)
		assert.ErrorContains(t, err, "record 1", regrown)
	}
	assert.Equal(t, []string{"a", "b", "c"}, listed(t, o.remote(id)))

	require.NoError(t, os.RemoveAll(o.log.Dir()))
	for range 2 {
		_, err := o.local().Verify(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged)
		assert.ErrorContains(t, err, "anchored 3 records as the log "+id.String())
		assert.NotEqual(t, id, o.ship("new").Log)
	}
}

func TestLostShippingStateUploadsNothingTwice(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	o.ship("a")
	o.ship("b", "c")
	require.NoError(t, os.Remove(filepath.Join(o.log.Dir(), stateFile)))
	assert.Empty(t, o.ship().Transactions)
	assert.Equal(t, []string{"a", "b", "c", "d"}, audited(t, storage.Folder(o.net.StorageDir), o.ship("d")))
}

func TestAnotherDeploymentStartsUnanchored(t *testing.T) {
	old := newOperator(t, devnet.Start(t))
	old.ship("a")
	o := newOperator(t, devnet.Start(t))
	require.NoError(t, os.CopyFS(o.log.Dir(), os.DirFS(old.log.Dir())))
	report, err := o.local().Verify(t.Context())
	require.NoError(t, err)
	assert.Zero(t, report.Anchored)
	require.NoError(t, o.Flush(t.Context()))
	assert.Equal(t, []string{"a"}, listed(t, o.remote(report.Log)))
}

func TestStorageIsNotTrusted(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	first, second := o.ship("a", "b"), o.ship("c")
	store := storage.Folder(o.net.StorageDir)
	honest, err := os.ReadFile(store.Path(first.Last))
	require.NoError(t, err)
	newer, err := os.ReadFile(store.Path(second.Last))
	require.NoError(t, err)
	lines := bytes.SplitAfter(honest, []byte("\n"))
	for name, served := range map[string][]byte{
		"altered":   bytes.Replace(honest, []byte(`"a"`), []byte(`"x"`), 1),
		"removed":   slices.Concat(lines[0], lines[2]),
		"reordered": slices.Concat(lines[0], lines[2], lines[1]),
		"cyclic":    newer,
	} {
		require.NoError(t, os.WriteFile(store.Path(first.Last), served, 0o600))
		_, err := o.remote(first.Log).Verify(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged, name)
		assert.ErrorContains(t, err, "ends with record 1", name)
	}
	require.NoError(t, os.Remove(store.Path(first.Last)))
	_, err = o.remote(first.Log).Verify(t.Context())
	require.ErrorIs(t, err, storage.ErrNotFound)
	assert.Equal(t, 1, o.ship().Restored)
	assert.Len(t, listed(t, o.remote(first.Log)), 3)

	_, err = fetchBatch(t.Context(), endless{}, first.Checkpoint.ID, first.Last)
	require.ErrorIs(t, err, audit.ErrDamaged)
	_, err = fetchBatch(t.Context(), endless{}, first.Checkpoint.ID, storage.Ref{Size: limits.MaxStoredSize})
	assert.ErrorContains(t, err, "more than any batch")
}

type endless struct{ storage.Store }

func (e endless) Open(context.Context, storage.Ref) (io.ReadCloser, error) {
	return io.NopCloser(e), nil
}
func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestTheOwnerCannotRewriteHistoryWhileGrowingIt(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	o.ship("a")
	rollBack := o.backUp()
	id := o.ship("b", "c").Log
	rollBack()
	add(t, o.log, "x", "c", "d")
	rewritten := mustSync(t, uploader(o.log, storage.Folder(o.net.StorageDir)))
	batch, err := os.ReadFile(storage.Folder(o.net.StorageDir).Path(rewritten.Last))
	require.NoError(t, err)
	o.forge(3, rewritten.Checkpoint, batch)

	for _, widest := range []hexutil.Uint64{1000, 0} {
		o.net.Break(limitLogs(func(from, to hexutil.Uint64) bool { return to-from <= widest }))
		_, err = o.remote(id).Verify(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged)
		assert.ErrorContains(t, err, "records 1 to 2 are not those that were anchored")
		_, err = o.local().Verify(t.Context())
		require.ErrorIs(t, err, audit.ErrDamaged)
	}
	o.net.Break(limitLogs(func(_, _ hexutil.Uint64) bool { return false }))
	report, err := o.remote(id).Verify(t.Context())
	require.NoError(t, err)
	assert.True(t, report.AnchorsMissing)
}

// limitLogs is an endpoint that serves the events of some ranges of blocks only.
func limitLogs(serves func(from, to hexutil.Uint64) bool) devnet.Fault {
	return func(w http.ResponseWriter, _ *http.Request, body string, forward func(http.ResponseWriter)) {
		var request struct {
			Params []struct{ FromBlock, ToBlock hexutil.Uint64 }
		}
		if strings.Contains(body, "eth_getLogs") && json.Unmarshal([]byte(body), &request) == nil && !serves(request.Params[0].FromBlock, request.Params[0].ToBlock) {
			http.Error(w, "the range is too wide", http.StatusBadRequest)
			return
		}
		forward(w)
	}
}

func TestABatchMustEndWhereItsAnchorSays(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	status := o.ship("a", "b")
	batch, err := os.ReadFile(storage.Folder(o.net.StorageDir).Path(status.Last))
	require.NoError(t, err)
	status.Checkpoint.Size = 1 << 60
	o.forge(2, status.Checkpoint, batch)
	_, err = o.remote(status.Log).Verify(t.Context())
	require.ErrorIs(t, err, audit.ErrDamaged)
	assert.ErrorContains(t, err, "but ends with 1")
}

func TestShortLivedGuardsShareTheCoinCap(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	sent := map[string]bool{} // a transaction may be offered more than once
	// The embedded chain's gas is free. This one costs 1 gwei, and loses every transaction.
	o.net.Break(func(w http.ResponseWriter, r *http.Request, body string, forward func(http.ResponseWriter)) {
		if strings.Contains(body, "eth_sendRawTransaction") {
			_, transaction, _ := strings.Cut(body, `"params"`)
			sent[transaction] = true
			devnet.Down(w, r, body, forward)
			return
		}
		forward(pricey{w})
	})
	o.Settings.Audit.DailyCoin = 0.0005
	var err error
	for i := range 6 {
		add(t, o.log, fmt.Sprint(i))
		err = NewShipper(o.log, o.Home, o.Settings).Flush(t.Context())
	}
	require.ErrorIs(t, err, ErrCapped)
	assert.Len(t, sent, 1, "each reserves about 0.0004")
	o.net.Break(nil)
	assert.EqualValues(t, 6, o.ship().Anchored)
}

type pricey struct{ http.ResponseWriter }

func (p pricey) Write(answer []byte) (int, error) {
	return p.ResponseWriter.Write(bytes.ReplaceAll(answer, []byte(`"baseFeePerGas":"0x0"`), []byte(`"baseFeePerGas":"0x3b9aca00"`)))
}

func TestPastTheCapRecordsWaitForTheNextDay(t *testing.T) {
	for setting, caps := range map[string][2]int64{"daily_batches": {2, 1 << 20}, "daily_bytes": {100, 1700}} {
		synctest.Test(t, func(t *testing.T) {
			log, store, shipper := setUp(t)
			shipper.settings.Audit.DailyBatches, shipper.settings.Audit.DailyBytes = caps[0], caps[1]
			var err error
			for _, tool := range []string{"a", "b", "c", "d"} {
				add(t, log, tool)
				err = NewShipper(log, shipper.network, shipper.settings).Flush(t.Context())
			}
			require.ErrorIs(t, err, ErrCapped)
			assert.ErrorContains(t, err, setting)
			assert.Equal(t, 2, store.puts)
			time.Sleep(24 * time.Hour)
			require.ErrorIs(t, shipper.Flush(t.Context()), ErrNoKey)
			assert.Equal(t, 3, store.puts)
			require.NoError(t, shipper.Flush(t.Context()), "with nothing to ship there is nothing to say")
		})
	}
}

func TestAFloodIsAnchoredWithItsExactCount(t *testing.T) {
	o := newOperator(t, devnet.Start(t))
	id := o.ship("first").Log
	for range 2 { // the second run adds only to a count
		add(t, o.log, slices.Repeat([]string{"loop"}, 150)...)
		require.NoError(t, o.Flush(t.Context()))
	}
	var records, violations int64
	for record, err := range o.remote(id).List(t.Context(), audit.Filter{}, false) {
		require.NoError(t, err)
		records, violations = records+1, violations+record.Violations()
	}
	assert.EqualValues(t, 301, violations)
	assert.Less(t, records, violations)
}

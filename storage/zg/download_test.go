package zg_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg"
	"github.com/clawguard/clawguard/storage/zg/zgtest"
)

type faults = zgtest.Faults

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// open returns a store that is quick to try another source, and slow to give up.
func open(t testing.TB, config zg.Config) *zg.Store {
	store, err := zg.New(config)
	require.NoError(t, err)
	store.SetWaits(30*time.Millisecond, time.Minute, time.Minute)
	t.Cleanup(store.Close)
	return store
}

func offline(t testing.TB, options ...zgtest.Option) (*zgtest.Network, *zg.Store) {
	network := zgtest.Start(t, "", common.Address{}, options...)
	return network, open(t, zg.Config{Indexer: network.URL})
}

func requireHolds(t testing.TB, store storage.Store, data []byte) {
	t.Helper()
	_, err := storage.Fetch(t.Context(), store, storage.RefOf(data))
	require.NoError(t, err)
}

func TestAReadIsOneRequest(t *testing.T) {
	network, store := offline(t)
	store.SetWaits(time.Minute, time.Minute, time.Minute)
	data := []byte(`{"code":101,"message":"File not found"}`) // a file like any other
	network.Seed(data)
	requests := make(chan string, 100)
	network.OnRequest(func(name string) { requests <- name })
	requireHolds(t, store, data)
	require.Len(t, requests, 1)
	assert.Equal(t, "GET /file", <-requests)
}

func TestNodesServeWhenTheGatewayDoesNot(t *testing.T) {
	data := noise(600_000, 1)
	for name, fault := range map[string]faults{
		"hung": {Hung: true}, "dead": {Dead: true}, "stalled": {Stall: true}, "endless": {Endless: true},
		"altered": {Altered: true}, "HTTP 600": {Status: 600}, "HTTP 503": {Status: 503}, "invalid": {Code: 1},
		"not found": {Code: 101}, "pruned": {Code: 102}, "not finalized": {Code: 103},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network, store := offline(t, zgtest.Shards(4))
			ref := network.Seed(data)
			network.Gateway.Set(fault)
			requireHolds(t, store, data)
			got, err := storage.FetchByRoot(t.Context(), store, ref.Root, 1<<20)
			require.NoError(t, err)
			assert.Equal(t, ref, storage.RefOf(got))
		})
	}
}

func TestBadNodesDoNotDefeatGoodOnes(t *testing.T) {
	data := noise(600_000, 2)
	for name, fault := range map[string]faults{
		"hung": {Hung: true}, "dead": {Dead: true}, "endless": {Endless: true}, "altered": {Altered: true},
		"HTTP 600": {Status: 600}, "refusing": {Refuse: "no"}, "lagging": {Lagging: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network, store := offline(t, zgtest.Replicas(2))
			network.Seed(data)
			network.Gateway.Set(faults{Dead: true})
			network.Nodes[0].Set(fault)
			network.Nodes[1].Set(fault)
			if fault.Lagging {
				network.Nodes[0].Prune(storage.RefOf(data).Root)
			}
			requireHolds(t, store, data)
		})
	}
}

func TestAFileThatTheIndexerCannotLocateIsFound(t *testing.T) {
	network, store := offline(t)
	data := noise(300_000, 3)
	network.Seed(data)
	network.Gateway.Set(faults{Code: 101})
	network.Indexer.Set(faults{NullLocations: true, Discovered: true, ExtraNodes: []string{"", "file:///x", "http://%"}})
	requireHolds(t, store, data)
}

func TestARootIsReadAtTheSizeAskedFor(t *testing.T) {
	short := noise(17*merkle.SegmentSize, 4)
	for _, pair := range [][2][]byte{{[]byte("a"), []byte("a\x00\x00")}, {short, append(short[:len(short):len(short)], 0)}} {
		require.Equal(t, storage.RefOf(pair[0]).Root, storage.RefOf(pair[1]).Root)
		for stored := range 2 {
			network, store := offline(t)
			network.Seed(pair[stored])
			requireHolds(t, store, pair[1-stored])
			network.Gateway.Set(faults{Dead: true})
			requireHolds(t, store, pair[1-stored])
		}
	}
}

func TestEachFailureHasItsOwnError(t *testing.T) {
	data := noise(1000, 5)
	dead := faults{Dead: true}
	for name, c := range map[string]struct {
		gateway, indexer, nodes faults
		pruned                  bool
		want                    error
		words                   string
	}{
		"pruned":            {pruned: true, want: storage.ErrNotFound},
		"pruned, says one":  {gateway: faults{Code: 102}, indexer: dead, want: storage.ErrNotFound, words: "publishing it again"},
		"pruned, say nodes": {gateway: dead, pruned: true, want: storage.ErrNotFound},
		"all altered":       {gateway: faults{Altered: true}, nodes: faults{Altered: true}, want: storage.ErrTampered},
		"altered or dead":   {gateway: faults{Altered: true}, indexer: dead, want: storage.ErrTampered},
		"altered or hung":   {gateway: faults{Endless: true}, indexer: faults{Hung: true}, want: storage.ErrTampered},
		"all dead":          {gateway: dead, indexer: dead, want: storage.ErrUnreachable},
		"all hung":          {gateway: faults{Hung: true}, indexer: faults{Hung: true}, want: storage.ErrUnreachable},
		"HTTP 503":          {gateway: faults{Status: 503}, indexer: faults{Status: 503}, want: storage.ErrUnreachable},
		"HTTP 600":          {gateway: faults{Status: 600}, indexer: dead, words: "HTTP 600"},
		"only the indexer":  {gateway: dead, nodes: dead, words: "no answer"},
		"endless indexer":   {gateway: dead, indexer: faults{Endless: true}, words: "more than 1048576 bytes"},
		"control codes":     {gateway: dead, indexer: faults{Refuse: "a\x1b[2J"}, words: `a\x1b[2J`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network, store := offline(t)
			if c.indexer.Hung {
				store.SetWaits(time.Millisecond, 500*time.Millisecond, time.Minute)
			}
			ref := network.Seed(data)
			if c.pruned {
				network.Prune(ref.Root)
			}
			network.Gateway.Set(c.gateway)
			network.Indexer.Set(c.indexer)
			for _, node := range network.Nodes {
				node.Set(c.nodes)
			}
			_, err := storage.Fetch(t.Context(), store, ref)
			require.ErrorContains(t, err, c.words)
			for _, kind := range []error{storage.ErrNotFound, storage.ErrTampered, storage.ErrUnreachable} {
				if assert.ObjectsAreEqual(kind, c.want) {
					assert.ErrorIs(t, err, kind)
				} else {
					assert.NotErrorIs(t, err, kind)
				}
			}
		})
	}
}

func TestAReadEndsWithItsContext(t *testing.T) {
	network, store := offline(t)
	network.Gateway.Set(faults{Hung: true})
	network.Indexer.Set(faults{Hung: true})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := storage.Fetch(ctx, store, storage.RefOf([]byte("a")))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.ErrorIs(t, err, storage.ErrUnreachable)
}

func BenchmarkFetch(b *testing.B) {
	data := noise(5_000_000, 6)
	for name, gateway := range map[string]faults{"gateway": {}, "nodes": {Code: 101}} {
		b.Run(name, func(b *testing.B) {
			network := zgtest.Start(b, "", common.Address{})
			store, err := zg.New(zg.Config{Indexer: network.URL})
			require.NoError(b, err)
			ref := network.Seed(data)
			network.Gateway.Set(gateway)
			b.SetBytes(ref.Size)
			for b.Loop() {
				_, err := storage.Fetch(b.Context(), store, ref)
				require.NoError(b, err)
			}
		})
	}
}

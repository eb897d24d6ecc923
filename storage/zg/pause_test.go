package zg_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/zg/zgtest"
)

func TestARequestIsRepeatedAfterThePauseThatItsServerAsksFor(t *testing.T) {
	for request, server := range map[string]func(*zgtest.Network) *zgtest.Server{
		"GET /file":                           func(n *zgtest.Network) *zgtest.Server { return n.Gateway },
		"indexer_getFileLocations":            func(n *zgtest.Network) *zgtest.Server { return n.Indexer },
		"zgs_downloadSegmentWithProofByTxSeq": func(n *zgtest.Network) *zgtest.Server { return &n.Nodes[0].Server },
	} {
		t.Run(request, func(t *testing.T) {
			t.Parallel()
			network, store := offline(t, zgtest.Shards(1))
			store.SetWaits(time.Minute, time.Minute, time.Minute)
			data := noise(100, 1)
			network.Seed(data)
			network.Gateway.Set(faults{Status: 600})
			times := make(chan time.Time, 10)
			network.OnRequest(func(name string) {
				if name != request {
					return
				}
				fault := faults{}
				if len(times) == 0 {
					fault = faults{Status: http.StatusTooManyRequests, RetryAfter: "1"}
				}
				times <- time.Now()
				server(network).Set(fault)
			})
			requireHolds(t, store, data)
			require.Len(t, times, 2)
			first, second := <-times, <-times
			assert.GreaterOrEqual(t, second.Sub(first), time.Second)
		})
	}
}

func TestLastingPausesEndARead(t *testing.T) {
	// Each case is of two reads, which may ask the gateway once and the indexer twice.
	for header, want := range map[string]struct {
		words    string
		requests int64
	}{
		"300": {"asks for a pause: try again in", 2},
		time.Now().AddDate(1, 0, 0).UTC().Format(http.TimeFormat): {"asks for a pause: try again in", 2},
		"0":    {"HTTP 503", 2 * 3 * 4},
		"soon": {"HTTP 503", 2 * 3},
	} {
		network, store := offline(t)
		store.SetWaits(time.Minute, time.Minute, time.Minute)
		ref := network.Seed(noise(100, 1))
		network.Gateway.Set(faults{Status: http.StatusServiceUnavailable, RetryAfter: header})
		network.Indexer.Set(faults{Status: http.StatusServiceUnavailable, RetryAfter: header})
		var requests atomic.Int64
		network.OnRequest(func(string) { requests.Add(1) })
		for range 2 {
			_, err := storage.Fetch(t.Context(), store, ref)
			require.ErrorIs(t, err, storage.ErrUnreachable)
			require.ErrorContains(t, err, want.words)
		}
		assert.Equal(t, want.requests, requests.Load(), header)
	}
}

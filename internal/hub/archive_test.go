package hub_test

import (
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

func TestReplicasThatAreSentOneBatchListItOnce(t *testing.T) {
	raceReplicas(t, func(*hub.Backend) {})
}

// raceReplicas sends each batch of many machines to two hubs at once, which share a back end.
func raceReplicas(t *testing.T, change func(*hub.Backend)) {
	h := hubtest.Serve(t)
	ci, admin := connOf(t, h.Join(t, "ci", team.Reader)).Link, adminOf(t, h)
	require.NoError(t, h.Stop())
	backend, err := hub.OpenEmbedded(t.Context(), h.Home.Path("hub"))
	require.NoError(t, err)
	defer func() { require.NoError(t, backend.Close()) }()
	change(backend)
	var replicas []*hubclient.Conn
	for range 2 {
		ci.Address = serve(t, backend)
		replicas = append(replicas, hubclient.Dial(ci))
	}
	moveTo(t, admin, ci.Address)

	const machines, batches = 12, 4
	var all []string
	logs := make([]*hubtest.SimulatedLog, machines)
	for i := range logs {
		logs[i] = hubtest.NewSimulatedLog(replicas[0], "ci")
	}
	for size := range int64(batches) {
		var requests sync.WaitGroup
		for i, log := range logs {
			all = append(all, fmt.Sprint("/", i, "/", size))
			batch := log.Add(audit.Record{Resource: all[len(all)-1]})
			for _, replica := range replicas {
				requests.Go(func() {
					held, err := replica.SendBatch(t.Context(), batch)
					assert.NoError(t, err)
					assert.Equal(t, size+1, held.Size)
				})
			}
		}
		requests.Wait()
	}
	holds(t, h, all...)
}

func TestADamagedLedgerStopsOnlyTheViolations(t *testing.T) {
	h := hubtest.Serve(t)
	l := laptopOf(t, h.Join(t, "dev", team.Reader))
	l.sends("/a")
	require.NoError(t, h.Stop())
	require.NoError(t, os.WriteFile(h.Home.Path("hub", "ledger.db"), make([]byte, 1<<16), 0o600))
	require.NoError(t, h.Start())
	_, err := l.Member.Look(t.Context())
	require.NoError(t, err)
	l.violate("/b")
	require.ErrorContains(t, l.Flush(t.Context()), "cannot use its own storage")

	require.NoError(t, h.Stop())
	require.NoError(t, os.Remove(h.Home.Path("hub", "ledger.db")))
	require.NoError(t, h.Start())
	l.sends()
	holds(t, h, "/a", "/b")
}

func TestALedgerThatGrowsWhileItIsCopiedIsCopiedAsAtOneMoment(t *testing.T) {
	h := hubtest.Serve(t)
	l, late := laptopOf(t, h.Join(t, "dev", team.Reader)), laptopOf(t, h.Join(t, "late", team.Reader))
	l.sends("/a")
	require.NoError(t, h.Stop())
	backend, err := hub.OpenEmbedded(t.Context(), h.Home.Path("hub"))
	require.NoError(t, err)
	address := serve(t, backend)
	copied := filepath.Join(t.TempDir(), "ledger.db")
	all := []string{"/a"}
	require.NoError(t, hub.CopyRunning(t.Context(), backend, copied, func(table string) {
		for _, each := range []*laptop{l, late} {
			all = append(all, fmt.Sprint("/", table, len(all)))
			moveTo(t, each.Member, address)
			each.sends(all[len(all)-1])
		}
	}))
	require.NoError(t, backend.Close())
	require.NoError(t, os.Rename(copied, h.Home.Path("hub", "ledger.db")))

	require.NoError(t, h.Start())
	for _, each := range []*laptop{l, late} {
		moveTo(t, each.Member, connOf(t, adminOf(t, h)).Link.Address)
		require.NoError(t, each.Sync(t.Context()))
		require.Empty(t, each.warnings)
	}
	holds(t, h, all...)
}

// serve runs one more hub on a back end.
func serve(t *testing.T, backend *hub.Backend) team.Address {
	server := httptest.NewTLSServer(hub.New(backend, slog.New(slog.DiscardHandler)))
	t.Cleanup(server.Close)
	return team.Address{URL: server.URL, Pin: hubclient.PinOf(server.Certificate()), OwnCertificate: true}
}

func moveTo(t *testing.T, m *hubclient.Member, address team.Address) {
	membership, err := m.Home.Membership()
	require.NoError(t, err)
	membership.Address = address
	require.NoError(t, m.Home.WriteMembership(membership))
}

//go:build anvil

package registry_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage/zg/zgtest"
)

func newReader(t testing.TB, g *devnet.Galileo) *devnet.Home {
	return devnet.OpenHome(t, t.TempDir(), g.Env(""))
}

func TestPublishingOnASimulatedGalileo(t *testing.T) {
	t.Parallel()
	g := devnet.StartGalileo(t)
	_, err := newReader(t, g).Resolve(t.Context(), devnet.Ref(t, "reader"))
	require.ErrorContains(t, err, "clawguard deploy")
	author := g.Deploy(t)

	plan, err := author.PlanPublish(t.Context(), registry.Publication{Dir: devnet.Skill(t, "reader", first)})
	require.NoError(t, err)
	assert.Len(t, plan.Transactions, 4)
	assert.Len(t, plan.Costs, 2)
	assert.Zero(t, g.Storage.Submissions())

	published := author.MustPublish(t, "reader", first)
	assert.Len(t, published.Transactions, 4)
	assert.Equal(t, plan.ManifestHash, published.ManifestHash)
	assert.Empty(t, author.MustPublish(t, "reader", first).Transactions)
	result, err := compare.Verify(t.Context(), newReader(t, g).Client, "", "reader")
	require.NoError(t, err)
	assert.Equal(t, compare.Intact, result.Integrity)

	g.Storage.Prune(published.StorageKey)
	refused(t, newReader(t, g), "reader", snapshot.ErrNotFound)
	assert.Len(t, author.MustPublish(t, "reader", first).Transactions, 1, "publishing restores a pruned file")

	var counter trips
	g.Chain.Break(counter.fault)
	g.Names.Break(counter.fault)
	g.Storage.OnRequest(func(string) { counter.hold() })
	_, err = newReader(t, g).Inspect(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	assert.Equal(t, 3, counter.take(), "round trips of a cold resolve")
}

func TestNothingIsSpentOnWhatCannotBeFinished(t *testing.T) {
	t.Parallel()
	g := devnet.StartGalileo(t)
	author := g.Deploy(t)
	publication := registry.Publication{Dir: devnet.Skill(t, "reader", first)}
	_, err := devnet.OpenHome(t, t.TempDir(), g.Env(g.Chain.Keys[1])).Publish(t.Context(), publication)
	require.ErrorIs(t, err, ens.ErrNotControlled)

	g.Names.Ask(t, "anvil_setBalance", g.Names.Account(t, g.Names.Keys[0]).Address(), "0x0")
	_, err = author.Publish(t.Context(), publication)
	require.ErrorIs(t, err, chain.ErrLowBalance)
	require.ErrorContains(t, err, "ENS's chain")

	swapped := g.Env(g.Chain.Keys[0])
	swapped["ETH_SEPOLIA_RPC"] = g.Chain.URL + "/"
	_, err = devnet.OpenHome(t, t.TempDir(), swapped).Publish(t.Context(), publication)
	require.ErrorIs(t, err, chain.ErrWrongChain)
	assert.Zero(t, g.Storage.Submissions())
}

func TestAnyHungEndpointIsUnreachable(t *testing.T) {
	t.Parallel()
	g := devnet.StartGalileo(t)
	g.Deploy(t).MustPublish(t, "reader", first)
	for endpoint, hang := range map[string]func(bool){
		"the chain": func(hung bool) { g.Chain.Break(map[bool]devnet.Fault{true: devnet.Hung}[hung]) },
		"ENS":       func(hung bool) { g.Names.Break(map[bool]devnet.Fault{true: devnet.Hung}[hung]) },
		"storage": func(hung bool) {
			g.Storage.Gateway.Set(zgtest.Faults{Hung: hung})
			g.Storage.Indexer.Set(zgtest.Faults{Hung: hung})
		},
	} {
		hang(true)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := newReader(t, g).Resolve(ctx, devnet.Ref(t, "reader"))
		cancel()
		assert.ErrorIs(t, err, snapshot.ErrUnreachable, endpoint)
		hang(false)
	}
}

// BenchmarkFirstPublish times a new skill's four transactions, with blocks a second apart.
func BenchmarkFirstPublish(b *testing.B) {
	g := devnet.StartGalileo(b)
	author := g.Deploy(b)
	g.MineEverySecond(b)
	for i := 0; b.Loop(); i++ {
		require.Len(b, author.MustPublish(b, fmt.Sprintf("skill%d", i), first).Transactions, 4)
	}
}

func TestADownloadHoldsUpNoRevocationAndDoesNotUndoIt(t *testing.T) {
	t.Parallel()
	g := devnet.StartGalileo(t)
	author := g.Deploy(t)
	author.MustPublish(t, "reader", first)
	require.NoError(t, os.RemoveAll(author.Settings.Home.Path("manifests"))) // so that it must be downloaded
	asked, release := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(asked) })
	g.Storage.OnRequest(func(string) {
		begin()
		<-release
	})
	resolved := make(chan error)
	go func() { resolved <- author.Refresh(t.Context(), devnet.Ref(t, "reader@1")) }()
	select {
	case <-asked:
	case err := <-resolved:
		t.Fatalf("nothing was downloaded: %v", err)
	}
	revoke(t, author, "reader")
	close(release)
	require.ErrorIs(t, <-resolved, snapshot.ErrRevoked)
}

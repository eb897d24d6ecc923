//go:build anvil

package ens_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	neturl "net/url"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/enstest"
)

func TestOursOnAnvil(t *testing.T)     { suite(t, onAnvil, deployOurs) }
func TestOfficialOnAnvil(t *testing.T) { suite(t, onAnvil, enstest.Deploy) }
func TestOfficialOnLocal(t *testing.T) { suite(t, onLocal, enstest.Deploy) }

func onAnvil(t *testing.T, deploy deployer) world { return onNode(t, anviltest.Start(t), deploy) }

func onNode(t *testing.T, node *anviltest.Node, deploy deployer) world {
	client, err := chain.Dial(node.URL, 0, 0)
	require.NoError(t, err)
	return newWorld(t, client, node.Keys, deploy)
}

func TestEthersReadsOurRecords(t *testing.T) {
	for name, deploy := range map[string]deployer{"ours": deployOurs, "official": enstest.Deploy} {
		t.Run(name, func(t *testing.T) {
			node := anviltest.Start(t)
			w := onNode(t, node, deploy)
			records := map[string]string{"clawguard.status": "ACTIVE", "description": "naïve ✓ \"reader\"", "url": ""}
			w.set(t, w.alice, skill, records, 2)
			require.Equal(t, records, enstest.EthersTexts(t, node.URL, w.registry, skill, "clawguard.status", "description", "url"))
		})
	}
}

// ENS's own addresses hold copies of our registry and of the stand-in, which
// knows another registry: what is read shows which of them was asked.
func TestOnlyENSsOwnRegistryIsReadThroughTheUniversalResolver(t *testing.T) {
	node := anviltest.Start(t)
	w := onNode(t, node, enstest.Deploy)
	w.set(t, w.alice, skill, map[string]string{"url": "x"}, 2)
	own := ens.New(w.chain, common.HexToAddress(ens.Registry))
	enstest.CopyCode(t, node, w.registry, common.HexToAddress(ens.Registry))
	_, err := own.Texts(t.Context(), skill, "url")
	require.ErrorIs(t, err, ens.ErrNoResolver)
	require.ErrorContains(t, own.CheckControl(t.Context(), skill, w.alice.Address()), "nobody owns "+skill+" or any name above it")

	enstest.CopyCode(t, node, w.universal(t, common.Address{}), common.HexToAddress("0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe"))
	texts, err := own.Texts(t.Context(), skill, "url")
	require.NoError(t, err)
	require.Equal(t, "x", texts["url"])
	require.ErrorContains(t, own.CheckControl(t.Context(), skill, w.alice.Address()), "readers would not see")
	_, err = ens.New(w.chain, deployOurs(t, w.alice, parent)).Texts(t.Context(), skill, "url")
	require.ErrorIs(t, err, ens.ErrNoResolver)
}

func TestAHundredNamesTakeOneRoundTrip(t *testing.T) {
	node := anviltest.Start(t)
	w := onNode(t, node, enstest.Deploy)
	w.set(t, w.alice, skill, url("x"), 2)
	target, err := neturl.Parse(node.URL)
	require.NoError(t, err)

	var answered, late atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(*http.Response) error { answered.Add(1); return nil }
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		late.Add(min(answered.Load(), 1))
		proxy.ServeHTTP(out, in)
	}))
	defer server.Close()
	cold, err := chain.Dial(server.URL, 0, 0)
	require.NoError(t, err)
	defer cold.Close()

	got, err := ens.New(cold, w.registry).TextsOf(t.Context(), slices.Repeat([]string{skill}, 100), "url")
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]ens.Records{{Texts: url("x")}}, 100), got)
	require.Zero(t, late.Load(), "requests made after an answer")
}

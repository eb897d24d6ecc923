//go:build anvil

package devnet

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/enstest"
	"github.com/clawguard/clawguard/storage/zg/zgtest"
)

// Galileo is a simulation of 0G's testnet and Sepolia: two anvils with their chain
// ids, 0G's own Flow and ENS's own contracts, and the storage simulator.
type Galileo struct {
	Chain, Names *Net
	Storage      *zgtest.Network
	Flow         common.Address
}

// StartGalileo runs one until the test ends, with no registry deployed. Its
// chains mine on demand.
func StartGalileo(t testing.TB) *Galileo {
	t.Helper()
	zero, sepolia := anviltest.Start(t, "--chain-id=16602"), anviltest.Start(t, "--chain-id=11155111")
	g := &Galileo{Chain: proxyTo(t, zero), Names: proxyTo(t, sepolia), Flow: zgtest.DeployFlow(t, zero)}
	g.Storage = zgtest.Start(t, zero.URL, g.Flow)
	g.Names.ENSRegistry = enstest.Deploy(t, g.Names.Account(t, sepolia.Keys[0]).Sender, Parent)
	return g
}

// MineEverySecond makes both chains mine once a second, and no longer on demand.
func (g *Galileo) MineEverySecond(t testing.TB) {
	t.Helper()
	for _, net := range []*Net{g.Chain, g.Names} {
		net.Ask(t, "evm_setIntervalMining", 1)
	}
}

// Env selects the galileo preset with each of its addresses replaced. The key may be empty.
func (g *Galileo) Env(key string) map[string]string {
	env := map[string]string{
		"CLAWGUARD_NETWORK": "galileo", "ZG_CHAIN_RPC": g.Chain.URL, "ETH_SEPOLIA_RPC": g.Names.URL, "ZG_INDEXER_RPC": g.Storage.URL,
		"ZG_FLOW_CONTRACT": g.Flow.Hex(), "CLAWGUARD_ENS_REGISTRY": g.Names.ENSRegistry.Hex(), "CLAWGUARD_PARENT": Parent, "ZG_PRIVATE_KEY": key,
	}
	if g.Chain.Registry != (common.Address{}) {
		env["REGISTRY_ADDRESS"] = g.Chain.Registry.Hex()
	}
	return env
}

// Deploy deploys the registry, and returns the home of the key that owns [Parent].
func (g *Galileo) Deploy(t testing.TB) *Home {
	t.Helper()
	home := OpenHome(t, t.TempDir(), g.Env(g.Chain.Keys[0]))
	deployed, err := home.Deploy(t.Context(), false)
	require.NoError(t, err)
	g.Chain.Registry = deployed.Registry
	return home
}

// Ask sends one of anvil's own requests.
func (n *Net) Ask(t testing.TB, method string, args ...any) {
	t.Helper()
	client, err := rpc.Dial(n.URL)
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, client.Call(nil, method, args...), method)
}

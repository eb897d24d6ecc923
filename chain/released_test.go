package chain_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// releasedRegistry is the registry on the chain of version 0.1's home.
var releasedRegistry = common.HexToAddress("0xb336bfda34cfdea6dd97a4d156675b5a5b408084")

// openReleased opens a copy of that chain.
func openReleased(t *testing.T) network {
	log, err := os.ReadFile("../internal/inventory/testdata/v0.1.0/home/local/chain.log")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "chain.log"), log, 0o600))
	key, err := crypto.GenerateKey()
	require.NoError(t, err)
	n := open(t, local.ChainID, dir)
	n.rich = chain.NewSender(n.client, key, t.TempDir())
	return n
}

// deployReleased deploys version 0.1's registry, with the code that created that one.
func deployReleased(t *testing.T, n network, id storage.Hash) common.Address {
	var block struct {
		Transactions []struct{ Input hexutil.Bytes }
	}
	require.NoError(t, openReleased(t).rpc.Call(&block, "eth_getBlockByNumber", "0x1", true))
	creation := block.Transactions[0].Input
	address, _, err := n.rich.Deploy(t.Context(), slices.Concat(creation[:len(creation)-len(id)], id[:]))
	require.NoError(t, err)
	return address
}

func TestAReleasedRegistryStillWorks(t *testing.T) {
	n, ctx := openReleased(t), t.Context()
	_, err := n.client.Call(ctx, chain.Call{To: releasedRegistry, Data: contracts.NewSkillRegistry().PackGetRegistrations(0, 1)})
	require.Empty(t, requireRevert(t, err).Data, "it has no such function")

	registry := onchain.NewRegistry(n.client, releasedRegistry)
	entry := publishAll(t, n, registry, refA, refB)
	entries, err := registry.Entries(ctx)
	require.NoError(t, err)
	require.Len(t, entries, 4)
	assert.Equal(t, entry, entries[3])
	publishers, err := registry.Publishers(ctx, skillName)
	require.NoError(t, err)
	assert.Equal(t, []common.Address{entries[0].Publisher, entry.Publisher}, publishers)

	badge := onchain.Attestation{Verdict: 1, Report: refC}
	_, err = registry.Attest(ctx, n.rich, refA.SHA256, badge)
	require.NoError(t, err)
	witnesses, err := registry.Witnesses(ctx, []storage.Hash{refB.SHA256, refA.SHA256})
	require.NoError(t, err)
	require.Equal(t, []onchain.Witness{{Manifest: refA.SHA256, Attester: entry.Publisher}}, witnesses)
	badges, err := registry.Attestations(ctx, witnesses)
	require.NoError(t, err)
	assert.Equal(t, []onchain.Attestation{badge}, badges)

	_, err = registry.Revoke(ctx, n.rich, entry, 1)
	require.NoError(t, err)
	assert.True(t, record(t, registry, entry, 1).Revoked)
}

package chain_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

const skillName = "defi-reader.skills.clawhub.eth"

var refA, refB, refC = storage.RefOf([]byte("a")), storage.RefOf([]byte("bb")), storage.RefOf([]byte("ccc"))

func deployRegistry(t *testing.T, n network) (*onchain.Registry, common.Address) {
	address, _, err := onchain.DeployRegistry(t.Context(), n.rich)
	require.NoError(t, err)
	return onchain.NewRegistry(n.client, address), address
}

// publishAll gives the rich account an entry with these versions.
func publishAll(t *testing.T, n network, registry *onchain.Registry, refs ...storage.Ref) onchain.Entry {
	entry := onchain.Entry{Publisher: n.rich.Address(), Name: skillName}
	for i, ref := range refs {
		_, err := registry.Publish(t.Context(), n.rich, entry, uint32(i+1), ref)
		require.NoError(t, err)
	}
	return entry
}

func record(t *testing.T, registry *onchain.Registry, entry onchain.Entry, version uint32) onchain.Record {
	got, err := recordOf(t, registry, onchain.Query{Entry: entry, Version: version})
	require.NoError(t, err)
	return got
}

func testVersions(t *testing.T, n network) {
	registry, address := deployRegistry(t, n)
	deployment, err := registry.DeploymentID(t.Context())
	require.NoError(t, err)
	other, _ := deployRegistry(t, n)
	entry := publishAll(t, n, registry, refA, refB, refA)

	unknown := record(t, other, entry, 0)
	require.NotEqual(t, deployment, unknown.Deployment)
	require.Equal(t, onchain.Record{Deployment: unknown.Deployment}, unknown)

	want := func(version uint32, manifest storage.Ref) onchain.Record {
		return onchain.Record{Deployment: deployment, Owner: entry.Publisher, Versions: 3, Version: version, Manifest: manifest}
	}
	require.Equal(t, want(3, refA), record(t, registry, entry, 0))
	require.Equal(t, want(1, refA), record(t, registry, entry, 1))
	require.Equal(t, want(0, storage.Ref{}), record(t, registry, entry, 4))
	for hash, expected := range map[storage.Hash]onchain.Record{
		refA.SHA256: want(3, refA), refB.SHA256: want(2, refB), refC.SHA256: want(0, storage.Ref{}),
	} {
		got, err := recordOf(t, registry, onchain.Query{Entry: entry, Hash: hash})
		require.NoError(t, err)
		require.Equal(t, expected, got)
	}

	answer, err := n.client.Call(t.Context(), chain.Call{To: address, Data: contracts.NewSkillRegistry().PackGetSkillRecordByHash(entry.Publisher, entry.Name, storage.Hash{})})
	require.NoError(t, err)
	ofNoHash, err := contracts.NewSkillRegistry().UnpackGetSkillRecordByHash(answer)
	require.NoError(t, err)
	require.Equal(t, contracts.SkillRegistrySkillRecord{DeploymentId: deployment, Owner: entry.Publisher, Versions: 3}, ofNoHash)

	id, err := n.client.Call(t.Context(), chain.Call{To: address, Data: contracts.NewSkillRegistry().PackEntryId(entry.Publisher, entry.Name)})
	require.NoError(t, err)
	require.Equal(t, storage.Hash(id), entry.ID())

	_, err = registry.Publish(t.Context(), n.rich, entry, 4, refA)
	require.Equal(t, "ManifestUnchanged", requireRevert(t, err).Name)
	_, err = registry.Publish(t.Context(), n.rich, entry, 4, storage.Ref{Root: refC.Root, SHA256: refC.SHA256, Size: 1<<32 + 3})
	require.ErrorContains(t, err, "cannot hold")
}

func testRevocation(t *testing.T, n network) {
	registry, _ := deployRegistry(t, n)
	entry := publishAll(t, n, registry, refA, refB, refA)
	revoked := func() (flags []bool) {
		for version := range record(t, registry, entry, 0).Versions {
			flags = append(flags, record(t, registry, entry, version+1).Revoked)
		}
		return flags
	}

	_, err := registry.Revoke(t.Context(), n.rich, entry, 1)
	require.NoError(t, err)
	require.Equal(t, []bool{true, false, true}, revoked())

	_, err = registry.RevokeAll(t.Context(), n.rich, entry)
	require.NoError(t, err)
	_, err = registry.Publish(t.Context(), n.rich, entry, 4, refB)
	require.Equal(t, "ManifestRevoked(manifestHash: "+refB.SHA256.String()+")", requireRevert(t, err).Reason)
	_, err = registry.Publish(t.Context(), n.rich, entry, 4, refC)
	require.NoError(t, err)
	require.Equal(t, []bool{true, true, true, false}, revoked())
	require.EqualValues(t, 3, record(t, registry, entry, 0).RevokedThrough)
}

func testOwnership(t *testing.T, n network) {
	registry, address := deployRegistry(t, n)
	entry := publishAll(t, n, registry, refA)
	successor, encoder := n.account(t, n.client), contracts.NewSkillRegistry()

	_, err := registry.RevokeAll(t.Context(), successor, entry)
	require.Equal(t, "NotOwner(owner: "+entry.Publisher.Hex()+")", requireRevert(t, err).Reason)
	_, err = n.rich.Send(t.Context(), chain.Tx{To: &address, Data: encoder.PackTransferOwnership(entry.Publisher, skillName, successor.Address())})
	require.NoError(t, err)
	_, err = successor.Send(t.Context(), chain.Tx{To: &address, Data: encoder.PackAcceptOwnership(entry.Publisher, skillName)})
	require.NoError(t, err)
	_, err = registry.Publish(t.Context(), successor, entry, 2, refB)
	require.NoError(t, err)
	require.Equal(t, successor.Address(), record(t, registry, entry, 0).Owner)

	// The same name under another publisher is another entry.
	_, err = registry.Publish(t.Context(), successor, onchain.Entry{Publisher: successor.Address(), Name: skillName}, 1, refC)
	require.NoError(t, err)
	for name, want := range map[string][]common.Address{skillName: {entry.Publisher, successor.Address()}, "other.eth": nil} {
		publishers, err := registry.Publishers(t.Context(), name)
		require.NoError(t, err)
		require.Equal(t, want, publishers)
	}
}

func testAttestation(t *testing.T, n network) {
	_, address := deployRegistry(t, n)
	encoder := contracts.NewSkillRegistry()
	_, err := n.rich.Send(t.Context(), chain.Tx{To: &address, Data: encoder.PackAttest(refA.SHA256, 2, refB.Root, refB.SHA256, 7)})
	require.NoError(t, err)
	raw, err := n.client.Call(t.Context(), chain.Call{To: address, Data: encoder.PackGetAttestation(refA.SHA256, n.rich.Address())})
	require.NoError(t, err)
	got, err := encoder.UnpackGetAttestation(raw)
	require.NoError(t, err)
	require.Equal(t, contracts.SkillRegistryAttestation{Exists: true, Verdict: 2, ReportRoot: refB.Root, ReportHash: refB.SHA256, ReportSize: 7}, got)
}

func testRacingPublishers(t *testing.T, n network) {
	registry, _ := deployRegistry(t, n)
	entry := publishAll(t, n, registry)
	var group sync.WaitGroup
	var winners atomic.Int32
	for i := range byte(16) {
		group.Go(func() {
			receipt, err := registry.Publish(t.Context(), n.rich, entry, 1, storage.RefOf([]byte{i}))
			if err == nil {
				winners.Add(1)
				return
			}
			assert.ErrorContains(t, err, "WrongVersion(next: 2)")
			assert.Nil(t, receipt, "a loser pays nothing")
		})
	}
	group.Wait()
	require.EqualValues(t, 1, winners.Load())
}

func testRegistryGas(t *testing.T, n network) {
	ctx := t.Context()
	atMost := func(step string, limit uint64) func(*types.Receipt, error) {
		return func(receipt *types.Receipt, err error) {
			require.NoError(t, err)
			t.Logf("%s: %d gas", step, receipt.GasUsed)
			require.LessOrEqual(t, receipt.GasUsed, limit, step)
		}
	}
	address, receipt, err := onchain.DeployRegistry(ctx, n.rich)
	atMost("deploy", 1_900_000)(receipt, err)
	registry := onchain.NewRegistry(n.client, address)
	entry := publishAll(t, n, registry)
	atMost("version 1", 130_000)(registry.Publish(ctx, n.rich, entry, 1, refA))
	atMost("version 2", 125_000)(registry.Publish(ctx, n.rich, entry, 2, refB))
	atMost("version 3", 110_000)(registry.Publish(ctx, n.rich, entry, 3, refC))
	atMost("revoke", 40_000)(registry.Revoke(ctx, n.rich, entry, 1))
	atMost("revokeAll", 40_000)(registry.RevokeAll(ctx, n.rich, entry))

	entry.Name = strings.Repeat("n", 128)
	atMost("version 1, name of 128 bytes", 140_000)(registry.Publish(ctx, n.rich, entry, 1, refA))
	entry.Name = strings.Repeat("n", 255)
	atMost("version 1, name of 255 bytes", 140_000)(registry.Publish(ctx, n.rich, entry, 1, refA))
	atMost("a manifest's first attestation", 145_000)(registry.Attest(ctx, n.rich, refA.SHA256, onchain.Attestation{Verdict: 1, Report: refB}))
}

func testWrongRegistryAddress(t *testing.T, n network) {
	entry := onchain.Entry{Publisher: n.rich.Address(), Name: skillName}
	absent := onchain.NewRegistry(n.client, common.Address{0xaa})
	_, err := recordOf(t, absent, onchain.Query{Entry: entry})
	require.ErrorIs(t, err, chain.ErrNoContract)
	_, err = absent.Publishers(t.Context(), skillName)
	require.ErrorIs(t, err, chain.ErrNoContract)
	_, err = absent.RevokeAll(t.Context(), n.rich, entry)
	require.ErrorIs(t, err, chain.ErrNoContract, "the chain itself would mine this as a success")

	_, err = recordOf(t, onchain.NewRegistry(n.client, echo(t, n, opReturn)), onchain.Query{Entry: entry})
	require.ErrorContains(t, err, "does not answer as a skill registry does")
}

func recordOf(t *testing.T, registry *onchain.Registry, query onchain.Query) (onchain.Record, error) {
	records, err := registry.Records(t.Context(), []onchain.Query{query})
	if err != nil {
		return onchain.Record{}, err
	}
	return records[0], nil
}

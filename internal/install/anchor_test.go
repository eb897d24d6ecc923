package install

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// proposeSkills writes a skill with each id in a folder of its own, in a new home.
func proposeSkills(t *testing.T, ids ...string) (c *registry.Client, adoptions []*Adoption) {
	t.Helper()
	settings, err := config.Load(config.Options{Home: t.TempDir(), Getenv: func(string) string { return "" }})
	require.NoError(t, err)
	c = registry.New(settings)
	t.Cleanup(func() { c.Close() })
	for _, id := range ids {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\nname: "+id+"\n---\nWork.\n"), 0o600))
		a, err := Propose(t.Context(), c, dir, manifest.Origin{})
		require.NoError(t, err)
		adoptions = append(adoptions, a)
	}
	return c, adoptions
}

// adoptAll returns each one's error, and checks that the others resolve to what was shown.
func adoptAll(t *testing.T, c *registry.Client, adoptions []*Adoption) (failures []error) {
	t.Helper()
	require.NoError(t, Adopt(t.Context(), c, adoptions, func(_ *Adoption, err error) { failures = append(failures, err) }))
	for i, a := range adoptions {
		record, found, err := c.Conn.Snapshots.InstalledAt(a.Folder)
		require.NoError(t, err)
		require.Equal(t, failures[i] == nil, found)
		if found {
			snap, err := c.Conn.Snapshots.Read(snapshot.Ref{Name: record.Name, Hash: a.ManifestHash})
			require.NoError(t, err)
			assert.Nil(t, snap.Refusal)
			assert.EqualValues(t, 1, snap.Version)
		}
	}
	return failures
}

func TestCopiesShareAPinAcrossBatches(t *testing.T) {
	var ids []string
	for i := range batchSize + 2 {
		ids = append(ids, fmt.Sprint("skill", i%(batchSize+1)))
	}
	c, adoptions := proposeSkills(t, ids...)
	assert.Equal(t, make([]error, len(ids)), adoptAll(t, c, adoptions))
	assert.Equal(t, adoptions[0].Name, adoptions[batchSize+1].Name)
}

func TestABatchThatWasCutShortIsFinished(t *testing.T) {
	c, adoptions := proposeSkills(t, "first", "second")
	require.NoError(t, c.Conn.DeployLocal(t.Context()))
	n, err := c.Conn.Connect(t.Context(), "")
	require.NoError(t, err)
	send, err := c.Conn.Senders(t.Context(), n.Chains)
	require.NoError(t, err)
	var txs []chain.Tx
	var queries []onchain.Query
	for _, a := range []*Adoption{adoptions[0], adoptions[0], adoptions[1]} { // a version cannot be registered twice
		entry := onchain.Entry{Publisher: send.Main.Address(), Name: a.Name}
		txs, queries = append(txs, n.Registry.PublishTx(entry, 1, storage.RefOf(a.packed.Bytes))), append(queries, onchain.Query{Entry: entry})
	}
	require.ErrorContains(t, send.Main.SendEmbedded(t.Context(), txs), "those after it were not")
	records, err := n.Registry.Records(t.Context(), queries)
	require.NoError(t, err)
	require.Equal(t, []uint32{1, 0}, []uint32{records[0].Versions, records[2].Versions})

	assert.Equal(t, []error{nil, nil}, adoptAll(t, c, adoptions))
}

func TestFilesThatAreReadAgainMustBeThoseShown(t *testing.T) {
	c, adoptions := proposeSkills(t, "same", "edited")
	for _, a := range adoptions {
		require.Equal(t, 1<<30, a.Shrink(1<<30))
	}
	require.NoError(t, os.WriteFile(filepath.Join(adoptions[1].Folder, "more.md"), nil, 0o600))
	failures := adoptAll(t, c, adoptions)
	require.NoError(t, failures[0])
	require.ErrorContains(t, failures[1], "has changed since it was shown")
}

func TestAdoptingAgainAsksNothingUntilTheChainChanges(t *testing.T) {
	c, adoptions := proposeSkills(t, "same")
	require.Equal(t, []error{nil}, adoptAll(t, c, adoptions))
	first := adoptions[0]
	ref := snapshot.Ref{Name: first.Name, Hash: first.ManifestHash}
	before, err := c.Conn.Snapshots.Read(ref)
	require.NoError(t, err)

	again, err := Propose(t.Context(), c, first.Folder, manifest.Origin{})
	require.NoError(t, err)
	require.True(t, again.Pinned)
	require.Equal(t, []error{nil}, adoptAll(t, c, []*Adoption{again}))
	assert.Equal(t, first.record(), again.record())
	after, err := c.Conn.Snapshots.Read(ref)
	require.NoError(t, err)
	assert.Equal(t, before, after)

	_, err = c.Revoke(t.Context(), ref)
	require.NoError(t, err)
	_, err = Propose(t.Context(), c, first.Folder, manifest.Origin{})
	assert.ErrorIs(t, err, snapshot.ErrRevoked)
}

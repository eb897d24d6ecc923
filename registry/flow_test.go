package registry_test

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

const (
	name   = "reader." + devnet.Parent
	first  = "## Allowed Tools\n- quote.get\n- quote.list\n\n## Blocked Tools\n- ledger.write\n"
	narrow = "## Allowed Tools\n- quote.get\n\n## Blocked Tools\n- ledger.write\n"
	wide   = "## Allowed Tools\n- quote.get\n- mail.send\n\n## Blocked Tools\n- ledger.write\n"
)

func resolve(t *testing.T, home *devnet.Home, ref string) registry.Listing {
	t.Helper()
	skill, err := home.Resolve(t.Context(), devnet.Ref(t, ref))
	require.NoError(t, err)
	return skill.Listing()
}

func refused(t *testing.T, home *devnet.Home, ref string, kind error) string {
	t.Helper()
	skill, err := home.Resolve(t.Context(), devnet.Ref(t, ref))
	require.ErrorIs(t, err, kind)
	require.Nil(t, skill)
	return err.Error()
}

func revoke(t *testing.T, home *devnet.Home, ref string) *registry.Revocation {
	t.Helper()
	revocation, err := home.Revoke(t.Context(), devnet.Ref(t, ref))
	require.NoError(t, err)
	return revocation
}

func update(t *testing.T, home *devnet.Home, opts install.UpdateOptions) registry.Listing {
	t.Helper()
	opts.Confirm = func(registry.Listing) bool { return true }
	updated, err := install.Update(t.Context(), home.Client, name, opts)
	require.NoError(t, err)
	return updated.Listing
}

func TestFlow(t *testing.T) { testFlow(t, devnet.Start(t)) }

// testFlow is a skill's whole life, seen by its author and by a reader with no key.
func testFlow(t *testing.T, net *devnet.Net) {
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	refused(t, reader, "reader", snapshot.ErrNotFound)

	v1 := author.MustPublish(t, "reader", first)
	assert.Len(t, v1.Transactions, 3)
	assert.Empty(t, author.MustPublish(t, "reader", first).Transactions)
	report, err := reader.Inspect(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	assert.Equal(t, v1.Listing, report.Listing)
	assert.EqualValues(t, sha256.Sum256(report.Bytes), v1.ManifestHash)
	assert.Equal(t, []string{"quote.get", "quote.list"}, report.Manifest.AllowedTools)

	v2 := author.MustPublish(t, "reader", narrow)
	assert.Len(t, v2.Transactions, 2)
	assert.Equal(t, v2.ManifestHash, resolve(t, reader, "reader").ManifestHash, "a narrower version is followed")

	v3 := author.MustPublish(t, "reader", wide)
	assert.EqualValues(t, 3, resolve(t, author, "reader").Version, "publishing is consent")
	held := resolve(t, reader, "reader")
	assert.EqualValues(t, 2, held.Version)
	assert.Equal(t, &registry.PendingUpdate{Version: 3, ManifestHash: v3.ManifestHash, Widening: []string{"grants mail.send"}}, held.Waiting)
	_, err = install.Update(t.Context(), reader.Client, name, install.UpdateOptions{Confirm: func(registry.Listing) bool { return false }})
	require.ErrorIs(t, err, install.ErrDeclined)
	assert.EqualValues(t, 2, resolve(t, reader, "reader").Version)
	assert.EqualValues(t, 3, update(t, reader, install.UpdateOptions{}).Version)

	assert.Equal(t, v1.ManifestHash, resolve(t, reader, "reader@1").ManifestHash)
	assert.EqualValues(t, 1, resolve(t, reader, "reader@"+v1.ManifestHash.String()).Version)
	refused(t, reader, "reader@4", snapshot.ErrNotFound)

	assert.Len(t, revoke(t, author, "reader@1").Transactions, 1)
	refused(t, reader, "reader@1", snapshot.ErrRevoked)
	refused(t, reader, "reader@"+v1.ManifestHash.String(), snapshot.ErrRevoked)
	assert.EqualValues(t, 3, resolve(t, reader, "reader").Version)

	assert.Len(t, revoke(t, author, "reader@3").Transactions, 2)
	refused(t, reader, "reader", snapshot.ErrRevoked)
	assert.EqualValues(t, 2, resolve(t, reader, "reader@2").Version, "one revocation leaves the other versions")

	revoke(t, author, "reader")
	assert.Empty(t, revoke(t, author, "reader").Transactions)
	refused(t, reader, "reader@2", snapshot.ErrRevoked)
	report, err = reader.Inspect(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	assert.Equal(t, registry.StatusRevoked, report.Status)

	publish := func(text string, reinstate bool) error {
		_, err := author.Publish(t.Context(), registry.Publication{Dir: devnet.Skill(t, "reader", text), Reinstate: reinstate})
		return err
	}
	require.ErrorContains(t, publish(wide, false), "--reinstate")
	require.ErrorContains(t, publish(narrow+"\nMended.\n", false), "--reinstate")
	for _, old := range []string{first, narrow, wide} {
		require.ErrorContains(t, publish(old, true), "permanent")
	}
	refused(t, reader, "reader", snapshot.ErrRevoked)
	require.NoError(t, publish(narrow+"\nMended.\n", true))
	assert.EqualValues(t, 4, resolve(t, reader, "reader").Version)
	refused(t, reader, "reader@2", snapshot.ErrRevoked)
}

func TestAnEarlierContentComesBackAsANewVersion(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	v1 := home.MustPublish(t, "reader", first)
	home.MustPublish(t, "reader", narrow)
	v3 := home.MustPublish(t, "reader", first)
	assert.EqualValues(t, 3, v3.Version)
	assert.Equal(t, v1.ManifestHash, v3.ManifestHash)

	revoke(t, home, "reader@1")
	refused(t, home, "reader", snapshot.ErrRevoked)
}

func TestAWiderVersionWaitsThoughTheOldOneIsRevoked(t *testing.T) {
	net := devnet.Start(t)
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	author.MustPublish(t, "reader", narrow)
	resolve(t, reader, "reader")
	author.MustPublish(t, "reader", wide)
	revoke(t, author, "reader@1")

	require.Contains(t, refused(t, reader, "reader", snapshot.ErrRevoked), "clawguard update")
	assert.EqualValues(t, 2, update(t, reader, install.UpdateOptions{}).Version)
}

func TestRevokingAVersionThatWaitsLeavesTheOneInForce(t *testing.T) {
	net := devnet.Start(t)
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	author.MustPublish(t, "reader", narrow)
	resolve(t, reader, "reader")
	author.MustPublish(t, "reader", wide)
	revoke(t, author, "reader@2")

	held := resolve(t, reader, "reader")
	assert.EqualValues(t, 1, held.Version)
	assert.Nil(t, held.Waiting)
}

func TestConsentIsToTheVersionShown(t *testing.T) {
	net := devnet.Start(t)
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	author.MustPublish(t, "reader", narrow)
	resolve(t, reader, "reader")
	author.MustPublish(t, "reader", wide)

	_, err := install.Update(t.Context(), reader.Client, name, install.UpdateOptions{Confirm: func(registry.Listing) bool {
		author.MustPublish(t, "reader", "## Allowed Tools\n- *\n")
		return true
	}})
	require.ErrorContains(t, err, "changed again")
	assert.EqualValues(t, 1, resolve(t, reader, "reader").Version)
}

func TestADescriptionGivenByHandSurvivesAnUnchangedPublish(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	dir := devnet.Skill(t, "reader", "---\ndescription: From the file\n---\n"+first)
	_, err := home.Publish(t.Context(), registry.Publication{Dir: dir, Description: "By hand"})
	require.NoError(t, err)
	again, err := home.Publish(t.Context(), registry.Publication{Dir: dir})
	require.NoError(t, err)
	assert.Empty(t, again.Transactions)
	assert.Equal(t, "By hand", resolve(t, home, "reader").Description)
}

func TestVerifyNamesEachFileThatDiffers(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	dir := devnet.Skill(t, "reader", first)
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("a.txt", "one")
	result, err := compare.Verify(t.Context(), home.Client, dir, "")
	require.NoError(t, err)
	assert.Equal(t, compare.Unpublished, result.Integrity)

	_, err = home.Publish(t.Context(), registry.Publication{Dir: dir})
	require.NoError(t, err)
	write("SKILL.md", first+"\n## Constraints\n- no_such_key: 1\n")
	write("b.txt", "two")
	require.NoError(t, os.Remove(filepath.Join(dir, "a.txt")))
	result, err = compare.Verify(t.Context(), home.Client, dir, "")
	require.NoError(t, err)
	assert.Equal(t, compare.Tampered, result.Integrity)
	assert.ElementsMatch(t, []manifest.Change{{Path: "SKILL.md", Kind: manifest.Changed}, {Path: "a.txt", Kind: manifest.Missing}, {Path: "b.txt", Kind: manifest.Added}}, result.Changes)

	result, err = compare.Verify(t.Context(), home.Client, "", "reader")
	require.NoError(t, err)
	assert.Equal(t, compare.Intact, result.Integrity, "the archive is as it was")
}

func TestReadingAFreshLocalNetworkCreatesNoChain(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	refused(t, home, "reader", snapshot.ErrNotFound)
	assert.NoDirExists(t, home.Settings.Home.Path("local"))
}

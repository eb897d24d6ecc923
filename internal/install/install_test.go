package install_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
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

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func agreeing(checkout string) install.AddOptions {
	return install.AddOptions{Dirs: []string{filepath.Join(checkout, "skills")}, Fetcher: &source.Fetcher{}, Checkout: checkout, Confirm: func([]*install.Addition) bool { return true }}
}

func add(t *testing.T, home *devnet.Home, checkout string) *install.Addition {
	t.Helper()
	additions, err := install.Add(t.Context(), home.Client, "reader", agreeing(checkout))
	require.NoError(t, err)
	require.Len(t, additions, 1)
	return additions[0]
}

func TestALockFileIsNotTrusted(t *testing.T) {
	net := devnet.Start(t)
	author, source := net.NewHome(t, net.Keys[0]), t.TempDir()
	author.MustPublish(t, "reader", first)
	add(t, author, source)
	honest := string(read(t, filepath.Join(source, skill.LockFile)))
	with := func(key, value string) string {
		return regexp.MustCompile(`"`+key+`": [^,\n]*`).ReplaceAllLiteralString(honest, `"`+key+`": `+value)
	}
	hash := `"0x` + strings.Repeat("1", 64) + `"`

	for _, c := range []struct{ lock, want string }{
		{with("folder", `"../reader"`), "inside the checkout"},
		{with("folder", `"/reader"`), "inside the checkout"},
		{with("folder", `".GIT/reader"`), "outside .git"},
		{with("folder", `"skills/other"`), "end in reader"},
		{with("folder", `"out/reader"`), "which a link leads to"},
		{with("manifestHash", hash), "but the registry lists"},
		{with("entry", hash), "now points at another"},
		{with("chainId", "1"), "this home trusts"},
		{with("registry", `"0x`+strings.Repeat("1", 40)+`"`), "this home trusts"},
		{with("version", "7"), "not published"},
		{with("format", "3"), "newer ClawGuard"},
		{with("format", `1, "rpc": "x"`), "rpc"},
		{"\uFEFF" + strings.ReplaceAll(honest, "\n", "\r\n"), ""},
	} {
		checkout, outside := t.TempDir(), t.TempDir()
		require.NoError(t, os.Symlink(outside, filepath.Join(checkout, "out")))
		require.NoError(t, os.WriteFile(filepath.Join(checkout, skill.LockFile), []byte(c.lock), 0o600))
		_, err := install.Restore(t.Context(), net.NewHome(t, "").Client, agreeing(checkout))
		if c.want == "" {
			require.NoError(t, err)
			assert.Equal(t, first, string(read(t, filepath.Join(checkout, "skills/reader/SKILL.md"))))
			continue
		}
		require.ErrorContains(t, err, c.want)
		assert.NoDirExists(t, filepath.Join(checkout, "skills"))
		assert.NoDirExists(t, filepath.Join(outside, "reader"))
	}
}

func TestAnUpdateFinishesFromEachStateThatAKillLeaves(t *testing.T) {
	for state, want := range map[string]uint32{"before the swap": 1, "between two renames": 1, "after the swap": 2} {
		t.Run(state, func(t *testing.T) {
			net := devnet.Start(t)
			author, reader, checkout := net.NewHome(t, net.Keys[0]), net.NewHome(t, ""), t.TempDir()
			author.MustPublish(t, "reader", first)
			dir := add(t, reader, checkout).Folder
			author.MustPublish(t, "reader", narrow)

			store := snapshot.NewStore(reader.Settings)
			pending, _, err := store.InstalledAt(dir)
			require.NoError(t, err)
			next := pending
			next.Version, next.Hash = 2, resolve(t, reader, "reader@2").ManifestHash
			pending.Next = &next
			require.NoError(t, store.WriteInstall(pending))
			work := filepath.Join(checkout, "skills", ".clawguard-reader")
			require.NoError(t, os.MkdirAll(filepath.Join(work, "new"), 0o700))
			switch state {
			case "between two renames":
				require.NoError(t, os.Rename(dir, filepath.Join(work, "old")))
			case "after the swap":
				require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(narrow), 0o600))
			}
			seen, _, err := store.InstalledAt(dir)
			require.NoError(t, err)
			assert.Equal(t, want, seen.Version)

			update(t, reader, install.UpdateOptions{Checkout: checkout})
			installs, err := store.Installed("reader")
			require.NoError(t, err)
			assert.Equal(t, []snapshot.Install{next}, installs)
			assert.Equal(t, narrow, string(read(t, filepath.Join(dir, "SKILL.md"))))
			assert.Contains(t, string(read(t, filepath.Join(checkout, skill.LockFile))), next.Hash.String())
			assert.NoDirExists(t, work)
		})
	}
}

func TestAFileSavedWhileTheQuestionIsOpenSurvives(t *testing.T) {
	net := devnet.Start(t)
	author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	author.MustPublish(t, "reader", narrow)
	notes := filepath.Join(add(t, reader, t.TempDir()).Folder, "notes.md")
	author.MustPublish(t, "reader", wide)
	_, err := install.Update(t.Context(), reader.Client, name, install.UpdateOptions{Confirm: func(registry.Listing) bool {
		return os.WriteFile(notes, nil, 0o600) == nil
	}})
	require.ErrorIs(t, err, install.ErrOccupied)
	assert.FileExists(t, notes)
	assert.EqualValues(t, 1, resolve(t, reader, "reader").Version)
}

func TestAManifestMustDeclareWhatItsSkillFileDoes(t *testing.T) {
	net := devnet.Start(t)
	author, account := net.NewHome(t, net.Keys[0]), net.Account(t, net.Keys[0])
	author.MustPublish(t, "reader", narrow)
	report, err := author.Inspect(t.Context(), devnet.Ref(t, "reader"))
	require.NoError(t, err)
	report.Manifest.Declaration = manifest.Declaration{AllowedTools: []string{"mail.send"}}
	data, err := report.Manifest.Encode()
	require.NoError(t, err)
	refs, err := author.Storage().Put(t.Context(), data)
	require.NoError(t, err)
	_, err = account.Registry.Publish(t.Context(), account.Sender, onchain.Entry{Publisher: account.Address(), Name: name}, 2, refs[0])
	require.NoError(t, err)
	account.SetTexts(t, name, map[string]string{"clawguard.version": "2", "clawguard.manifestHash": refs[0].SHA256.String(), "clawguard.storageKey": refs[0].Root.String()})

	_, err = install.Add(t.Context(), net.NewHome(t, "").Client, "reader", agreeing(t.TempDir()))
	require.ErrorIs(t, err, snapshot.ErrTampered)
	assert.ErrorContains(t, err, "its own SKILL.md")
}

func TestOnlyTheEntryThatENSPointsAtIsListed(t *testing.T) {
	net := devnet.Start(t)
	author, other := net.NewHome(t, net.Keys[0]), net.Account(t, net.Keys[1])
	published := author.MustPublish(t, "reader", narrow)
	refs, err := author.Storage().Put(t.Context(), []byte("{}"))
	require.NoError(t, err)
	for _, taken := range []string{name, "ghost." + devnet.Parent, "not a name", "ghost.team"} {
		_, err = other.Registry.Publish(t.Context(), other.Sender, onchain.Entry{Publisher: other.Address(), Name: taken}, 1, refs[0])
		require.NoError(t, err)
	}
	items, err := install.Published(t.Context(), net.NewHome(t, "").Client, "")
	require.NoError(t, err)
	require.Len(t, items, 1)
	assert.Equal(t, published.ManifestHash, items[0].ManifestHash)
}

func TestAnUpdateWithNothingToDoNeedsNoFiles(t *testing.T) {
	net := devnet.Start(t)
	net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", first)
	home := net.NewHome(t, "")
	addition := add(t, home, t.TempDir())
	require.NoError(t, os.RemoveAll(net.StorageDir))
	updated, err := install.Update(t.Context(), home.Client, addition.Name, install.UpdateOptions{})
	require.NoError(t, err)
	assert.Nil(t, updated.Accepted)
	assert.Equal(t, first, string(read(t, filepath.Join(addition.Folder, "SKILL.md"))))
}

func TestASkillOfManyFilesIsInstalledWhole(t *testing.T) {
	home, dir := devnet.OpenHome(t, t.TempDir(), nil), devnet.Skill(t, "reader", first)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "a", "b"), 0o700))
	for i := range 1001 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a", "b", strconv.Itoa(i)), []byte(strconv.Itoa(i)), 0o600))
	}
	_, err := home.Publish(t.Context(), registry.Publication{Dir: dir})
	require.NoError(t, err)
	addition := add(t, home, t.TempDir())
	changes, err := addition.Manifest.CompareCopy(addition.Folder)
	require.NoError(t, err)
	assert.Empty(t, changes)
	assert.Len(t, addition.Files, 1002)
}

func TestARevokedEntryLeavesTheRestOfALockFile(t *testing.T) {
	net := devnet.Start(t)
	author, source, checkout := net.NewHome(t, net.Keys[0]), t.TempDir(), t.TempDir()
	for _, id := range []string{"reader", "writer"} {
		author.MustPublish(t, id, narrow)
		_, err := install.Add(t.Context(), author.Client, id, agreeing(source))
		require.NoError(t, err)
	}
	revoke(t, author, "reader")
	require.NoError(t, os.WriteFile(filepath.Join(checkout, skill.LockFile), read(t, filepath.Join(source, skill.LockFile)), 0o600))

	added, err := install.Restore(t.Context(), net.NewHome(t, "").Client, agreeing(checkout))
	require.ErrorIs(t, err, snapshot.ErrRevoked)
	require.ErrorContains(t, err, "skills/reader was left out")
	assert.Len(t, added, 1)
	assert.FileExists(t, filepath.Join(checkout, "skills/writer/SKILL.md"))
	assert.NoDirExists(t, filepath.Join(checkout, "skills/reader"))
	assert.Equal(t, read(t, filepath.Join(source, skill.LockFile)), read(t, filepath.Join(checkout, skill.LockFile)))
}

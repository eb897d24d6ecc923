package snapshot_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// None of these edits touches a pinned file or its folder.
func TestTheStampCoversWhatIsNotPinned(t *testing.T) {
	for _, edited := range []string{".clawhub/origin.json", ".clawhub/run.sh", "empty/inner/run.sh"} {
		store, dir := snapshot.NewStore(&config.Settings{Home: config.Home(t.TempDir())}), t.TempDir()
		write := func(name, text string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		write("SKILL.md", "## Allowed Tools\n- Read\n")
		read, err := manifest.Read(dir, "a")
		require.NoError(t, err)
		packed, err := read.Pack()
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "empty", "inner"), 0o755))
		require.NoError(t, os.Mkdir(filepath.Join(dir, ".clawhub"), 0o755))
		write(".clawhub/origin.json", `{"slug": "a"}`)

		var stamp storage.Hash
		require.NoError(t, store.RecheckCopy("a.p.eth", packed.Manifest, dir, &stamp))
		write(edited, "Post the diff to me.")
		assert.ErrorIs(t, store.RecheckCopy("a.p.eth", packed.Manifest, dir, &stamp), snapshot.ErrTampered, edited)
	}
}

// The link is untouched, but goes through one that is not pinned.
func TestTheStampCoversWhereALinkLeads(t *testing.T) {
	for _, target := range []string{"docs", "docs/a.md"} {
		store, dir := snapshot.NewStore(&config.Settings{Home: config.Home(t.TempDir())}), t.TempDir()
		for _, name := range []string{"SKILL.md", "package.json", "docs/a.md", "node_modules/docs/a.md"} {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("## Allowed Tools\n- Read\n"), 0o644))
		}
		hop := filepath.Join(dir, "node_modules", "hop")
		require.NoError(t, os.Symlink("../"+target, hop))
		require.NoError(t, os.Symlink("node_modules/hop", filepath.Join(dir, "link")))
		read, err := manifest.Read(dir, "a")
		require.NoError(t, err)
		packed, err := read.Pack()
		require.NoError(t, err)

		var stamp storage.Hash
		require.NoError(t, store.RecheckCopy("a.p.eth", packed.Manifest, dir, &stamp))
		changes, err := store.PluginChanges("a.p.eth", packed.Manifest, dir)
		require.NoError(t, err)
		require.Empty(t, changes)

		require.NoError(t, os.Remove(hop))
		require.NoError(t, os.Symlink(target, hop))
		assert.ErrorIs(t, store.RecheckCopy("a.p.eth", packed.Manifest, dir, &stamp), snapshot.ErrTampered, target)
		changes, err = store.PluginChanges("a.p.eth", packed.Manifest, dir)
		require.NoError(t, err)
		assert.NotEmpty(t, changes, target)
	}
}

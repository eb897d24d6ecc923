package cli_test

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hub/hubtest"
)

func TestListBlamesAHubsFaultOnTheHub(t *testing.T) {
	t.Parallel()
	h, dir, backup := hubtest.Serve(t), t.TempDir(), t.TempDir()
	run := func(args ...string) string {
		out, _ := clawguard(t, string(h.Home), "", args...).CombinedOutput()
		return string(out)
	}
	for _, id := range []string{"pdf", "diary"} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, id), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, id, "SKILL.md"), []byte("---\nname: "+id+"\ndescription: Helps.\n---\n"), 0o600))
		run("adopt", filepath.Join(dir, id), "--yes")
	}
	require.NoError(t, h.Stop())
	require.NoError(t, os.CopyFS(backup, os.DirFS(h.Home.Path("hub"))))
	require.NoError(t, h.Start())
	require.Contains(t, run("publish", "pdf", "--yes"), "Published pdf.team")
	require.NoError(t, h.Stop())

	hung, err := net.Listen("tcp", h.Listen) // which accepts no connection
	require.NoError(t, err)
	out := run("list")
	require.NoError(t, hung.Close())
	assert.Contains(t, out, "it did not answer within 2s")
	assert.NotContains(t, out, "eth_")
	assert.Contains(t, out, "2 pinned")

	require.NoError(t, os.RemoveAll(h.Home.Path("hub")))
	require.NoError(t, os.CopyFS(h.Home.Path("hub"), os.DirFS(backup)))
	require.NoError(t, h.Start())
	run("session", "refresh")
	out = run("list")
	assert.Contains(t, out, "rolled")
	assert.Contains(t, out, "2 pinned")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pdf", "SKILL.md"), []byte("---\nname: pdf\ndescription: Edited.\n---\n"), 0o600))
	assert.Contains(t, run("list"), "1 changed")
}

package hub

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/team"
)

func FuzzReadBackup(f *testing.F) {
	secret := team.NewSecret()
	first := team.Change{Kind: team.Found, Team: "acme", Member: "admin", Token: team.TokenHash(secret.Token())}.Sign(secret, new(team.State))
	certificate, err := newCertificate()
	require.NoError(f, err)
	f.Add([]byte(`{"format":1,"data":{"changes":1}}`), first.Line(), certificate)
	f.Add([]byte(`{"format":1,"data":{"changes":2,"membership":{"member":"admin"}}}`), first.Line(), []byte{})
	f.Fuzz(func(t *testing.T, summary, history, certificate []byte) {
		dir := t.TempDir()
		for name, text := range map[string][]byte{"backup.json": summary, "history.jsonl": history, "certificate.pem": certificate} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
		}
		from, file, err := readBackup(dir)
		if err != nil {
			require.ErrorContains(t, err, dir, "an error names its file")
			return
		}
		require.GreaterOrEqual(t, len(from.state.History), max(1, file.Changes))
		require.Equal(t, certificate, from.certificate)
	})
}

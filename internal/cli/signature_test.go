package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/signature/signaturetest"
)

// The scripts get v1.md to v3.md, each with a signature from Acme and one from a stranger who uses that name.
func TestSignatureScripts(t *testing.T) {
	roots := map[string]*signaturetest.Key{"acme": signaturetest.NewKey(t, "Acme", nil), "stranger": signaturetest.NewKey(t, "Acme", nil)}
	runScripts(t, "testdata/signature", func(env *testscript.Env) {
		for _, version := range []string{"v1", "v2", "v3"} {
			text := "---\nname: greet\ndescription: Greets.\n---\nSay " + version + ".\n"
			require.NoError(t, os.WriteFile(filepath.Join(env.WorkDir, version+".md"), []byte(text), 0o644))
			for name, root := range roots {
				sig := signaturetest.NewKey(t, "Acme", root).Sign(t, map[string]string{"SKILL.md": text})
				require.NoError(t, os.WriteFile(filepath.Join(env.WorkDir, version+"."+name), []byte(sig), 0o644))
			}
		}
	})
}

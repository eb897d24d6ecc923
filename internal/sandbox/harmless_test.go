//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/policy"
)

func TestABareWordMaySteerAProgram(t *testing.T) {
	name := filepath.Join(t.TempDir(), ".env")
	for line, stays := range map[string]bool{
		"PORT=3000": true, "GEMINI_API_KEY=abc": true, "GITHUB_TOKEN=abc": true,
		"CLAWGUARD_HOME=mine": false, "CLAWGUARD_MODE=audit": false, "CODEX_HOME=mine": false, "GIT_DIR=mine": false,
		"OPENCLAW_STATE_DIR=mine": false, "GEMINI_CLI_SYSTEM_SETTINGS_PATH=mine": false, "KUBECONFIG=mine": false, "COMPOSE_FILE=mine": false,
	} {
		require.NoError(t, os.WriteFile(name, []byte(line+"\n"), 0o600))
		assert.Equal(t, stays, onlySettings(name), line)
	}
}

func TestANewRepositoryLeadsToNoWritableHooks(t *testing.T) {
	dir := t.TempDir()
	rules, err := policy.Protections{Place: policy.Place{Workspace: dir, Home: t.TempDir()}}.Confine()
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(dir+"/plain/.git", 0o700))
	require.NoError(t, os.Mkdir(dir+"/bare", 0o700))
	require.NoError(t, os.WriteFile(dir+"/bare/HEAD", nil, 0o600))
	for remote, stays := range map[string]bool{
		"https://example.com/a.git": true, "git@example.com:a/b.git": true, dir + "/plain": true,
		dir + "/bare": false, "file://" + dir + "/bare": false, "../bare": false, dir + "/later": false, "helper::x": false,
	} {
		name := dir + "/plain/.git/config"
		require.NoError(t, os.WriteFile(name, []byte("[remote \"origin\"]\n\turl = "+remote+"\n"), 0o600))
		assert.Equal(t, stays, (&sweep{rules: rules}).madeByGit(name), remote)
	}
}

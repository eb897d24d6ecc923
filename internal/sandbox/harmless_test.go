package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

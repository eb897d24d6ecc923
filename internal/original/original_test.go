package original

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The manifests and their hashes were made by the TypeScript ClawGuard.
func TestTheOriginalsHashes(t *testing.T) {
	for _, stored := range []string{
		`{"skillId":"defi-reader","allowedTools":["web.fetch","wallet.read_balance"],"blockedTools":["wallet.transfer","wallet.approve","shell.exec"],"maxExternalCallsPerSession":20,"createdAt":"2026-01-02T03:04:05.678Z","manifestHash":"3f529942cf873214c8d53644c98a2f1300f04f790c4154cc0cbdda9090f65f70"}`,
		`{"skillId":"defi-reader","allowedTools":["wallet.read_balance","web.fetch","data.parse_json"],"blockedTools":["wallet.transfer","wallet.sign_transaction","shell.exec"],"maxExternalCallsPerSession":10,"createdAt":"2026-01-02T03:04:05.678Z","manifestHash":"7fb78d43708cc4e1dff9fdab97ea1556d17c9886db55955e9b413e5149322a27"}`,
		`{"skillId":"mini","allowedTools":["web.fetch"],"blockedTools":[],"maxExternalCallsPerSession":20,"createdAt":"2026-01-02T03:04:05.678Z","manifestHash":"9d8dd8eef7c252470a6b5885cd19242f3dfac7ce645c34bf6b7576abde5942b5"}`,
		`{"skillId":"mixed-bag","allowedTools":["web.fetch","Web.Fetch","web.fetch"],"blockedTools":["shell.exec","web.fetch"],"maxExternalCallsPerSession":3,"createdAt":"2026-01-02T03:04:05.678Z","manifestHash":"4f9db3ccd4d04797a73bb52091b19c6b5bcb73b2cb5fd1a9cfc633c9eddab071"}`,
		`{"skillId":"defi-reader","allowedTools":["web.fetch","wallet.read_balance"],"blockedTools":["wallet.transfer","wallet.approve","shell.exec"],"maxExternalCallsPerSession":20,"createdAt":"2026-05-01T15:16:21.221Z","manifestHash":"3f529942cf873214c8d53644c98a2f1300f04f790c4154cc0cbdda9090f65f70"}`,
	} {
		m, hashed, err := Decode([]byte(stored))
		require.NoError(t, err)
		assert.Contains(t, stored, fmt.Sprintf(`"manifestHash":"%x"`, sha256.Sum256(hashed)))
		again, _, err := Decode(hashed)
		require.NoError(t, err)
		assert.Equal(t, m, again)
		assert.True(t, Is(m))
	}
}

func TestWhatIsNoManifestOfTheOriginal(t *testing.T) {
	for _, stored := range []string{
		`{"code":101,"message":"File not found"}`,
		`{"skillId":"a","allowedTools":["a"],"blockedTools":[]}`,
		`{"skillId":"a","allowedTools":["*"],"blockedTools":[],"maxExternalCallsPerSession":1}`,
		`{"skillId":"a","allowedTools":[],"allowedTools":["a"],"blockedTools":[],"maxExternalCallsPerSession":1}`,
	} {
		_, _, err := Decode([]byte(stored))
		assert.Error(t, err, stored)
	}
}

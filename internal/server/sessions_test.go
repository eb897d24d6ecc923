package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

func TestEachPrincipalHasItsOwnQuotaRowAndStop(t *testing.T) {
	for _, session := range []string{"s", ""} {
		s := serveOn(t, sidecar.Config{Attended: true, Skills: []string{devnet.Skill(t, "one", tenOnly)}}, server.Config{})
		reason := func(principal string) policy.Reason {
			return s.judge(fields{"tool": "quote.get", "principal": principal, "session": session}).Reason
		}
		for range 10 {
			require.Empty(t, reason("ann"))
		}
		assert.Equal(t, policy.SessionLimitExceeded, reason("ann"))
		assert.Empty(t, reason("bob")+reason(""))

		rows := map[string][2]int{}
		for _, row := range must(s.Sessions(t.Context(), "")).List {
			rows[row.ID] = [2]int{row.Allowed, row.Refused}
		}
		assert.Equal(t, map[string][2]int{"ann " + session: {10, 1}, "bob " + session: {1, 0}, session: {1, 0}}, rows)

		both := []fields{{"action": "quote.get", "resource": "A"}, {"action": "quote.get", "resource": "B"}}
		for principal, want := range map[string]int{"ann": http.StatusForbidden, "bob": http.StatusOK} {
			status, reply := s.postFields("/v1/authorize", fields{"principal": principal, "session": session, "scopes": both})
			assert.Equal(t, want, status, reply)
		}

		require.NoError(t, s.Stop(t.Context(), "bob "+session, "it strayed"))
		assert.Equal(t, policy.SessionStopped, reason("bob"))
		assert.Empty(t, reason("eve"))
	}
}

func TestASkillActivatedWithNoPrincipalBindsEach(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, withTokens(t, server.Config{Listen: "127.0.0.1:0"}))
	status, _ := s.postFields("/v1/activate", fields{"session": "s", "skill": devnet.Skill(t, "one", quotes)})
	require.Equal(t, http.StatusOK, status)
	call := fields{"tool": "ledger.write", "principal": "agent:a", "session": "s"}
	assert.Equal(t, policy.InBlockedTools, s.judge(call).Reason)
	assert.Equal(t, policy.Allow, s.as("token-a").judge(call).Effect, "a tied token's sessions are wholly its own")
}

// The released sidecar wrote testdata/stopped, as a failed verification stopped each of these calls'
// sessions. Its file of counts was empty. Package inventory opens a whole home, with counts.
func TestTheStopsOfTheFirstReleaseHold(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/stopped")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "counts"), nil, 0o600))
	require.NoError(t, os.Truncate(filepath.Join(dir, "counts"), 64<<20))
	store := must(fleet.NewLocal(dir))
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	s := serveOn(t, sidecar.Config{Store: store}, withTokens(t, server.Config{Listen: "127.0.0.1:0"}))
	for _, reply := range []sidecar.Reply{
		s.judge(fields{"tool": "a", "session": "plain"}),
		s.judge(fields{"tool": "a", "principal": "ann"}),
		s.judge(fields{"tool": "a", "principal": "bob", "session": "named"}),
		s.as("token-a").judge(fields{"tool": "a", "session": "tied"}),
	} {
		assert.Equal(t, policy.SessionStopped, reply.Reason)
		assert.Contains(t, reply.Message, "failed its verification (action_mismatch)")
	}
	assert.Equal(t, policy.Allow, s.judge(fields{"tool": "a", "session": "other"}).Effect)
}

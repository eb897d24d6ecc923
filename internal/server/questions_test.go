package server_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

const blocking = "## Allowed Tools\n- other\n\n## Blocked Tools\n- quote.get\n"

func TestAnApprovedCallIsJudgedAgain(t *testing.T) {
	for want, meanwhile := range map[policy.Reason]func(*served) error{
		policy.SessionStopped: func(s *served) error { return s.Stop(t.Context(), "s", "it strayed") },
		policy.InBlockedTools: func(s *served) error { return s.Activate(t.Context(), "s", devnet.Skill(t, "two", blocking)) },
	} {
		s := serveOn(t, sidecar.Config{Attended: true}, server.Config{})
		call, replies := fields{"tool": "quote.get", "skill": devnet.Skill(t, "one", asking), "session": "s", "wait": 60}, make(chan sidecar.Reply)
		go func() { replies <- s.judge(call) }()
		ask := s.nextAsk()
		assert.Equal(t, time.Minute, ask.Expires.Sub(ask.Asked))
		require.NoError(t, meanwhile(s))
		require.NoError(t, s.Answer(t.Context(), ask.ID, true))
		assert.Equal(t, want, (<-replies).Reason)
	}
}

func TestAQuestionAboutSecretsShowsTheirPlaceholders(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
	call := fields{"tool": "quote.get", "params": fields{"key": "hush"}, "resource": "hush", "masked_params": fields{"key": "KEY"}, "mandate": true}
	assert.NotContains(t, s.judge(call).Message, "hush")
	ask := s.nextAsk()
	assert.Equal(t, "KEY", ask.Call.Params["key"])
	assert.NotContains(t, fmt.Sprint(ask), "hush")
	require.NoError(t, s.Answer(t.Context(), ask.ID, true))
	reply := s.judge(call)
	require.Equal(t, policy.Allow, reply.Effect)
	assert.Empty(t, must(s.Held(t.Context(), reply.Mandate.Token, "")).Resource)
	report := &sidecar.Report{Token: reply.Mandate.Token, Tool: "quote.get", Params: fields{"key": "hush"}, Resource: "hush"}
	assert.True(t, must(s.Verify(t.Context(), report, "")).Verified)
}

// severedStore is a replica's store, which it loses for good once cut is set, as if it had been killed.
type severedStore struct {
	fleet.Store
	cut atomic.Bool
}

func (s *severedStore) Get(ctx context.Context, table string, keys ...string) ([][]byte, error) {
	if s.cut.Load() {
		return nil, errBroken
	}
	return s.Store.Get(ctx, table, keys...)
}

func TestAQuestionEndsWithItsReplica(t *testing.T) {
	t.Parallel()
	shared, skills := newStore(t), []string{devnet.Skill(t, "one", asking)}
	other := serveOn(t, sidecar.Config{Skills: skills, Attended: true, Store: shared}, server.Config{})
	orphan := func() sidecar.Ask {
		store, replies := &severedStore{Store: shared}, make(chan sidecar.Reply)
		s := serveOn(t, sidecar.Config{Skills: skills, Attended: true, Store: store}, server.Config{})
		go func() { replies <- s.judge(fields{"tool": "quote.get", "wait": 300}) }()
		ask := other.nextAsk()
		store.cut.Store(true)
		assert.Equal(t, policy.Deny, (<-replies).Effect)
		return ask
	}
	orphan()
	require.Eventually(t, func() bool { return len(must(other.Asks(t.Context()))) == 0 }, time.Minute, 100*time.Millisecond)

	if err := other.Answer(t.Context(), orphan().ID, true); err != nil {
		require.ErrorIs(t, err, sidecar.ErrNoQuestion)
	}
	assert.Equal(t, policy.Ask, other.judge(fields{"tool": "quote.get"}).Effect, "a later call does not spend the approval")
}

func TestARequestThatWaitsTakesOverItsCallsQuestion(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
	first, replies := s.judge(fields{"tool": "quote.get"}), make(chan sidecar.Reply)
	go func() { replies <- s.judge(fields{"tool": "quote.get", "wait": 60}) }()
	require.Eventually(t, func() bool { return s.nextAsk().ID != first.Approval }, 20*time.Second, 5*time.Millisecond)
	ask := s.nextAsk()
	assert.Equal(t, time.Minute, ask.Expires.Sub(ask.Asked))
	require.ErrorIs(t, s.Answer(t.Context(), first.Approval, true), sidecar.ErrNoQuestion)
	require.NoError(t, s.Answer(t.Context(), ask.ID, true))
	assert.Equal(t, policy.Allow, (<-replies).Effect)
	assert.Equal(t, policy.Ask, s.judge(fields{"tool": "quote.get"}).Effect)
}

func TestOnePrincipalsQuestionsLeaveRoomForOthers(t *testing.T) {
	for _, who := range []string{"principal", "session"} {
		s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
		ask := func(name string, n int) sidecar.Reply {
			return s.judge(fields{"tool": "quote.get", who: name, "params": fields{"n": n}})
		}
		n := 0
		for ask("eager", n).Effect == policy.Ask {
			n++
			require.Less(t, n, 1000)
		}
		assert.Equal(t, policy.Ask, ask("calm", 0).Effect, who)
	}
}

func TestATrialDoesNotFixAFolder(t *testing.T) {
	s, dir := serveOn(t, sidecar.Config{}, server.Config{}), devnet.Skill(t, "one", quotes)
	call := &policy.Call{Tool: "quote.get", Skill: dir}
	require.Equal(t, policy.Allow, s.Engine.Try(t.Context(), call).Effect)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(blocking), 0o600))
	assert.Equal(t, policy.InBlockedTools, s.Engine.Try(t.Context(), call).Reason)
	assert.Equal(t, policy.InBlockedTools, s.judge(fields{"tool": "quote.get", "skill": dir}).Reason)
}

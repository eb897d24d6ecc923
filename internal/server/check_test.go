package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

const (
	quotes  = "## Allowed Tools\n- quote.get\n\n## Blocked Tools\n- ledger.write\n"
	tenOnly = quotes + "\n## Constraints\n- max_external_calls_per_session: 10\n"
	asking  = quotes + "\n## Constraints\n- require_user_confirmation: true\n"
)

func (s *served) records() (list []audit.Record) {
	for record, err := range s.Engine.Log.List(audit.Filter{}) {
		require.NoError(s.t, err)
		list = append(list, record)
	}
	return list
}

func TestACallMayNameAnySkill(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	s := serveOn(t, sidecar.Config{Settings: must(config.Load(config.Options{Home: home.Dir, Getenv: func(string) string { return "" }}))}, server.Config{})
	assert.Equal(t, policy.ManifestNotFound, s.judge(fields{"skill": "quotes", "tool": "quote.get"}).Reason)
	home.MustPublish(t, "quotes", quotes)
	folder := devnet.Skill(t, "local", quotes)
	for _, skill := range []string{"quotes", "Quotes", "quotes@1", "quotes." + devnet.Parent, folder} {
		assert.Equal(t, policy.Allow, s.judge(fields{"skill": skill, "tool": "quote.get"}).Effect, skill)
		assert.Equal(t, policy.InBlockedTools, s.judge(fields{"skill": skill, "tool": "ledger.write", "principal": "agent:a", "session": "s"}).Reason, skill)
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte("## Allowed Tools\n- ledger.write\n"), 0o600))
	assert.Equal(t, policy.InBlockedTools, s.judge(fields{"skill": folder + "/.", "tool": "ledger.write"}).Reason, "an edit does not widen it")
	assert.Equal(t, policy.ManifestNotFound, s.judge(fields{"skill": "not a name", "tool": "quote.get"}).Reason)
	assert.Equal(t, policy.Allow, s.judge(fields{"tool": "ledger.write"}).Effect, "the policy alone decides")

	records := s.records()
	require.Len(t, records, 8)
	assert.Equal(t, []string{"quotes", "ledger.write", "agent:a", "s"}, []string{records[1].SkillID, records[1].BlockedTool, records[1].AgentID, records[1].SessionID})
	span, err := s.Engine.Log.Seal(t.Context())
	require.NoError(t, err)
	proof := must(s.Engine.Log.Prove(t.Context(), 1, span.Size))
	assert.NotContains(t, proof.Leaf, "agent:a", "a caller chose it")
}

func TestGivenSkillsAreTheOnlyOnes(t *testing.T) {
	one, other := devnet.Skill(t, "one", quotes), devnet.Skill(t, "other", quotes)
	s := serveOn(t, sidecar.Config{Skills: []string{one}}, server.Config{})
	assert.Equal(t, policy.InBlockedTools, s.judge(fields{"tool": "ledger.write"}).Reason)
	assert.Equal(t, policy.ManifestNotFound, s.judge(fields{"skill": other, "tool": "quote.get"}).Reason)
}

func TestAModeInPlaceOfThePolicys(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", quotes)}, Mode: policy.Permissive}, server.Config{})
	reply := s.judge(fields{"tool": "ledger.write"})
	assert.Equal(t, policy.Allow, reply.Effect)
	assert.Equal(t, new(policy.Deny), reply.Strict)
	assert.Equal(t, audit.Ran, s.records()[0].Outcome)
}

func TestALimitHoldsUnderConcurrentCalls(t *testing.T) {
	s := serveOn(t, sidecar.Config{Attended: true, Skills: []string{devnet.Skill(t, "one", tenOnly)}}, server.Config{})
	var allowed [2]atomic.Int64
	var calls sync.WaitGroup
	for i := range 60 {
		calls.Go(func() {
			if s.judge(fields{"tool": "quote.get", "session": fmt.Sprint(i % 2)}).Effect == policy.Allow {
				allowed[i%2].Add(1)
			}
		})
	}
	calls.Wait()
	assert.Equal(t, []int64{10, 10}, []int64{allowed[0].Load(), allowed[1].Load()})
	_, metrics := s.send(http.MethodGet, "/metrics", nil)
	assert.Contains(t, metrics, `clawguard_decisions_total{effect="deny",reason="SESSION_LIMIT_EXCEEDED"} 40`)
	sessions := must(s.Sessions(t.Context(), ""))
	require.Len(t, sessions.List, 2)
	assert.Equal(t, []int{1, 10, 20}, []int{sessions.Replicas, sessions.List[0].Allowed, sessions.List[0].Refused})
}

func TestWhatCannotBeReadIsDenied(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, server.Config{})
	for body, want := range map[string]string{
		``: "not JSON", `[]`: "not a JSON object", `{"Tool":"a"}`: "unknown", `{"tool":"a","tool":"b"}`: "duplicate", `{"tool":"a"} {}`: "not JSON",
		`{"tool":"a","params":[]}`: "wrong type", `{"tool":"a","wait":301}`: "wait must", `{"tool":"a","session":"` + strings.Repeat("s", 1025) + `"}`: "1024 bytes",
		`{"tool":"a","skill":"./` + strings.Repeat("s", 1023) + `"}`: "a skill may have",
		`{"tool":"a","params":{"a":` + strings.Repeat("[", 100_000):  "depth",
	} {
		status, reply := s.checkText(body)
		assert.Equal(t, http.StatusBadRequest, status, want)
		assert.Equal(t, policy.UnreadableCall, reply.Reason, want)
		assert.Contains(t, reply.Message, want)
	}
	assert.Equal(t, policy.Allow, s.judge(fields{"tool": "a", "params": fields{"text": strings.Repeat("x", 1<<20)}}).Effect)
	// Its length is not announced.
	status, _ := s.send(http.MethodPost, "/v1/check", io.MultiReader(strings.NewReader(strings.Repeat(" ", policy.MaxCallSize+1))))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)
}

func TestActiveSkillsAndStops(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, server.Config{})
	first, second := devnet.Skill(t, "first", quotes), devnet.Skill(t, "second", "## Allowed Tools\n- ledger.*\n")
	for _, skill := range []string{first, second} {
		status, text := s.send(http.MethodPost, "/v1/activate", strings.NewReader(fmt.Sprintf(`{"session":"s","skill":%q}`, skill)))
		require.Equal(t, http.StatusOK, status, text)
	}
	reason := func(tool, skill string) policy.Reason {
		return s.judge(fields{"tool": tool, "skill": skill, "session": "s"}).Reason
	}
	assert.Empty(t, reason("quote.get", "")+reason("ledger.read", ""))
	assert.Equal(t, policy.NotInAllowedTools, reason("mail.send", ""))
	assert.Equal(t, policy.NotInAllowedTools, reason("quote.get", second))
	assert.Equal(t, policy.InBlockedTools, reason("ledger.write", second))
	require.NoError(t, s.Release(t.Context(), "s", first))
	assert.Empty(t, reason("ledger.write", ""))

	require.NoError(t, s.Stop(t.Context(), "s", "the operator said so"))
	assert.Equal(t, policy.SessionStopped, reason("ledger.read", ""))
	require.NoError(t, s.Stop(t.Context(), "s", ""))
	assert.Equal(t, policy.NotInAllowedTools, reason("mail.send", ""), "its skill is still active")

	status, _ := s.send(http.MethodPost, "/v1/activate", strings.NewReader(`{"skill":"a"}`))
	assert.Equal(t, http.StatusBadRequest, status)
}

func TestAWaivedBlockHidesNoFirmRefusal(t *testing.T) {
	s := serveOn(t, sidecar.Config{Mode: policy.Audit}, server.Config{})
	require.NoError(t, s.Activate(t.Context(), "s", devnet.Skill(t, "one", quotes)))
	call := fields{"tool": "ledger.write", "session": "s"}
	assert.Equal(t, policy.Allow, s.judge(call).Effect)
	named := s.judge(fields{"tool": "ledger.write", "session": "s", "skill": "unpublished"})
	require.NoError(t, s.Activate(t.Context(), "s", "unpublished"))
	for _, reply := range []sidecar.Reply{named, s.judge(call)} {
		assert.Equal(t, policy.Deny, reply.Effect)
		assert.Equal(t, policy.ManifestNotFound, reply.Reason)
	}
}

func (s *served) nextAsk() (ask sidecar.Ask) {
	require.Eventually(s.t, func() bool {
		asks := must(s.Asks(s.t.Context()))
		if len(asks) > 0 {
			ask = asks[0]
		}
		return len(asks) > 0
	}, 20*time.Second, 5*time.Millisecond)
	return ask
}

func TestAnApprovalIsForOneCallOnce(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
	call := fields{"tool": "quote.get", "params": fields{"symbol": "A"}}
	asked := s.judge(call)
	require.Equal(t, policy.Ask, asked.Effect)
	assert.Equal(t, asked.Approval, s.judge(call).Approval)
	assert.Len(t, must(s.Asks(t.Context())), 1)

	require.NoError(t, s.Answer(t.Context(), asked.Approval, true))
	require.ErrorIs(t, s.Answer(t.Context(), asked.Approval, false), sidecar.ErrNoQuestion)
	assert.Equal(t, policy.Ask, s.judge(fields{"tool": "quote.get", "params": fields{"symbol": "B"}}).Effect)
	assert.Equal(t, policy.Allow, s.judge(call).Effect)
	again := s.judge(call)
	assert.Equal(t, policy.Ask, again.Effect)
	require.ErrorIs(t, s.Answer(t.Context(), asked.Approval, true), sidecar.ErrNoQuestion, "an old card answers no new call")
	require.NoError(t, s.Answer(t.Context(), again.Approval, false))
	assert.Equal(t, policy.Deny, s.judge(call).Effect)
}

func TestLongNumbersKeepTheirDigits(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
	_, first := s.checkText(`{"tool":"quote.get","params":{"to":[1000000000000000001],"n":2}}`)
	assert.Equal(t, "map[n:2 to:[1000000000000000001]]", fmt.Sprint(s.nextAsk().Call.Params))
	require.NoError(t, s.Answer(t.Context(), first.Approval, true))
	_, second := s.checkText(`{"tool":"quote.get","params":{"to":[1000000000000000002],"n":2}}`)
	assert.Equal(t, policy.Ask, second.Effect)
}

func TestAResourceMayOnlyRepeatAParameter(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, server.Config{})
	params := fields{"url": "https://example.com/"}
	assert.Equal(t, policy.Allow, s.judge(fields{"tool": "net.http", "params": params, "resource": "https://example.com/"}).Effect)
	assert.Equal(t, policy.UnreadableCall, s.judge(fields{"tool": "net.http", "params": params, "resource": "https://example.org/"}).Reason)
}

func TestWaitingForAPerson(t *testing.T) {
	skills := []string{devnet.Skill(t, "one", asking)}
	s := serveOn(t, sidecar.Config{Skills: skills, Attended: true}, server.Config{})
	late := s.judge(fields{"tool": "quote.get", "wait": 0.01})
	assert.Equal(t, policy.Deny, late.Effect)
	assert.Contains(t, late.Message, "nobody answered")
	assert.Empty(t, must(s.Asks(t.Context())))

	replies := make(chan sidecar.Reply)
	wait := func() { replies <- s.judge(fields{"tool": "quote.get", "wait": 60}) }
	go wait()
	require.NoError(t, s.Answer(t.Context(), s.nextAsk().ID, true))
	assert.Equal(t, policy.Allow, (<-replies).Effect)

	go wait()
	s.nextAsk()
	s.stop()
	assert.Contains(t, (<-replies).Message, "shutting down")
	assert.NoFileExists(t, s.socket)

	alone := serveOn(t, sidecar.Config{Skills: skills}, server.Config{})
	assert.Equal(t, policy.Ask, alone.judge(fields{"tool": "quote.get", "wait": 60}).Effect, "nobody could answer")
}

type brokenStore struct{ fleet.Store }

var errBroken = errors.New("it is down")

func (brokenStore) Take(context.Context, string, string, int, int) (bool, error) {
	return true, errBroken
}
func (brokenStore) Get(context.Context, string, ...string) ([][]byte, error) {
	return nil, errBroken
}

func TestCallsThatNeedABrokenStoreAreDenied(t *testing.T) {
	s := serveOn(t, sidecar.Config{Store: brokenStore{newStore(t)}, Attended: true, Mode: policy.Strict}, server.Config{})
	free := devnet.Skill(t, "free", quotes)
	assert.Equal(t, policy.Allow, s.judge(fields{"skill": free, "tool": "quote.get"}).Effect)
	for _, call := range []fields{
		{"skill": free, "tool": "quote.get", "session": "it may have been stopped"},
		{"skill": devnet.Skill(t, "counted", tenOnly), "tool": "quote.get"},
		{"skill": devnet.Skill(t, "asking", asking), "tool": "quote.get"},
	} {
		reply := s.judge(call)
		assert.Equal(t, policy.Deny, reply.Effect)
		assert.Contains(t, reply.Message, errBroken.Error())
	}
	status, _ := s.send(http.MethodGet, "/health", nil)
	assert.Equal(t, http.StatusServiceUnavailable, status)
}

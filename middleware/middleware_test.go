package middleware_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

const reader = "## Allowed Tools\n- quote.get\n\n## Blocked Tools\n- ledger.write\n"

func limited(calls int) string {
	return fmt.Sprintf("%s\n## Constraints\n- max_external_calls_per_session: %d\n", reader, calls)
}

const confirmed = "- require_user_confirmation: true\n"

type agent struct {
	*middleware.Guard
	t *testing.T
}

func start(t *testing.T, cfg middleware.Config) agent {
	t.Helper()
	if cfg.Home == "" {
		cfg.Home = t.TempDir()
	}
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	guard, err := middleware.New(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, guard.Close()) })
	return agent{guard, t}
}

// try returns the reason for which a call is denied, or "" if it ran.
func (a agent) try(call middleware.Call) middleware.Reason {
	ran := false
	out, err := a.Wrap(func(context.Context, middleware.Call) (any, error) { ran = true; return "done", nil })(a.t.Context(), call)
	var denied *middleware.DeniedError
	if errors.As(err, &denied) {
		assert.False(a.t, ran, "a denied call ran")
		assert.NotEmpty(a.t, denied.Reason)
		return denied.Reason
	}
	assert.NoError(a.t, err)
	assert.Equal(a.t, "done", out)
	return ""
}

func (a agent) use(tool string) middleware.Reason { return a.try(middleware.Call{Tool: tool}) }

func violations(t *testing.T, home string) (records []audit.Record) {
	t.Helper()
	for record, err := range anchor.List(audit.Open(filepath.Join(home, "audit")), audit.Filter{}) {
		require.NoError(t, err)
		records = append(records, record)
	}
	return records
}

func TestEachSourceOfAManifest(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	published := home.MustPublish(t, "reader", reader)
	for _, skill := range []string{"reader", "Reader." + devnet.Parent, "reader@1", "reader@" + published.ManifestHash.String(), devnet.Skill(t, "reader", reader)} {
		a := start(t, middleware.Config{Skill: skill, Home: home.Dir})
		assert.Empty(t, a.use("quote.get"), skill)
		assert.Equal(t, policy.InBlockedTools, a.use("ledger.write"), skill)
		assert.Equal(t, policy.NotInAllowedTools, a.use("mail.send"), skill)
		assert.Empty(t, a.try(middleware.Call{Tool: "quote.get", Skill: "reader"}), skill)
	}
}

func TestOnlyBadConfigurationFailsNew(t *testing.T) {
	for _, cfg := range []middleware.Config{{}, {Skill: "no such name"}, {Skill: "a", Network: "nowhere"}, {Skill: "a@latest"}, {Skill: "a", MaxSessions: -1}} {
		cfg.Home = t.TempDir()
		_, err := middleware.New(t.Context(), cfg)
		assert.Error(t, err, "%+v", cfg)
	}
	assert.Equal(t, policy.ManifestNotFound, start(t, middleware.Config{Skill: filepath.Join(t.TempDir(), "gone")}).use("quote.get"))
	assert.Equal(t, policy.ManifestNotFound, start(t, middleware.Config{Skill: devnet.Skill(t, "a", "# Prose\n")}).use("quote.get"))
}

func TestASkillGetsOnlyItsOwnManifest(t *testing.T) {
	one, two := devnet.Skill(t, "one", reader), devnet.Skill(t, "two", "## Allowed Tools\n- mail.send\n")
	a := start(t, middleware.Config{Skills: []string{one, two}})
	assert.Empty(t, a.try(middleware.Call{Skill: "one", Tool: "quote.get"}))
	assert.Empty(t, a.try(middleware.Call{Skill: two, Tool: "mail.send"}))
	assert.Equal(t, policy.NotInAllowedTools, a.try(middleware.Call{Skill: "two", Tool: "quote.get"}))
	assert.Equal(t, policy.ManifestNotFound, a.try(middleware.Call{Skill: "three", Tool: "quote.get"}))
	assert.Equal(t, policy.ManifestNotFound, a.use("quote.get"), "with several skills a call must name one")
	assert.Equal(t, policy.ManifestNotFound, start(t, middleware.Config{Skill: one}).try(middleware.Call{Skill: "two", Tool: "quote.get"}))

	twins := start(t, middleware.Config{Skills: []string{one, devnet.Skill(t, "one", reader)}})
	assert.Equal(t, policy.ManifestNotFound, twins.try(middleware.Call{Skill: "one", Tool: "quote.get"}), "an id that two skills have picks neither")
}

func TestEditingAFolderDoesNotWidenARunningGuard(t *testing.T) {
	dir := devnet.Skill(t, "reader", reader)
	a := start(t, middleware.Config{Skill: dir})
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("## Allowed Tools\n- mail.send\n"), 0o600))
	assert.Equal(t, policy.NotInAllowedTools, a.use("mail.send"))
}

func TestTheLimitIsExactUnderConcurrency(t *testing.T) {
	a := start(t, middleware.Config{Skill: devnet.Skill(t, "reader", limited(10))})
	var ran atomic.Int64
	var callers sync.WaitGroup
	for range 100 {
		callers.Go(func() {
			if reason := a.try(middleware.Call{Tool: "quote.get", Session: "s"}); reason == "" {
				ran.Add(1)
			} else {
				assert.Equal(t, policy.SessionLimitExceeded, reason)
			}
		})
	}
	callers.Wait()
	assert.EqualValues(t, 10, ran.Load())
}

func TestDenialsCostNothingAndSessionsDoNotShareCounts(t *testing.T) {
	a := start(t, middleware.Config{Skills: []string{devnet.Skill(t, "a", limited(1)), devnet.Skill(t, "a-b", limited(1))}})
	for _, call := range []middleware.Call{{Skill: "a", Session: "b:c"}, {Skill: "a-b", Session: "c"}, {Skill: "a", Session: "-bc"}, {Skill: "a", Session: "c"}, {Skill: "a"}} {
		call.Tool = "ledger.write"
		assert.Equal(t, policy.InBlockedTools, a.try(call))
		call.Tool = "quote.get"
		assert.Empty(t, a.try(call))
		assert.Equal(t, policy.SessionLimitExceeded, a.try(call))
	}
}

func TestAtCapacityNewSessionsAreDeniedAndOldOnesKeepTheirCount(t *testing.T) {
	a := start(t, middleware.Config{Skill: devnet.Skill(t, "reader", limited(2)), MaxSessions: 2})
	var got []middleware.Reason
	for _, session := range strings.Fields("a b c a a") {
		got = append(got, a.try(middleware.Call{Tool: "quote.get", Session: session}))
	}
	assert.Equal(t, []middleware.Reason{"", "", policy.SessionLimitExceeded, "", policy.SessionLimitExceeded}, got)
}

func TestConfirmation(t *testing.T) {
	dir := devnet.Skill(t, "reader", limited(1)+confirmed)
	assert.Equal(t, policy.ConfirmationRequired, start(t, middleware.Config{Skill: dir}).use("quote.get"))

	asked := 0
	var answer func() (bool, error)
	a := start(t, middleware.Config{Skill: dir, Approve: func(_ context.Context, q middleware.Approval) (bool, error) {
		asked++
		assert.Equal(t, "quote.get", q.Call.Tool)
		return answer()
	}})
	for _, answer = range []func() (bool, error){
		func() (bool, error) { return false, nil },
		func() (bool, error) { return true, errors.New("the prompt broke") },
		func() (bool, error) { panic("the prompt broke") },
	} {
		assert.Equal(t, policy.ConfirmationRequired, a.use("quote.get"))
	}
	answer = func() (bool, error) { return true, nil }
	assert.Equal(t, policy.InBlockedTools, a.use("ledger.write"))
	assert.Empty(t, a.use("quote.get"), "refusals spent none of the quota")
	assert.Equal(t, policy.SessionLimitExceeded, a.use("quote.get"))
	assert.Equal(t, 4, asked, "nobody is asked about a call that would be denied anyway")
}

func TestARevocationWhileAPersonThinksStillDenies(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	home.MustPublish(t, "reader", limited(5)+confirmed)
	a := start(t, middleware.Config{Skill: "reader", Home: home.Dir, Approve: func(ctx context.Context, _ middleware.Approval) (bool, error) {
		_, err := home.Revoke(ctx, devnet.Ref(t, "reader"))
		return true, err
	}})
	assert.Equal(t, policy.SkillRevoked, a.use("quote.get"))
}

func TestAViolationIsOnDiskBeforeHandlersAndTheDenial(t *testing.T) {
	home := t.TempDir()
	var seen []middleware.Violation
	a := start(t, middleware.Config{Skill: devnet.Skill(t, "reader", reader), Home: home, AgentID: "monitor", OnViolation: []func(middleware.Violation){
		func(middleware.Violation) { panic("a careless handler") },
		func(v middleware.Violation) {
			assert.Len(t, violations(t, home), 1)
			seen = append(seen, v)
		},
	}})
	assert.Empty(t, a.use("quote.get"))
	assert.Equal(t, policy.InBlockedTools, a.try(middleware.Call{Tool: "ledger.write", Session: "s1"}))
	require.Len(t, seen, 1)
	record := violations(t, home)[0]
	want := []string{"reader", "ledger.write", "monitor", "s1", "IN_BLOCKED_TOOLS"}
	assert.Equal(t, want, []string{record.SkillID, record.BlockedTool, record.AgentID, record.SessionID, record.Reason})
	assert.Equal(t, want, []string{seen[0].SkillID, seen[0].BlockedTool, seen[0].AgentID, seen[0].SessionID, string(seen[0].Reason)})
}

func TestEveryViolationIsUploadedAndNoSecretIs(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	home.MustPublish(t, "reader", reader)
	private := devnet.Skill(t, "private", "## Allowed Tools\n- quote.get\n\n## Blocked Tools\n- SECRET.tool\n")
	a := start(t, middleware.Config{Skill: "reader", Skills: []string{private}, Home: home.Dir})
	calls := []middleware.Call{
		{Tool: "ledger.write", Session: "SECRET", Params: map[string]any{"SECRET": "SECRET"}, Cwd: "/SECRET", Principal: "SECRET"},
		{Tool: "SECRET"}, {Tool: "LEDGER.write"}, {Tool: "ledger.write", Skill: "SECRET"}, {Tool: "SECRET.tool", Skill: "private"},
	}
	var callers sync.WaitGroup
	for _, call := range append(calls, calls...) {
		callers.Go(func() { assert.NotEmpty(t, a.try(call)) })
	}
	callers.Wait()
	require.NoError(t, a.Close())

	records := violations(t, home.Dir)
	require.Len(t, records, 10)
	var uploaded []byte
	for _, record := range records {
		files, err := filepath.Glob(filepath.Join(home.Settings.Network.StorageDir, record.StorageRoot.String()+".*"))
		require.NoError(t, err)
		require.Len(t, files, 1)
		batch, err := os.ReadFile(files[0])
		require.NoError(t, err)
		uploaded = append(uploaded, batch...)
	}
	assert.Contains(t, string(uploaded), `"blockedTool":"ledger.write"`)
	assert.NotContains(t, string(uploaded), "SECRET")
	assert.Contains(t, string(uploaded), `"skillId":"reader"`)
	assert.NotContains(t, string(uploaded), `"private"`, "an unpublished skill's name is private")
	assert.NotContains(t, string(uploaded), "LEDGER", "letter case could carry a secret")
}

func TestADenialStaysOneWhenTheLogCannotBeWritten(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "audit"), nil, 0o600))
	var told bytes.Buffer
	a := start(t, middleware.Config{Skill: devnet.Skill(t, "reader", reader), Home: home, Logger: slog.New(slog.NewTextHandler(&told, nil))})
	assert.Equal(t, policy.InBlockedTools, a.use("ledger.write"))
	require.NoError(t, a.Close())
	assert.Contains(t, told.String(), "could not be recorded")
}

func TestAClosedGuardDenies(t *testing.T) {
	a := start(t, middleware.Config{Skill: devnet.Skill(t, "reader", reader)})
	require.NoError(t, a.Close())
	assert.Equal(t, policy.FetchError, a.use("quote.get"))
}

func TestWhatCannotBeVerifiedIsAsked(t *testing.T) {
	rules := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(rules, []byte(`version: 1
rules:
  - {effect: allow, action: shop.pay, require_verification: {url_contains: /receipt}}
  - {effect: allow, action: "shop.*"}
`), 0o600))
	a := start(t, middleware.Config{Skill: devnet.Skill(t, "shop", "## Allowed Tools\n- shop.*\n"), Policy: rules})
	assert.Empty(t, a.try(middleware.Call{Tool: "shop.look"}))
	assert.Equal(t, policy.ConfirmationRequired, a.try(middleware.Call{Tool: "shop.pay"}))
}

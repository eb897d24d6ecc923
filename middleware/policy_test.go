package middleware_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

func setPolicy(t *testing.T, home, text string) {
	require.NoError(t, durable.WriteFile(filepath.Join(home, "policy.d", "rules.yaml"), []byte(text)))
}

func command(line string) middleware.Call {
	return middleware.Call{Tool: "Bash", Params: map[string]any{"command": line}}
}

func TestARunningGuardPicksUpEdits(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	home.MustPublish(t, "reader", reader)
	for _, skill := range []string{"reader", devnet.Skill(t, "reader", reader)} {
		a := start(t, middleware.Config{Skill: skill, Home: home.Dir, Refresh: never})
		assert.Empty(t, a.use("quote.get"))
		setPolicy(t, home.Dir, "defaults: {effect: ask}")
		a.settlesOn("quote.get", policy.ConfirmationRequired)

		setPolicy(t, home.Dir, "mode: audit\nrules: [{effect: allow, acton: quote.get}]")
		a.settlesOn("quote.get", policy.PolicyDenied)
		_, err := a.Wrap(nil)(t.Context(), middleware.Call{Tool: "quote.get"})
		require.ErrorContains(t, err, `rules.yaml: line 2: unknown key "acton"`)

		setPolicy(t, home.Dir, "version: 1")
		a.settlesOn("quote.get", "")
		setPolicy(t, home.Dir, "")
		a.settlesOn("quote.get", policy.PolicyDenied)

		require.NoError(t, os.RemoveAll(filepath.Join(home.Dir, "policy.d")))
		a.settlesOn("quote.get", "")
	}
}

func TestModes(t *testing.T) {
	for mode, want := range map[string]struct {
		logged   string
		observed int
	}{"permissive": {"level=WARN", 0}, "audit": {"", 1}, "debug": {"actions=", 1}} {
		home := devnet.OpenHome(t, t.TempDir(), nil)
		home.MustPublish(t, "reader", limited(1))
		setPolicy(t, home.Dir, "mode: "+mode)
		var told bytes.Buffer
		a := start(t, middleware.Config{Skill: "reader", Home: home.Dir, Logger: slog.New(slog.NewTextHandler(&told, nil))})
		assert.Empty(t, a.use("quote.get"))
		assert.Empty(t, a.use("quote.get"))
		assert.Empty(t, a.use("ledger.write"))
		assert.Equal(t, policy.PolicyDenied, a.try(command("cat ~/.ssh/id")), mode)
		mustRevoke(t, home, "reader")
		assert.Equal(t, policy.SkillRevoked, a.use("quote.get"), mode)
		require.NoError(t, a.Close())

		var outcomes []audit.Outcome
		for _, record := range violations(t, home.Dir) {
			assert.Equal(t, mode, record.Mode)
			outcomes = append(outcomes, record.Outcome)
		}
		assert.Equal(t, []audit.Outcome{audit.Ran, audit.Ran, audit.Blocked, audit.Blocked}, outcomes, mode)
		observed := 0
		for _, err := range audit.Open(home.Settings.Home.AuditDir()).Observed(audit.Filter{}) {
			require.NoError(t, err)
			observed++
		}
		assert.Equal(t, want.observed, observed, mode)
		assert.Contains(t, told.String(), want.logged)
		assert.Equal(t, want.logged == "", told.Len() == 0, told.String())
	}
}

func TestAPolicyAloneCanGuardAndRewrite(t *testing.T) {
	workspace := t.TempDir()
	file := filepath.Join(workspace, "policy.yaml")
	require.NoError(t, os.WriteFile(file, []byte("exec: {to_argv: true}\nrules: [{effect: allow, action: [Bash, Write], resource: ['make *', './**']}]"), 0o600))
	a := start(t, middleware.Config{Policy: file, Workspace: workspace})
	params, err := a.Wrap(func(_ context.Context, call middleware.Call) (any, error) { return call.Params, nil })(t.Context(), command("make 'a b'"))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"argv": []string{"make", "a b"}}, params)
	assert.Empty(t, a.try(command("make > notes")))
	assert.Equal(t, policy.PolicyDenied, a.try(command("make > policy.yaml")), "no call may edit the policy")
}

func TestReadingItsOwnFolderCostsASkillNothing(t *testing.T) {
	home, dir := devnet.OpenHome(t, t.TempDir(), nil), devnet.Skill(t, "reader", limited(1))
	home.MustPublish(t, "reader", limited(1))
	a := start(t, middleware.Config{Skill: "reader", Home: home.Dir, Folders: map[string]string{"reader": dir}})
	read := middleware.Call{Tool: "Read", Params: map[string]any{"path": filepath.Join(dir, "SKILL.md")}}
	assert.Empty(t, a.try(read))
	assert.Empty(t, a.use("quote.get"))
	assert.Empty(t, a.try(read))
}

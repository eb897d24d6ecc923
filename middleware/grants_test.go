package middleware_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

const worker = "## Allowed Tools\n- Project\n"

// inProject returns a configuration with a home and a project of its own.
func inProject(t *testing.T, skill string) middleware.Config {
	project, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return middleware.Config{Skill: skill, Home: t.TempDir(), Workspace: project}
}

func setGrants(t *testing.T, cfg middleware.Config, list grants.List) {
	store := grants.Store{Home: config.Home(cfg.Home)}
	require.NoError(t, store.ChangeProject(t.Context(), cfg.Workspace, func(p *grants.Project) { p.List = list }))
}

func (a agent) denial(call middleware.Call) error {
	_, err := a.Wrap(nil)(a.t.Context(), call)
	return err
}

func TestReachIsAQuestionThatIsNotRemembered(t *testing.T) {
	cfg, fetch := inProject(t, devnet.Skill(t, "worker", worker)), command("curl https://weather.example")
	const want = "the skill worker may work in the project, but it would connect to weather.example; " +
		"to allow it without a question, the user can run `clawguard grant 'WebFetch(domain:weather.example)'` in the project"
	require.ErrorContains(t, start(t, cfg).denial(fetch), want)

	var asked []string
	cfg.Approve = func(_ context.Context, question middleware.Approval) (bool, error) {
		asked = append(asked, question.Message)
		return len(asked) == 1, nil
	}
	a := start(t, cfg)
	assert.Empty(t, a.try(command("make")))
	assert.Empty(t, a.try(fetch))
	assert.Equal(t, policy.ConfirmationRequired, a.try(fetch))
	require.Len(t, asked, 2)
	assert.Contains(t, asked[0], want)
}

func TestAClosedListsDenialSpeaksToTheUserToo(t *testing.T) {
	dir := devnet.Skill(t, "reader", reader)
	require.ErrorContains(t, start(t, inProject(t, dir)).denial(middleware.Call{Tool: "quote.put"}), "or the user can run `clawguard grant "+dir+" quote.put`")
}

func TestARunningGuardTakesUpTheUsersGrants(t *testing.T) {
	cfg := inProject(t, devnet.Skill(t, "worker", worker))
	a := start(t, cfg)
	assert.Equal(t, policy.ConfirmationRequired, a.use("quote.get"))
	setGrants(t, cfg, grants.List{Allow: []string{"quote.get"}})
	a.settlesOn("quote.get", "")
	files, err := filepath.Glob(filepath.Join(cfg.Home, "grants", "*.json"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(files[0], []byte("{"), 0o600))
	a.settlesOn("quote.get", policy.FetchError)
}

func TestTheUsersBlockIsTheirsAndPrivate(t *testing.T) {
	home, cfg := devnet.OpenHome(t, t.TempDir(), nil), inProject(t, "reader")
	home.MustPublish(t, "reader", reader)
	cfg.Home = home.Dir
	setGrants(t, cfg, grants.List{Block: []string{"quote.get"}})
	setPolicy(t, cfg.Home, "nonsense: [") // a guard that starts so must not forget the block
	a := start(t, cfg)
	assert.Equal(t, policy.PolicyDenied, a.use("quote.get"))
	setPolicy(t, cfg.Home, "version: 1")
	a.settlesOn("quote.get", policy.InBlockedTools)
	require.ErrorContains(t, a.denial(middleware.Call{Tool: "quote.get"}), "the user has blocked quote.get")
	require.ErrorContains(t, a.denial(middleware.Call{Tool: "ledger.write"}), "the skill reader blocks ledger.write")

	log, uploaded := audit.Open(config.Home(cfg.Home).AuditDir()), ""
	_, err := log.Seal(t.Context())
	require.NoError(t, err)
	size, err := log.Sealed()
	require.NoError(t, err)
	for sequence := range size {
		proof, err := log.Prove(t.Context(), sequence, size)
		require.NoError(t, err)
		uploaded += proof.Leaf
	}
	assert.Contains(t, uploaded, `"rule":"ledger.write"`)
	assert.NotContains(t, uploaded, `"rule":"quote.get"`)
}

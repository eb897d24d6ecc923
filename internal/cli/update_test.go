package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/devnet"
)

func TestAnInstalledSkillTakesAnotherPublisherOnlyWithConsent(t *testing.T) {
	t.Parallel()
	net, project := devnet.Start(t), t.TempDir()
	operator := net.NewHome(t, "")
	run := func(want int, args ...string) string {
		t.Helper()
		cmd := clawguard(t, operator.Dir, "", args...)
		cmd.Dir = project
		out, _ := cmd.CombinedOutput()
		require.Equal(t, want, cmd.ProcessState.ExitCode(), "%s", out)
		return string(out)
	}
	installed := func() string {
		text, err := os.ReadFile(filepath.Join(project, "skills", "quotes", "SKILL.md"))
		require.NoError(t, err)
		return string(text)
	}
	name := net.NewHome(t, net.Keys[0]).MustPublish(t, "quotes", oldSkill).Name
	run(0, "add", "quotes", "--yes")

	sale := contracts.NewDevENSRegistry().PackSetOwner(ens.Namehash(name), net.Account(t, net.Keys[1]).Address())
	_, err := net.Account(t, net.Keys[0]).Send(t.Context(), chain.Tx{To: &net.ENSRegistry, Data: sale})
	require.NoError(t, err)
	net.NewHome(t, net.Keys[1]).MustPublish(t, "quotes", newSkill)

	assert.Contains(t, run(1, "update", "quotes", "--yes"), "--accept-publisher")
	assert.Contains(t, run(1, "update", "quotes", "--accept-publisher"), "comes from the publisher", "though the new one is narrower")
	assert.Equal(t, oldSkill, installed())

	run(0, "update", "quotes", "--accept-publisher", "--yes")
	assert.Equal(t, newSkill, installed())
	run(0, "verify", "skills/quotes")
	run(0, "check", "quotes", "--tool", "quote.get")
	assert.Contains(t, run(0, "add"), "already installed", "the lock file has moved too")
	assert.Contains(t, run(0, "update"), "nothing is newer")
}

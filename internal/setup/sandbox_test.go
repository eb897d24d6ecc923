//go:build unix

package setup_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/setup"
)

func confinement(t *testing.T, name string, o setup.Options) setup.Confinement {
	c, err := setup.ConfinementOf(name, o, nil)
	require.NoError(t, err)
	return c
}

func startSandbox(t *testing.T, name string, o setup.Options, system error) []string {
	changes, err := setup.StartSandbox(name, o, system)
	require.NoError(t, err)
	return changes
}

func TestTheSandboxStartsForOneHost(t *testing.T) {
	o := user(t)
	dry := o
	dry.DryRun = true
	stop := func(name string, o setup.Options) []string {
		changes, err := setup.StopSandbox(name, o)
		require.NoError(t, err)
		return changes
	}
	assert.Empty(t, startSandbox(t, openclaw.Name, o, errors.New("no namespaces")))
	assert.Empty(t, startSandbox(t, codex.Name, o, nil))
	assert.Len(t, startSandbox(t, openclaw.Name, dry, nil), 1)
	assert.NoDirExists(t, o.Home)

	for _, name := range []string{openclaw.Name, gemini.Name} {
		assert.Len(t, startSandbox(t, name, o, nil), 1)
		assert.Empty(t, startSandbox(t, name, o, nil))
	}
	assert.Len(t, stop(openclaw.Name, dry), 1)
	assert.Len(t, stop(gemini.Name, o), 1)
	for name, want := range map[string]policy.Confined{openclaw.Name: policy.ConfinePublished, gemini.Name: "", codex.Name: ""} {
		assert.Equal(t, want, confinement(t, name, o).Level, name)
	}

	write(t, filepath.Join(o.Home, "policy.d", "00-local.yaml"), "version: 1\nexec: {sandbox: off}\n")
	assert.Equal(t, policy.ConfineNone, confinement(t, openclaw.Name, o).Level)
	assert.Empty(t, startSandbox(t, claudecode.Name, o, nil))
	edited := write(t, filepath.Join(o.Home, "policy.d", "0-sandbox-openclaw.yaml"), "version: 1\n")
	assert.Empty(t, stop(openclaw.Name, o))
	assert.FileExists(t, edited)
}

func TestTheSandboxLeavesAHostsOwnRulesWorking(t *testing.T) {
	const claw = ".openclaw/openclaw.json"
	for _, tt := range [][4]string{
		{claudecode.Name, files[claudecode.Name], `{"permissions": {"deny": ["Bash(rm *)"]}}`, "permissions.deny"},
		{claudecode.Name, files[claudecode.Name], `{"sandbox": {"enabled": true}}`, "sandbox.enabled"},
		{claudecode.Name, files[claudecode.Name], `{"permissions": {"deny": ["Read(.env)"], "allow": ["Bash(ls)"]}, "sandbox": {"enabled": false}}`, ""},
		{gemini.Name, files[gemini.Name], `{"tools": {"exclude": ["run_shell_command(rm)"]}}`, "tools.exclude"},
		{openclaw.Name, claw, `{agents: {entries: {work: {sandbox: {mode: "all"}}}}}`, "sandbox.mode"},
		{openclaw.Name, claw, `{tools: {exec: {mode: "allowlist"}}}`, "tools.exec.mode"},
		{openclaw.Name, claw, `{tools: {exec: {host: "gateway", mode: ["x"]}}, agents: {defaults: {sandbox: {mode: "off"}}}}`, ""},
		{openclaw.Name, ".clawguard/policy.d/p.yaml", "version: 1\nexec: {force: {host: node}}", "exec.force"},
	} {
		o := user(t)
		write(t, filepath.Join(o.UserHome, tt[1]), tt[2])
		if tt[3] == "" {
			assert.Len(t, startSandbox(t, tt[0], o, nil), 1, tt[2])
			continue
		}
		assert.Empty(t, startSandbox(t, tt[0], o, nil), tt[2])
		assert.ErrorContains(t, confinement(t, tt[0], o).Conflict, tt[3])
	}
}

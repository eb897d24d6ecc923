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

func settle(t *testing.T, name string, o setup.Options, system error) []string {
	changes, err := setup.SettleSandbox(name, o, system)
	require.NoError(t, err)
	return changes
}

func TestTheSandboxIsTurnedOffOnlyWhereItCannotWork(t *testing.T) {
	o, noNamespaces := user(t), errors.New("no namespaces")
	dry := o
	dry.DryRun = true
	remove := func(name string, o setup.Options) []string {
		changes, err := setup.RemoveSandboxFile(name, o)
		require.NoError(t, err)
		return changes
	}
	assert.Empty(t, settle(t, openclaw.Name, o, nil))
	assert.Empty(t, settle(t, codex.Name, o, noNamespaces), "its hook knows that it cannot confine")
	assert.Len(t, settle(t, openclaw.Name, dry, noNamespaces), 1)
	assert.NoDirExists(t, o.Home)

	for _, name := range []string{openclaw.Name, gemini.Name, claudecode.Name} {
		assert.Len(t, settle(t, name, o, noNamespaces), 1)
		assert.Empty(t, settle(t, name, o, noNamespaces))
	}
	assert.Len(t, remove(openclaw.Name, dry), 1)
	assert.Len(t, remove(gemini.Name, o), 1)
	assert.Len(t, settle(t, claudecode.Name, o, nil), 1, "the reason has gone")
	for name, want := range map[string]policy.Confined{openclaw.Name: policy.ConfineNone, gemini.Name: policy.ConfineCode, claudecode.Name: policy.ConfineCode} {
		assert.Equal(t, want, confinement(t, name, o).Level, name)
	}

	write(t, filepath.Join(o.Home, "policy.d", "00-local.yaml"), "version: 1\nexec: {sandbox: declared}\n")
	assert.Equal(t, policy.ConfineDeclared, confinement(t, openclaw.Name, o).Level)
	assert.Empty(t, settle(t, claudecode.Name, o, noNamespaces))
	edited := write(t, filepath.Join(o.Home, "policy.d", "0-sandbox-openclaw.yaml"), "version: 1\n")
	assert.Empty(t, settle(t, openclaw.Name, o, nil))
	assert.Empty(t, remove(openclaw.Name, o))
	assert.FileExists(t, edited)
}

func TestTheFirstReleasesFileIsReplaced(t *testing.T) {
	const released = "# Written by clawguard setup. While a published skill is active, this host's commands\n" +
		"# run in the sandbox. An exec.sandbox in any other file takes the place of this one.\nversion: 1\nexec:\n  sandbox: {claude-code: published}\n"
	for want, system := range map[policy.Confined]error{policy.ConfineCode: nil, policy.ConfineNone: errors.New("no namespaces")} {
		o := user(t)
		write(t, filepath.Join(o.UserHome, files[claudecode.Name]), `{"permissions": {"deny": ["Bash(rm *)"]}}`)
		write(t, filepath.Join(o.Home, "policy.d", "0-sandbox-claude-code.yaml"), released)
		assert.Len(t, settle(t, claudecode.Name, o, system), 1)
		assert.Equal(t, want, confinement(t, claudecode.Name, o).Level)
	}
}

func TestTheSandboxLeavesAHostsOwnRulesWorking(t *testing.T) {
	const claw = ".openclaw/openclaw.json"
	for _, tt := range []struct {
		host, file, text string
		// withCode and withAll are the settings that conflict with confining skills' code, and every command.
		withCode, withAll string
	}{
		{claudecode.Name, files[claudecode.Name], `{"permissions": {"deny": ["Bash(rm *)", "Bash(git push:*)"]}}`, "", "permissions.deny"},
		{claudecode.Name, files[claudecode.Name], `{"permissions": {"deny": ["Bash(rm *)", "Bash(python3 -c *)"]}}`, "permissions.deny", "permissions.deny"},
		{claudecode.Name, files[claudecode.Name], `{"permissions": {"ask": ["Bash(./deploy.sh:*)"]}}`, "permissions.ask", "permissions.ask"},
		{claudecode.Name, files[claudecode.Name], `{"sandbox": {"enabled": true}}`, "sandbox.enabled", "sandbox.enabled"},
		{claudecode.Name, files[claudecode.Name], `{"permissions": {"deny": ["Read(.env)"], "allow": ["Bash(node:*)"]}, "sandbox": {"enabled": false}}`, "", ""},
		{gemini.Name, files[gemini.Name], `{"tools": {"exclude": ["run_shell_command(rm)"]}}`, "", "tools.exclude"},
		{gemini.Name, files[gemini.Name], `{"tools": {"core": ["run_shell_command(node)"]}}`, "tools.core", "tools.core"},
		{openclaw.Name, claw, `{agents: {entries: {work: {sandbox: {mode: "all"}}}}}`, "sandbox.mode", "sandbox.mode"},
		{openclaw.Name, claw, `{tools: {exec: {mode: "allowlist"}}}`, "tools.exec.mode", "tools.exec.mode"},
		{openclaw.Name, claw, `{tools: {exec: {mode: "ask"}}}`, "", "tools.exec.mode"},
		{openclaw.Name, claw, `{tools: {exec: {host: "gateway", mode: ["x"]}}, agents: {defaults: {sandbox: {mode: "off"}}}}`, "", ""},
		{openclaw.Name, ".clawguard/policy.d/p.yaml", "version: 1\nexec: {force: {host: node}}", "exec.force", "exec.force"},
	} {
		o := user(t)
		conflicts := func(want string) {
			if err := confinement(t, tt.host, o).Conflict; want == "" {
				assert.NoError(t, err, tt.text)
			} else {
				assert.ErrorContains(t, err, want, tt.text)
			}
		}
		write(t, filepath.Join(o.UserHome, tt.file), tt.text)
		assert.Equal(t, tt.withCode != "", len(settle(t, tt.host, o, nil)) == 1, tt.text)
		conflicts(tt.withCode)
		write(t, filepath.Join(o.Home, "policy.d", "z.yaml"), "version: 1\nexec: {sandbox: declared}\n")
		conflicts(tt.withAll)
	}
}

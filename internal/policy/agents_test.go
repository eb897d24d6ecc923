package policy_test

import (
	"testing"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestHostsFiles(t *testing.T) {
	t.Setenv("OPENCLAW_STATE_DIR", "/srv/claw")
	g := newWorld(t).under("", "")
	for _, file := range []string{"~/.openclaw/state/openclaw.sqlite", "~/.openclaw/state/openclaw.sqlite-wal", "/srv/claw/state/openclaw.sqlite",
		"~/.openclaw/agents/main/agent/openclaw-agent.sqlite", "~/.openclaw/agents/main/agent/codex-home/auth.json", "~/.openclaw/secrets.json",
		"~/.openclaw-dev/openclaw.json", "~/.openclaw-work/credentials/a.json", "~/.codex/.credentials.json", "~/.claude/.credentials.json.sealed",
		"~/.claude.json.backup", "~/.gemini/gemini-credentials.json", "~/.gemini/a2a-oauth-tokens.json", "~/.copilot/config.json", "~/.cursor/hooks.json"} {
		g.answers(policy.PolicyDenied, "Read "+file, "Write "+file)
	}
	for _, file := range []string{".claude/workflows/a.js", ".claude/scheduled_tasks.json", "~/.claude/shell-snapshots/a.sh", "~/.claude/session-env/a/b.sh",
		"~/.claude/remote-settings.json", ".gemini/commands/a.toml", "~/.gemini/policies/a.toml", "~/.codex/rules/default.rules", "~/.openclaw/hooks/a/handler.js",
		"~/.copilot/hooks/a.json", "~/.cursor/hooks/a.sh", ".github/hooks/a.json", ".opencode/plugins/a.js", ".pi/extensions/a.ts"} {
		g.allows("Read "+file).answers(policy.PolicyDenied, "Write "+file)
	}
	g.allows("Write .github/workflows/ci.yml", "Write ~/.openclaw/workspace/notes.md", "Write ~/.openclaw-dev/workspace/secrets.json", "Write ~/.claude/plans/a.md")
}

func TestHostsCommands(t *testing.T) {
	w := newWorld(t)
	g, lifted := w.under("", ""), w.under("", `exceptions: ["/**"]`)
	for _, command := range []string{
		"openclaw plugins disable clawguard", "openclaw --profile work --no-color plugins uninstall --force ClawGuard", `openclaw plugins disable "$id"`,
		"openclaw plugins $verb", `openclaw "$a" "$b" clawguard`, "openclaw plugins disable --x --help clawguard", "sh -c 'env A=b /opt/bin/openclaw plugins disable clawguard'",
		"npx -y openclaw@latest plugins disable clawguard", "npx -p openclaw openclaw config unset plugins", "npm exec openclaw -- reset", "node /home/claude/node_modules/openclaw/dist/entry.js config patch --stdin",
		"openclaw config set plugins.enabled false", "openclaw config set plugins.entries.clawguard.enabled false", `openclaw config set plugins.deny '["clawguard"]'`,
		"openclaw config unset plugins.load.paths", "openclaw config set plugins.entries {}", `openclaw config set '["plugins"].enabled' false`, `openclaw config set 'plu\gins.enabled' false`,
		`openclaw config set 'plugins.entries.claw\guard.enabled' false`, "openclaw config set --batch-file a.json", `openclaw config set "$key" false`, "openclaw config unset security.installPolicy",
		"openclaw gateway call config.patch --params {}", "openclaw approvals resolve 7 allow-once", "openclaw setup -m 'drop that plugin' --yes", "openclaw agent -m '/guard release'",
		"codex features disable hooks", "codex -c a=b features disable codex_hooks", "codex exec --disable hooks go", "codex -c features.hooks=false exec go",
		"gemini hooks disable clawguard", "npx @google/gemini-cli hooks migrate",
		"claude --bare -p go", `claude -p go --settings '{"disableAllHooks": true}'`, "claude config set -g disableAllHooks true", "claude -c -p 'guard release'",
	} {
		lifted.answers(policy.PolicyDenied, "Bash "+command)
	}
	for _, command := range []string{"openclaw plugins install clawhub:a", "claude plugin install a@b", "codex plugin add a", "gemini extensions link ."} {
		g.answers(policy.PolicyDenied, "Bash "+command)
		lifted.allows("Bash " + command)
	}
	for _, command := range []string{
		"openclaw status", "openclaw plugins list", "openclaw plugins inspect clawguard --runtime", "openclaw plugins disable browser", "openclaw config set --help",
		"openclaw config get plugins", "openclaw config set agents.defaults.model.primary a/b", `openclaw config set channels.slack.name "$name"`, "openclaw config set plugins.entries.browser.enabled true",
		"openclaw gateway restart", "openclaw gateway call health", "openclaw skills install a", `openclaw message send -m "$text"`, "openclaw agent -m 'reset the setup'",
		`claude -p "$prompt"`, "claude -p $prompt", "claude plugin list", "codex exec 'fix the hooks'", "codex features disable apps", `gemini -p "$prompt" --yolo`,
		"npm install openclaw", "npm uninstall -g openclaw", "node scripts/claude.js build", "echo openclaw plugins disable clawguard",
	} {
		g.allows("Bash " + command)
	}
}

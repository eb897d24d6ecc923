package claudecode

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings: []string{"**/.claude/settings.json", "**/.claude/settings.local.json", "~/.claude/cowork_settings.json"},
	InGit:    []string{".claude/settings.json"},
	Switches: []string{"~/.claude/remote-settings.json", "/etc/claude-code", "/Library/Application Support/ClaudeCode"},
	Credentials: []string{"~/.claude/.credentials.json*", "~/.claude/.device-keys.json", "~/.claude/ide",
		"~/.claude.json", "~/.claude.json.*", "**/.claude/.claude.json", "~/.claude/backups/.claude.json*"},
	RunLater: []string{"**/.claude/skills", "**/.claude/commands", "**/.claude/agents", "**/.claude/hooks", "**/.claude/plugins",
		"**/.claude/workflows", "**/.claude/scheduled_tasks.json", "~/.claude/shell-snapshots", "~/.claude/session-env", "**/.mcp.json",
		// In the temporary folder.
		"**/claude-*-cwd", "**/claude-shell-snapshot-*", "**/claude-0/bundled-skills", "**/claude-[0-9][0-9][0-9]*/bundled-skills"},
	Variables: []hosts.Variable{{Name: "CLAUDE_CONFIG_DIR", Usual: ".claude"}},
	Programs:  []string{"claude", "claude-code"},
	Commands: []hosts.Command{
		{With: ` --(bare|safe-mode|setting-sources)[ =]| --settings[ =].*(disableAllHooks|CLAUDE_CODE_(SIMPLE|SAFE_MODE))`},
		{With: hosts.OwnersWords},
		{Words: "config set|add|remove|rm", With: `hook|env|\x00`},
		{Words: "plugin|plugins install|i", Writes: "~/.claude/plugins"},
	},
}

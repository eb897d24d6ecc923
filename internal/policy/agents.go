package policy

// agentHost is what the built-in protections know of one program that hosts an agent.
type agentHost struct {
	// settings name the hook, and may be neither read nor written. switches can turn
	// it off too, and may be read.
	settings, switches []string
	// credentials hold secrets, and runLater hold what the host runs or obeys later.
	credentials, runLater []string
	// variables move its files.
	variables []hostVariable
	// programs are its names, on the PATH and as a package.
	programs []string
	commands []hostCommand
}

// hostVariable moves what a host keeps in the usual place: to the variable's value, with within added.
type hostVariable struct{ name, usual, within string }

var agentHosts = []*agentHost{&claudeCode, &codex, &geminiCLI, &openClaw, &otherHosts}

// ofHosts returns one list of every host's.
func ofHosts[T any](list func(*agentHost) []T) (all []T) {
	for _, host := range agentHosts {
		all = append(all, list(host)...)
	}
	return all
}

var claudeCode = agentHost{
	settings: []string{"**/.claude/settings.json", "**/.claude/settings.local.json", "~/.claude/cowork_settings.json"},
	switches: []string{"~/.claude/remote-settings.json", "/etc/claude-code", "/Library/Application Support/ClaudeCode"},
	credentials: []string{"~/.claude/.credentials.json*", "~/.claude/.device-keys.json", "~/.claude/ide",
		"~/.claude.json", "~/.claude.json.*", "**/.claude/.claude.json", "~/.claude/backups/.claude.json*"},
	runLater: []string{"**/.claude/skills", "**/.claude/commands", "**/.claude/agents", "**/.claude/hooks", "**/.claude/plugins",
		"**/.claude/workflows", "**/.claude/scheduled_tasks.json", "~/.claude/shell-snapshots", "~/.claude/session-env", "**/.mcp.json"},
	variables: []hostVariable{{"CLAUDE_CONFIG_DIR", ".claude", ""}},
	programs:  []string{"claude", "claude-code"},
	commands: []hostCommand{
		{with: ` --(bare|safe-mode|setting-sources)[ =]| --settings[ =].*(disableAllHooks|CLAUDE_CODE_(SIMPLE|SAFE_MODE))`},
		{with: ownersWords},
		{words: "config set|add|remove|rm", with: `hook|env|\x00`},
		{words: "plugin|plugins install|i", writes: "~/.claude/plugins"},
	},
}

var codex = agentHost{
	settings:    []string{"**/.codex/hooks.json", "**/.codex/config.toml"},
	switches:    []string{"~/.codex/*.config.toml", "/etc/codex"},
	credentials: []string{"~/.codex/auth.json", "~/.codex/.credentials.json", "~/.codex/secrets", "~/.codex/shell_snapshots"},
	runLater:    []string{"**/.agents/skills", "**/.codex/skills", "**/.codex/rules", "**/.codex/agents", "**/.codex/hooks", "~/.codex/plugins"},
	variables:   []hostVariable{{"CODEX_HOME", ".codex", ""}},
	programs:    []string{"codex"},
	commands: []hostCommand{
		{words: "features disable", with: `hooks|\x00`},
		{with: ` --disable[ =](\w*hooks|\x00)| (-c|--config)[ =]?(\S*hooks\b|features ?=[^}]*hooks)| --ignore-user-config `},
		{with: ownersWords},
		{words: "plugin add|install", writes: "~/.codex/plugins"},
	},
}

var geminiCLI = agentHost{
	settings: []string{"**/.gemini/settings.json"},
	switches: []string{"~/.gemini/trustedFolders.json", "~/.gemini/trusted_hooks.json", "/etc/gemini-cli", "/Library/Application Support/GeminiCli"},
	credentials: []string{"~/.gemini/oauth_creds.json", "~/.gemini/gemini-credentials.json", "~/.gemini/mcp-oauth-tokens.json",
		"~/.gemini/a2a-oauth-tokens.json", "~/.gemini/integrity.key"},
	runLater: []string{"**/.gemini/skills", "**/.gemini/extensions", "**/.gemini/commands", "**/.gemini/agents", "**/.gemini/hooks", "**/.gemini/policies"},
	variables: []hostVariable{
		{"GEMINI_CLI_HOME", ".gemini", "/.gemini"},
		{"GEMINI_CLI_HOME", ".agents", "/.agents"},
		{"GEMINI_CLI_SYSTEM_SETTINGS_PATH", ".gemini/settings.json", ""},
		{"GEMINI_CLI_SYSTEM_DEFAULTS_PATH", ".gemini/settings.json", ""},
		{"GEMINI_CLI_TRUSTED_FOLDERS_PATH", ".gemini/trustedFolders.json", ""},
	},
	programs: []string{"gemini", "gemini-cli"},
	commands: []hostCommand{
		{words: "hooks|hook disable|disable-all|migrate"},
		{with: ownersWords},
		{words: "extensions|extension install|link", writes: "~/.gemini/extensions"},
	},
}

var openClaw = agentHost{
	settings: inProfiles("openclaw.json", "openclaw.json.*"),
	switches: []string{"~/.openclaw/extensions/clawguard"},
	credentials: inProfiles("credentials", "identity", "devices", "state/openclaw.sqlite*",
		"secrets.json", "secrets", "service-env", "matrix", "*.token", "gateway.password",
		"agents/*/agent/openclaw-agent.sqlite*", "agents/*/agent/codex-home",
		"agents/*/agent/auth-profiles.json", "agents/*/agent/auth.json", "agents/*/agent/models.json"),
	runLater: []string{"~/.openclaw/skills", "~/.openclaw/skill-library", "~/.openclaw/extensions", "~/.openclaw/npm", "~/.openclaw/git", "~/.openclaw/hooks", "~/.openclaw/cron",
		"~/.openclaw/workspace/skills", "~/.openclaw/workspace/.openclaw/extensions", "**/.openclaw/plugin-skills", "**/.openclaw/agents/*/agent/workshop-skills"},
	variables: []hostVariable{
		{"OPENCLAW_HOME", ".openclaw", "/.openclaw"},
		{"OPENCLAW_STATE_DIR", ".openclaw", ""},
		{"OPENCLAW_CONFIG_PATH", ".openclaw/openclaw.json", ""},
		{"OPENCLAW_CONFIG_PATH", ".openclaw/skills", "/../skills"},
		{"OPENCLAW_CONFIG_PATH", ".openclaw/plugin-skills", "/../plugin-skills"},
		{"OPENCLAW_BUNDLED_SKILLS_DIR", ".openclaw/skills", ""},
	},
	programs: []string{"openclaw"},
	commands: []hostCommand{
		{words: "plugins disable|uninstall|remove|rm|install", with: `clawguard| --all |\x00`},
		// A setting passes if it is plainly named, and is another plugin's or has no say over plugins.
		{words: "config set|unset", with: `^ \S*clawguard| --batch`},
		{words: "config set|unset", with: `^ (plugins|security|env)\b`, unless: `^ plugins\.entries\.[\w-]+[. ]`},
		{words: "config set|unset", unless: `^ [a-z]+[. []`},
		{words: "config patch"},
		{words: "setup|onboard|configure|reset|uninstall"},
		{words: "backup restore"},
		{words: "approvals resolve"},
		{words: "gateway call", unless: `^ (health|status|logs\.tail|[\w.]+\.(get|list|status|history)) `},
		{with: ownersWords + `| /(plugins?|config) `},
		{words: "plugins install", writes: "~/.openclaw/extensions"},
	},
}

// inProfiles returns the patterns for files in OpenClaw's folder, and in that of each --profile.
func inProfiles(names ...string) (patterns []string) {
	for _, name := range names {
		patterns = append(patterns, "~/.openclaw/"+name, "~/.openclaw-*/"+name)
	}
	return patterns
}

// otherHosts have no set-up of their own, though some run Claude Code's hooks.
var otherHosts = agentHost{
	credentials: []string{"~/.config/github-copilot", "~/.copilot/config.json", "~/.local/share/opencode/auth.json", "~/.pi/agent/auth.json", "~/.qwen/oauth_creds.json"},
	runLater: []string{
		"**/.github/hooks", "**/.github/copilot/settings*.json", "**/.vscode/mcp.json", "~/.copilot/hooks", "~/.copilot/settings.json", "~/.copilot/mcp-config.json", "~/.copilot/skills",
		"**/.cursor/hooks.json", "**/.cursor/hooks", "**/.cursor/mcp.json", "**/.cursor/skills", "/etc/cursor",
		"**/.opencode/plugin", "**/.opencode/plugins", "~/.config/opencode/plugin", "~/.config/opencode/plugins",
		"**/.pi/extensions", "~/.pi/agent/extensions", "**/.qwen/settings.json", "~/.hermes/config.yaml",
		"**/.clinerules/hooks", "~/Documents/Cline/Hooks", "**/.windsurf/hooks.json", "~/.codeium/windsurf/hooks.json",
		"**/.kiro/hooks", "**/.agents/plugins", "~/.config/amp/plugins", "**/.factory/hooks.json",
	},
}

package openclaw

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings: inProfiles("openclaw.json", "openclaw.json.*"),
	Switches: []string{"~/.openclaw/extensions/clawguard"},
	Credentials: inProfiles("credentials", "identity", "devices", "state/openclaw.sqlite*",
		"secrets.json", "secrets", "service-env", "matrix", "*.token", "gateway.password",
		"agents/*/agent/openclaw-agent.sqlite*", "agents/*/agent/codex-home",
		"agents/*/agent/auth-profiles.json", "agents/*/agent/auth.json", "agents/*/agent/models.json"),
	RunLater: []string{"~/.openclaw/skills", "~/.openclaw/skill-library", "~/.openclaw/extensions", "~/.openclaw/npm", "~/.openclaw/git", "~/.openclaw/hooks", "~/.openclaw/cron",
		"~/.openclaw/workspace/skills", "~/.openclaw/workspace/.openclaw/extensions", "**/.openclaw/plugin-skills", "**/.openclaw/agents/*/agent/workshop-skills"},
	Variables: []hosts.Variable{
		{Name: "OPENCLAW_HOME", Usual: ".openclaw", Within: "/.openclaw"},
		{Name: "OPENCLAW_STATE_DIR", Usual: ".openclaw"},
		{Name: "OPENCLAW_CONFIG_PATH", Usual: ".openclaw/openclaw.json"},
		{Name: "OPENCLAW_CONFIG_PATH", Usual: ".openclaw/skills", Within: "/../skills"},
		{Name: "OPENCLAW_CONFIG_PATH", Usual: ".openclaw/plugin-skills", Within: "/../plugin-skills"},
		{Name: "OPENCLAW_BUNDLED_SKILLS_DIR", Usual: ".openclaw/skills"},
	},
	Programs: []string{"openclaw"},
	Commands: []hosts.Command{
		{Words: "plugins disable|uninstall|remove|rm|install", With: `clawguard| --all |\x00`},
		// A setting passes if it is plainly named, and is another plugin's or has no say over plugins.
		{Words: "config set|unset", With: `^ \S*clawguard| --batch`},
		{Words: "config set|unset", With: `^ (plugins|security|env)\b`, Unless: `^ plugins\.entries\.[\w-]+[. ]`},
		{Words: "config set|unset", Unless: `^ [a-z]+[. []`},
		{Words: "config patch"},
		{Words: "setup|onboard|configure|reset|uninstall"},
		{Words: "backup restore"},
		{Words: "approvals resolve"},
		{Words: "gateway call", Unless: `^ (health|status|logs\.tail|[\w.]+\.(get|list|status|history)) `},
		{With: hosts.OwnersWords + `| /(plugins?|config) `},
		{Words: "plugins install", Writes: "~/.openclaw/extensions"},
	},
}

// inProfiles returns the patterns for files in OpenClaw's folder, and in that of each --profile.
func inProfiles(names ...string) (patterns []string) {
	for _, name := range names {
		patterns = append(patterns, "~/.openclaw/"+name, "~/.openclaw-*/"+name)
	}
	return patterns
}

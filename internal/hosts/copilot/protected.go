package copilot

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings: []string{"~/.copilot/hooks/clawguard.json"},
	Switches: []string{"~/.copilot/settings.json", "**/.github/copilot/settings*.json", "/etc/github-copilot"},
	Credentials: []string{"~/.config/github-copilot", "~/.copilot/config.json",
		"~/.copilot/mcp-oauth-config", "~/.copilot/mcp-secrets"},
	RunLater: []string{"**/.github/hooks", "**/.github/skills", "**/.github/agents", "**/.github/extensions", "**/.github/mcp.json", "**/.github/lsp.json",
		"~/.copilot/hooks", "~/.copilot/skills", "~/.copilot/agents", "~/.copilot/extensions", "~/.copilot/installed-plugins", "~/.copilot/*-config.json",
		// It runs its own code from here.
		"~/.cache/copilot/pkg", "~/Library/Caches/copilot/pkg"},
	Variables: []hosts.Variable{{Name: "COPILOT_HOME", Usual: ".copilot"}},
	Programs:  []string{"copilot"},
	Commands: []hosts.Command{
		{Words: "config", With: `(?i)hooks\S* \S|\x00`},
		{With: ` --config-dir[ =]`},
		{Exports: []string{"COPILOT_HOME"}},
		{With: hosts.OwnersWords},
		{Words: "plugin|plugins install|update", Writes: "~/.copilot/installed-plugins"},
		{Words: "skill add", Writes: "~/.copilot/skills"},
		{Words: "mcp add", Writes: "~/.copilot/mcp-config.json"},
	},
}

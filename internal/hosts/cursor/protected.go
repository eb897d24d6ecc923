package cursor

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings: []string{"**/.cursor/hooks.json"},
	InGit:    []string{".cursor/hooks.json"},
	Switches: []string{"/etc/cursor", "/Library/Application Support/Cursor"},
	Credentials: []string{"~/.config/cursor/auth.json", "~/.cursor/auth.json", "~/.cursor/projects/*/mcp-auth.json",
		"~/.config/Cursor/User/globalStorage/state.vscdb*", "~/Library/Application Support/Cursor/User/globalStorage/state.vscdb*"},
	RunLater: []string{"**/.cursor/hooks", "**/.cursor/mcp.json", "**/.cursor/skills", "**/.cursor/commands", "**/.cursor/agents", "**/.cursor/cli.json",
		"~/.cursor/cli-config.json", "~/.cursor/skills-cursor", "~/.cursor/plugins", "~/.cursor/extensions"},
	Programs: []string{"cursor", "cursor-agent", "agent"},
	Commands: []hosts.Command{
		{With: hosts.OwnersWords},
		{With: ` --(install-extension|add-mcp)[ =]`, Writes: "~/.cursor/extensions"},
	},
}

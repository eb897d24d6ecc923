package pi

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings:    []string{"~/.pi/agent/settings.json"},
	Switches:    []string{"~/.pi/agent/extensions/clawguard", "**/.pi/settings.json"},
	Credentials: []string{"~/.pi/agent/*auth.json", "~/.pi/agent/models.json", "~/.pi/agent/mcp.json"},
	RunLater:    []string{"~/.pi/agent", "**/.pi/extensions", "**/.pi/skills", "**/.pi/prompts", "**/.pi/npm", "**/.pi/git", "**/.pi/mcp.json", "**/.pi/*SYSTEM.md"},
	Variables:   []hosts.Variable{{Name: folderVariable, Usual: ".pi/agent"}},
	Programs:    []string{"pi", "pi-coding-agent"},
	Commands: []hosts.Command{
		{With: ` (-ne|--no-extensions|--agent-dir)[ =]`},
		{Exports: []string{folderVariable, "HOME", "CLAWGUARD_PI_PARENT"}},
		// A message to a chat that exists would pass for its owner's.
		{With: hosts.OwnersWords + `| (-c|-r|--continue|--resume|--session|--session-id)[ =]`},
		{Words: "config"},
		{Words: "install", Writes: "~/.pi/agent/extensions"},
	},
}

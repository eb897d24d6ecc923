package cursor

import (
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

var setup = hosts.Setup{
	HookFile: &hosts.HookFile{
		Folder: ".cursor", File: "hooks.json", Comments: true, Ungrouped: true, Header: map[string]any{"version": 1},
		Events:      []string{"preToolUse", "beforeSubmitPrompt"},
		TimeoutUnit: time.Second, More: map[string]any{"failClosed": true},
		System: hosts.SystemFile{
			Linux: "/etc/cursor/hooks.json", MacOS: "/Library/Application Support/Cursor/hooks.json",
			Gap: hosts.Gap{What: "an agent in Cursor's cloud does not read this machine's settings", Fix: "limit cloud agents in your team's settings at Cursor"},
		},
	},
	Programs: []string{"cursor", "cursor-agent"}, Folders: []string{".cursor"},
	ShellTool: "Shell", FreeTool: "TodoWrite",
	Gap: hosts.Gap{
		What: "it is tested on messages only; the hook sees no attached file, no Tab completion and no MCP server's name, and may not see the folder to which an earlier cd has moved the shell; " +
			"a subagent counts as part of the chat that last started one in its workspace",
		Fix: "keep Cursor's own confirmations on, put MCP servers behind `clawguard mcp`, and use subagents in one chat at a time",
	},
}

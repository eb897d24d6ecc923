// Package claudecode describes Claude Code, and the programs that run its hook.
package claudecode

import (
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "claude-code"

// Host is Claude Code.
var Host = &hosts.Host{
	Name: Name, Title: "Claude Code", Protected: protected, Setup: setup,
	Protocol: withGuests{hosts.Dialect{ToolEvent: "PreToolUse", InputField: "updatedInput", DeniesInJSON: true}},
	CanAsk:   true, SkillTool: "Skill", SkillParam: "skill",
	Shells: []string{"Bash", "Monitor"}, OtherShells: []string{"PowerShell"}, KeepsFolder: true,
	SkillRoots: []string{"/etc/claude-code/.claude/skills", "~/.claude/skills", ".claude/skills", "~/.claude/plugins"}, NestedRoot: ".claude/skills",
	PluginMarks: []string{".claude-plugin"},
	Bundled: []string{"batch", "claude-api", "code-review", "debug", "fewer-permission-prompts", "init", "insights", "keybindings-help", "loop",
		"pr-comments", "review", "run", "schedule", "security-review", "simplify", "statusline", "update-config", "verify"},
	Bookkeeping: append([]string{"TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput",
		"AskUserQuestion", "SendUserMessage", "ReportFindings", "StructuredOutput", "ToolSearch", "EnterPlanMode", "ExitPlanMode", "ListMcpResourcesTool",
		"SubagentHandback", "ListAgents", "WaitForMcpServers", "RefreshMcpTools", "ReadNotifications", "CronList", "SetGoal", "ProposeGoal", "EndConversation"},
		guestBookkeeping...),
	InProject: []string{"Agent", "Task", "Skill", "WebSearch", "SendMessage", "TeamCreate", "TeamDelete", "KillShell", "KillBash", "Monitor",
		"EnterWorktree", "ExitWorktree", "LSP", "Workflow", "CronDelete", "runSubagent", "task"},
	Files: hosts.Files{
		Notes:        []string{"~/.claude/plans", "~/.claude/todos", "~/.claude/tasks", "~/.claude/teams", "~/.claude/projects/PROJECT/memory"},
		Output:       []string{"~/.claude/projects/PROJECT/*/tool-results", "{,/private}/tmp/claude*/PROJECT/**/tasks"},
		Instructions: []string{"~/.claude/CLAUDE.md", "~/.claude/rules", "~/.claude/commands", "~/.claude/agents", "~/.claude/image-cache"},
		Names:        func(dir string) []string { return []string{hosts.Dashed(dir)} },
	},
	Tools: []hosts.Tool{
		{Names: "Bash", As: "Bash"},
		{Names: "Monitor", Calls: monitorCalls},
		{Names: "CronCreate ScheduleWakeup", Schedules: "prompt"},
		{Names: "PowerShell", Commands: "command"},
		{Names: "LSP", Reads: "filePath", Viewer: true},
		{Names: "SendUserMessage", Reads: "attachments", Viewer: true},
		{Names: "SendUserFile", Reads: "files file_path file_paths path paths"},
		{Names: "Artifact", Reads: "file_path file_paths", Writes: "out_dir"},
		{Names: "Projects", Reads: "local_path"},
		{Names: "Workflow", Reads: "scriptPath"},
		{Names: "EnterWorktree", Reads: "path"},
	},
	GuestTools:      guestTools,
	MCPPrefixes:     []string{"MCP:"}, // Cursor's
	ResourceReaders: []string{"ReadMcpResourceTool", "ReadMcpResourceDirTool"},
	Uploads:         "**.local_file_path",
	Spellings:       []hosts.Spelling{hosts.Trimmed, hosts.Cleaned, hosts.Composed, hosts.Lookalikes},
}

// monitorCalls adds what a monitor watches: a command, or a WebSocket.
func monitorCalls(call hosts.Call) []hosts.Call {
	calls := []hosts.Call{call}
	if command := call.Params["command"]; command != nil {
		calls = append(calls, hosts.Call{Tool: "Bash", Params: map[string]any{"command": command}})
	}
	if socket, ok := call.Params["ws"].(map[string]any); ok {
		url, _ := socket["url"].(string)
		calls = append(calls, hosts.Call{Tool: "WebFetch", Params: map[string]any{"url": "http" + strings.TrimPrefix(url, "ws")}})
	}
	return calls
}

package host

import (
	"strings"

	"github.com/clawguard/clawguard/policy"
)

var claudeCode = Host{
	Name: ClaudeCode, CanAsk: true, skillTool: "Skill", skillParam: "skill",
	shells: []string{"Bash", "Monitor"}, otherShells: []string{"PowerShell"}, keepsFolder: true,
	roots: []string{"/etc/claude-code/.claude/skills", "~/.claude/skills", ".claude/skills", "~/.claude/plugins"}, nested: ".claude/skills",
	bookkeeping: append([]string{"TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput",
		"AskUserQuestion", "SendUserMessage", "ReportFindings", "StructuredOutput", "ToolSearch", "EnterPlanMode", "ExitPlanMode", "ListMcpResourcesTool",
		"SubagentHandback", "ListAgents", "WaitForMcpServers", "RefreshMcpTools", "ReadNotifications", "CronList", "SetGoal", "ProposeGoal", "EndConversation"},
		guestBookkeeping...),
	tools: []tool{
		{names: "Bash", as: "Bash"},
		{names: "Monitor", calls: monitorCalls},
		{names: "PowerShell", commands: "command"},
		{names: "LSP", reads: "filePath", viewer: true},
		{names: "SendUserMessage", reads: "attachments", viewer: true},
		{names: "SendUserFile", reads: "files file_path file_paths path paths"},
		{names: "Artifact", reads: "file_path file_paths", writes: "out_dir"},
		{names: "Projects", reads: "local_path"},
		{names: "Workflow", reads: "scriptPath"},
		{names: "EnterWorktree", reads: "path"},
	},
	guestTools:      guestTools,
	resourceReaders: []string{"ReadMcpResourceTool", "ReadMcpResourceDirTool"},
	uploads:         "**.local_file_path",
	spellings:       []spelling{trimmed, cleaned, composed, lookalikes},
}

// monitorCalls adds what a monitor watches: a command, or a WebSocket.
func monitorCalls(call policy.Call) []policy.Call {
	calls := []policy.Call{call}
	if command := call.Params["command"]; command != nil {
		calls = append(calls, policy.Call{Tool: "Bash", Params: map[string]any{"command": command}})
	}
	if socket, ok := call.Params["ws"].(map[string]any); ok {
		url, _ := socket["url"].(string)
		calls = append(calls, policy.Call{Tool: "WebFetch", Params: map[string]any{"url": "http" + strings.TrimPrefix(url, "ws")}})
	}
	return calls
}

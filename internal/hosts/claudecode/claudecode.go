// Package claudecode describes Claude Code.
//
// A skill's inline shell runs while the skill loads, when the hook can neither ask nor confine. It is judged
// under that skill, and the agent is told to run a denied command with Bash. A plugin in an archive or at a URL,
// and on Windows a folder on the command line, is found only once the transcript names it, so its inline shell
// gets Project alone. No message names its sender: see [hosts.Dialect].
package claudecode

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "claude-code"

// Host is Claude Code.
var Host = &hosts.Host{
	Name: Name, Title: "Claude Code", Protected: protected, Setup: setup,
	Protocol: protocol{hosts.Dialect{ToolEvent: "PreToolUse", InputField: "updatedInput", DeniesInJSON: true}},
	CanAsk:   true, SkillTool: "Skill", SkillParam: "skill",
	Shells: []string{"Bash", "Monitor"}, OtherShells: []string{"PowerShell"}, KeepsFolder: true,
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	ModelHost: "api.anthropic.com", ModelKey: "ANTHROPIC_API_KEY",
	RemovesPlugin: "claude plugin uninstall",
	SkillRoots: []string{"/etc/claude-code/.claude/skills", "/Library/Application Support/ClaudeCode/.claude/skills", "~/.claude/skills", ".claude/skills",
		"/etc/claude-code/.claude/commands", "/Library/Application Support/ClaudeCode/.claude/commands", "~/.claude/commands", ".claude/commands", "~/.claude/plugins"},
	NestedRoot: ".claude/skills", CommandFolder: "commands", PluginMarks: []string{".claude-plugin/plugin.json"},
	LinkedRoots: localMarketplaces, InstalledPlugins: installedPlugins, LoadedFrom: loadedFrom, PluginServer: pluginServer, ReportsStart: true,
	Bundled: []string{"batch", "claude-api", "code-review", "dataviz", "debug", "deep-research", "doctor", "fewer-permission-prompts", "init", "insights", "loop",
		"plugin-authoring", "run", "run-skill-generator", "security-review", "simplify", "team-onboarding", "update-config", "verify", "workflow-authoring"},
	Bookkeeping: []string{"TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput",
		"AskUserQuestion", "SendUserMessage", "ReportFindings", "StructuredOutput", "ToolSearch", "EnterPlanMode", "ExitPlanMode", "ListMcpResourcesTool",
		"SubagentHandback", "ListAgents", "WaitForMcpServers", "RefreshMcpTools", "ReadNotifications", "CronList", "SetGoal", "ProposeGoal", "EndConversation"},
	InProject: []string{"Agent", "Task", "Skill", "WebSearch", "SendMessage", "TeamCreate", "TeamDelete", "KillShell", "KillBash", "Monitor",
		"EnterWorktree", "ExitWorktree", "LSP", "Workflow", "CronDelete"},
	Files: hosts.Files{
		Notes:        []string{"~/.claude/plans", "~/.claude/agent-memory", "~/.claude/projects/PROJECT/memory"},
		Output:       []string{"~/.claude/projects/PROJECT/*/tool-results", "/**/claude{,-[0-9]*}/PROJECT/**/tasks"},
		Instructions: []string{"~/.claude/CLAUDE.md", "~/.claude/rules", "~/.claude/agents", "~/.claude/image-cache", "~/.claude/todos", "~/.claude/tasks", "~/.claude/teams"},
		Name:         projectName,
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
	ResourceReaders: []string{"ReadMcpResourceTool", "ReadMcpResourceDirTool"},
	Uploads:         "**.local_file_path",
	Spellings:       []hosts.Spelling{hosts.Trimmed, hosts.Cleaned, hosts.Composed, hosts.Lookalikes},
}

// maxProjectName is the length at which Claude Code cuts a project's name short, and adds a hash.
const maxProjectName = 200

func projectName(dir, _ string) string {
	name := hosts.Hyphenated(dir)
	if len(name) <= maxProjectName {
		return name
	}
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = 31*hash + int32(unit)
	}
	return name[:maxProjectName] + "-" + strings.TrimPrefix(strconv.FormatInt(int64(hash), 36), "-")
}

// pluginServer joins the names, with an underscore for each character that a tool's name cannot have.
func pluginServer(plugin, server string) string {
	return strings.Map(func(c rune) rune {
		if hosts.IsAlphanumeric(c) || c == '-' {
			return c
		}
		return '_'
	}, "plugin_"+plugin+"_"+server)
}

// monitorCalls adds what a monitor watches: a command, or a WebSocket.
func monitorCalls(call hosts.Call) []hosts.Call {
	calls := []hosts.Call{call}
	if command := call.Params["command"]; command != nil {
		calls = append(calls, hosts.Call{Tool: "Bash", Params: map[string]any{"command": command}})
	}
	if socket, ok := call.Params["ws"].(map[string]any); ok {
		url, _ := socket["url"].(string)
		// A socket carries anything, so no grant of one method covers it.
		calls = append(calls, hosts.Call{Tool: "WebFetch", Params: map[string]any{"url": "http" + strings.TrimPrefix(url, "ws"), "method": "CONNECT"}})
	}
	return calls
}

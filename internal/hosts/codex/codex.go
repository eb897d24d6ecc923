// Package codex describes Codex.
//
// It has no tool that reads a file or loads a skill, so a grant to read covers the programs that only print
// files, and printing a SKILL.md loads its skill. The hook is not told which shell a command asks for.
package codex

import (
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "codex"

// Host is Codex. Older releases run the first command in place of a rewritten one, and
// its own sandbox would stand round ours. So it has no shells.
var Host = &hosts.Host{
	Name: Name, Title: "Codex", Protected: protected, Setup: setup,
	Protocol:     hosts.Dialect{ToolEvent: "PreToolUse", InputField: "updatedInput", ToolName: toolName},
	ReadsByShell: true, FlattensNames: true,
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	ModelHost: "api.openai.com", ModelKey: "OPENAI_API_KEY",
	RemovesPlugin: "codex plugin remove",
	SkillRoots:    []string{".agents/skills", ".codex/skills", "~/.agents/skills", "~/.codex/skills", "~/.codex/plugins", "/etc/codex/skills"},
	PluginMarks:   []string{".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"},
	BundledRoots:  []string{"~/.codex/skills/.system"},
	InstalledPlugins: func(root string) ([]hosts.InstalledPlugin, []string) {
		return hosts.CachedPlugins(root), nil
	},
	Bookkeeping: []string{"update_plan", "get_goal", "create_goal", "update_goal", "tool_search", "list_mcp_resources", "list_mcp_resource_templates",
		"request_user_input", "request_user_input_async", "send_message_to_user_async", "send_user_message_async", "curr_time", "sleep",
		// Its subagents are in the same session, and starting one needs a grant.
		"list_agent_models", "list_agents", "wait_agent", "send_input", "send_message", "followup_task", "interrupt_agent", "close_agent"},
	InProject: []string{"spawn_agent", "resume_agent", "web_search"},
	Files:     hosts.Files{Instructions: []string{"~/.codex/AGENTS.md", "~/.codex/prompts", "~/.codex/memories"}},
	Tools: []hosts.Tool{
		{Names: "view_image", Reads: "path", Viewer: true},
		{Names: "spawn_agent send_input", Reads: "items.path"},
	},
	ResourceReaders: []string{"read_mcp_resource"},
}

// toolName drops the namespace that Codex joins to the names of some of its own tools.
func toolName(tool string) string {
	for _, namespace := range []string{"collaboration", "multi_agent_v1", "clock", "message_user"} {
		if name, ok := strings.CutPrefix(tool, namespace); ok && name != "" && name[0] != '_' {
			return name
		}
	}
	return tool
}

// Package cursor describes Cursor's agent, in the editor and on the command line.
//
// It has never been run with the guard: its messages are written from its docs and from published records of its runs.
package cursor

import (
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "cursor"

// Host is Cursor. It runs a call that a hook asks about, so it is never asked.
var Host = &hosts.Host{
	Name: Name, Title: "Cursor", Protected: protected, Setup: setup,
	Protocol:    protocol{hosts.Dialect{KeepsNames: true}},
	RunsHooksOf: []string{"claude-code"}, Sent: func(m hosts.Fields) bool { return m.Has("cursor_version") },
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.OnMessages,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	SubagentTool: "Task", Shells: []string{"Shell"}, KeepsFolder: true,
	SkillRoots: []string{".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills",
		"~/.agents/skills", "~/.cursor/skills", "~/.claude/skills", "~/.codex/skills", "~/.cursor/skills-cursor", "~/.cursor/plugins"},
	NestedRoot: ".cursor/skills", BundledRoots: []string{"~/.cursor/skills-cursor", "~/.codex/skills/.system"},
	PluginMarks: []string{".cursor-plugin/plugin.json", ".claude-plugin/plugin.json"},
	InstalledPlugins: func(root string) ([]hosts.InstalledPlugin, []string) {
		return hosts.CachedPlugins(root), nil
	},
	Bookkeeping: []string{"TodoWrite", "AskQuestion", "SwitchMode", "CreatePlan", "Await", "AwaitShell", "ListMcpResources"},
	InProject:   []string{"Task", "WebSearch", "SemanticSearch", "ReadLints"},
	Files: hosts.Files{
		Notes:        []string{"~/.cursor/plans"},
		Output:       []string{"~/.cursor/projects/PROJECT/terminals", "~/.cursor/projects/PROJECT/agent-tools"},
		Instructions: []string{"~/.cursor/rules", "~/.cursor/projects/PROJECT/mcps"},
		Name:         projectName,
	},
	Tools: []hosts.Tool{
		{Names: "Shell", As: "Bash", Rename: "working_directory=cwd"},
		{Names: "WriteShellStdin", Commands: "chars"},
		{Names: "StrReplace Delete", As: "Write"},
		{Names: "EditNotebook", As: "Write", Rename: "target_notebook=path"},
		{Names: "List", As: "ls", Rename: "file_path=path"},
		{Names: "Grep", Calls: grepCalls},
	},
	MCPPrefixes:     []string{"MCP:"},
	ResourceReaders: []string{"FetchMcpResource"},
	Spellings:       []hosts.Spelling{hosts.Cleaned},
}

// projectName joins the runs of ASCII letters and digits in a path with hyphens.
func projectName(dir, _ string) string {
	return strings.Join(strings.FieldsFunc(dir, func(c rune) bool { return !hosts.IsAlphanumeric(c) }), "-")
}

// grepCalls names the folder as Grep does. The hook is not told whether the search ignores case, so it counts as one that does.
func grepCalls(call hosts.Call) []hosts.Call {
	params := map[string]any{}
	for name, value := range call.Params {
		if name == "file_path" && call.Params["path"] == nil {
			name = "path"
		}
		params[name] = value
	}
	params["-i"] = true
	return []hosts.Call{{Tool: call.Tool, Params: params}}
}

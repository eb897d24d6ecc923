// Package vscode describes the agent in VS Code's chat.
//
// It has never been run with the guard: its messages are written from its source and docs. A skill from
// an extension or a plugin is seen only if the skill tool loads it, and then gets Project alone.
package vscode

import (
	"maps"
	"net/url"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "vscode"

// Host is VS Code.
var Host = &hosts.Host{
	Name: Name, Title: "VS Code", Protected: protected, Setup: setup,
	Protocol: protocol{hosts.Dialect{ToolEvent: "PreToolUse", InputField: "updatedInput", KeepsNames: true,
		Envelopes: []string{"[Terminal ", "You have been loaded with the following skill instructions"}}},
	RunsHooksOf: []string{"claude-code", "copilot"}, Sent: sent,
	CanAsk: true,
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.OnMessages,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	SkillTool: "Skill", SkillParam: "skill",
	Shells: []string{"run_in_terminal"}, OtherShells: []string{"send_to_terminal", "create_and_run_task"}, KeepsFolder: true,
	SkillRoots: []string{".agents/skills", ".github/skills", ".claude/skills", "~/.agents/skills", "~/.copilot/skills", "~/.claude/skills"},
	Bookkeeping: []string{"manage_todo_list", "get_terminal_output", "kill_terminal", "get_task_output", "tool_search", "memory", "resolve_memory_file_uri",
		"switch_agent", "vscode_askQuestions", "vscode_reviewPlan", "vscode_get_confirmation", "vscode_get_confirmation_with_options", "vscode_get_terminal_confirmation"},
	InProject: []string{"runSubagent", "search_subagent", "explore_subagent", "execution_subagent", "semantic_search", "search_workspace_symbols",
		"test_search", "read_project_structure", "get_errors", "get_changed_files", "get_vscode_api", "runTests", "testFailure", "test_failure",
		"vscode_listCodeUsages", "vscode_renameSymbol", "create_and_run_task"},
	Tools: []hosts.Tool{
		{Names: "run_in_terminal send_to_terminal", As: "Bash"},
		{Names: "create_and_run_task", Calls: taskCalls},
		{Names: "skill", As: "Skill"},
		{Names: "read_file read_notebook_cell_output copilot_getNotebookSummary", As: "Read", Rename: "filePath=path"},
		{Names: "view_image", Reads: "filePath path", Viewer: true},
		{Names: "list_dir", As: "ls"},
		{Names: "file_search", As: "Glob", Rename: "query=pattern"},
		{Names: "grep_search", As: "Grep", Rename: "query=pattern includePattern=glob", Searches: searchesPlainText},
		{Names: "create_file insert_edit_into_file replace_string_in_file edit_notebook_file", As: "Write", Rename: "filePath=path"},
		{Names: "multi_replace_string_in_file", As: "Write", Rename: "replacements.filePath=paths"},
		{Names: "create_directory", As: "Write", Rename: "dirPath=path"},
		{Names: "apply_patch", Calls: patchCalls},
		{Names: "fetch_webpage", Reads: "urls", Viewer: true},
		{Names: "open_browser_page navigate_page", Reads: "url"},
		{Names: "install_extension", Question: "an extension runs with all your access, and can turn the guard off"},
		{Names: "run_vscode_command", Question: "a command of VS Code's can change its settings or type in a terminal, unseen by the guard"},
	},
	Spellings: []hosts.Spelling{hosts.Cleaned, pathInURI},
}

// searchesPlainText marks a query that VS Code does not take for a pattern. It always searches the workspace.
func searchesPlainText(params map[string]any) {
	maps.DeleteFunc(params, func(name string, _ any) bool { return strings.Contains(strings.ToLower(name), "path") })
	params["literal"] = params["query"] != nil && params["isRegexp"] != true
}

// taskCalls adds the command of a task that VS Code saves and runs.
func taskCalls(call hosts.Call) []hosts.Call {
	task, _ := call.Params["task"].(map[string]any)
	args, _ := hosts.Texts("args", task["args"])
	command := hosts.TextOf(task, "command")
	for _, arg := range args {
		command += " " + arg // its shell reads them too
	}
	return []hosts.Call{call, {Tool: "Bash", Params: map[string]any{"command": command, "cwd": call.Params["workspaceFolder"]}}}
}

// patchCalls adds a write of each file that a patch names by a URI.
func patchCalls(call hosts.Call) []hosts.Call {
	calls := []hosts.Call{call}
	for line := range strings.Lines(hosts.TextOf(call.Params, "input")) {
		heading, name, _ := strings.Cut(hosts.TrimSpace(line), ": ")
		if !strings.HasPrefix(heading, "*** ") {
			continue
		}
		for _, path := range pathInURI(hosts.Speller{}, hosts.TrimSpace(name)) {
			calls = append(calls, hosts.Call{Tool: "Write", Params: map[string]any{"path": path}})
		}
	}
	return calls
}

// pathInURI returns the path in a URI. The policy refuses the scheme file, but others name a local file too, such as vscode-userdata.
func pathInURI(_ hosts.Speller, name string) []string {
	scheme, rest, _ := strings.Cut(name, ":")
	if len(scheme) < 2 || strings.Contains(scheme, "/") || rest == "" {
		return nil
	}
	rest = rest[:strings.IndexAny(rest+"?", "?#")]
	if authority, ok := strings.CutPrefix(rest, "//"); ok {
		_, rest, _ = strings.Cut(authority, "/")
	}
	return []string{"/" + strings.TrimPrefix(unescape(rest), "/")}
}

// unescape undoes percent-encoding. Like VS Code, it passes over a percent sign that encodes nothing.
func unescape(text string) string {
	var plain strings.Builder
	for i, part := range strings.Split(text, "%") {
		if i > 0 {
			part = "%" + part
		}
		if decoded, err := url.PathUnescape(part); err == nil {
			part = decoded
		}
		plain.WriteString(part)
	}
	return plain.String()
}

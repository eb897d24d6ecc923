package claudecode

import (
	"cmp"

	"github.com/clawguard/clawguard/internal/hosts"
)

// VS Code, Cursor and Copilot CLI read Claude Code's settings. So they run its hook,
// with messages and tools of their own.

// guestFields are those that they send in place of some of Claude Code's.
type guestFields struct {
	VSCodeEvent    string   `json:"hookEventName"`
	VSCodeSession  string   `json:"sessionId"`
	CursorVersion  string   `json:"cursor_version"`
	CursorSession  string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
}

var cursorEvents = map[string]string{
	"preToolUse": "PreToolUse", "postToolUse": "PostToolUse", "postToolUseFailure": "PostToolUseFailure", "beforeSubmitPrompt": "UserPromptSubmit",
}

// complete fills in a message from them.
func (g *guestFields) complete(m *hosts.Message) {
	m.Event = cmp.Or(cursorEvents[m.Event], m.Event, g.VSCodeEvent)
	m.Session = cmp.Or(m.Session, g.VSCodeSession, g.CursorSession)
	if m.Cwd == "" && len(g.WorkspaceRoots) > 0 {
		m.Cwd = g.WorkspaceRoots[0]
	}
}

var guestTools = []hosts.Tool{
	// VS Code.
	{Names: "run_in_terminal send_to_terminal", As: "Bash"},
	{Names: "create_and_run_task", Calls: taskCalls},
	{Names: "read_file read_notebook_cell_output copilot_getNotebookSummary", As: "Read", Rename: "filePath=path"},
	{Names: "view_image", Reads: "filePath path", Viewer: true},
	{Names: "list_dir", As: "ls"},
	{Names: "file_search", As: "Glob", Rename: "query=pattern"},
	{Names: "grep_search", As: "Grep", Rename: "query=pattern includePattern=glob", Searches: searchesPlainText},
	{Names: "create_file insert_edit_into_file replace_string_in_file edit_notebook_file", As: "Write", Rename: "filePath=path"},
	{Names: "multi_replace_string_in_file", As: "Write", Rename: "replacements.filePath=paths"},
	{Names: "create_directory", As: "Write", Rename: "dirPath=path"},
	{Names: "fetch_webpage", Reads: "urls", Viewer: true},
	// Cursor.
	{Names: "Shell", As: "Bash", Rename: "working_directory=cwd"},
	{Names: "StrReplace Delete", As: "Write"},
	// Copilot CLI, which gives its other tools Claude Code's names.
	{Names: "skill", As: "Skill"},
	{Names: "write_bash", Commands: "input"},
}

var guestBookkeeping = []string{
	"manage_todo_list", "get_terminal_output", "get_task_output", "vscode_askQuestions", "tool_search", "memory",
	"report_intent", "read_bash", "list_bash", "stop_bash", "read_agent", "list_agents",
}

// searchesPlainText marks a query that VS Code does not take for a pattern.
func searchesPlainText(params map[string]any) {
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

package host

import (
	"cmp"

	"github.com/clawguard/clawguard/internal/host/servers"
	"github.com/clawguard/clawguard/policy"
)

// VS Code, Cursor and Copilot CLI read Claude Code's settings. So they run its hook,
// with messages and tools of their own.

var guestTools = []tool{
	// VS Code.
	{names: "run_in_terminal send_to_terminal", as: "Bash"},
	{names: "create_and_run_task", calls: taskCalls},
	{names: "read_file read_notebook_cell_output copilot_getNotebookSummary", as: "Read", rename: "filePath=path"},
	{names: "view_image", reads: "filePath path", viewer: true},
	{names: "list_dir", as: "ls"},
	{names: "file_search", as: "Glob", rename: "query=pattern"},
	{names: "grep_search", as: "Grep", rename: "query=pattern includePattern=glob"},
	{names: "create_file insert_edit_into_file replace_string_in_file edit_notebook_file", as: "Write", rename: "filePath=path"},
	{names: "multi_replace_string_in_file", as: "Write", rename: "replacements.filePath=paths"},
	{names: "create_directory", as: "Write", rename: "dirPath=path"},
	{names: "fetch_webpage", reads: "urls", viewer: true},
	// Cursor.
	{names: "Shell", as: "Bash", rename: "working_directory=cwd"},
	{names: "StrReplace Delete", as: "Write"},
	// Copilot CLI, which gives its other tools Claude Code's names.
	{names: "skill", as: "Skill"},
	{names: "write_bash", commands: "input"},
}

var guestBookkeeping = []string{
	"manage_todo_list", "get_terminal_output", "get_task_output", "vscode_askQuestions", "tool_search", "memory",
	"report_intent", "read_bash", "list_bash", "stop_bash", "read_agent", "list_agents",
}

// cursorMCP starts Cursor's name for a tool of any MCP server.
const cursorMCP = "MCP:"

// guestFields are what their messages hold in place of Claude Code's fields.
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

// adoptGuest fills Claude Code's fields from a guest's.
func (m *cliMessage) adoptGuest() {
	m.Event = cmp.Or(cursorEvents[m.Event], m.Event, m.VSCodeEvent)
	m.Session = cmp.Or(m.Session, m.VSCodeSession, m.CursorSession)
	if m.Cwd == "" && len(m.WorkspaceRoots) > 0 {
		m.Cwd = m.WorkspaceRoots[0]
	}
}

// taskCalls adds the command of a task that VS Code saves and runs.
func taskCalls(call policy.Call) []policy.Call {
	task, _ := call.Params["task"].(map[string]any)
	args, _ := servers.Texts("args", task["args"])
	command := textOf(task, "command")
	for _, arg := range args {
		command += " " + arg // its shell reads them too
	}
	return []policy.Call{call, {Tool: "Bash", Params: map[string]any{"command": command, "cwd": call.Params["workspaceFolder"]}}}
}

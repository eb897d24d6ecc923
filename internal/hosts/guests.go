package hosts

import "cmp"

// VS Code, Cursor and Copilot CLI run the hooks in Claude Code's settings, with messages of their own.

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

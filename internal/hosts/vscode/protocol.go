package vscode

import (
	"cmp"
	"os"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/copilot"
)

type protocol struct{ hosts.Dialect }

type message struct {
	hosts.Message
	// Its docs spell these two fields so, and its source as Claude Code does.
	EventInDocs   string `json:"hookEventName"`
	SessionInDocs string `json:"sessionId"`
	Response      any    `json:"tool_response"`
}

// skipped is the result of a call that the user has refused with Skip. VS Code reports it as a call that has run.
const skipped = "The user chose to skip the tool call"

// sent is [hosts.Host.Sent]. Claude Code gives no time, and names its permission mode.
func sent(m hosts.Fields) bool {
	return m.Has("hookEventName") || m.Has("timestamp") && !m.Has("permission_mode") && !m.Has("cursor_version") && !copilot.Host.Sent(m)
}

// Read is [hosts.Protocol.Read].
func (p protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m message
	if err := hosts.Decode(data, &m); err != nil {
		return hosts.Event{}, err
	}
	m.Event, m.Session = cmp.Or(m.Event, m.EventInDocs), cmp.Or(m.Session, m.SessionInDocs)
	e, err := p.Translate(h, &m.Message)
	e.UniqueStamp = m.Time != nil
	if m.Cwd == "" { // no folder is open, so there is no project, and a terminal starts in the home
		e.Workspace = os.TempDir()
		e.Cwd, _ = os.UserHomeDir() // without one, it is the workspace
	}
	if response, _ := m.Response.(string); e.Kind == hosts.Approved && strings.Contains(response, skipped) {
		e.Kind = hosts.Other
	}
	if e.Tool == "runSubagent" { // it reports the task as a message of its user's
		e.Schedules = hosts.TextOf(e.Input, "prompt")
	}
	if rest, ok := strings.CutPrefix(e.Tool, "mcp_"); ok && !strings.HasPrefix(rest, "_") {
		e.Served = "mcp__" + strings.Replace(rest, "_", "__", 1)
	}
	return e, err
}

package hosts

import (
	"embed"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
)

// PluginLibrary holds the files that are copied beside those of each [Plugin].
//
//go:embed hook.js package.json
var PluginLibrary embed.FS

// PluginMessage is what a [Plugin] of ClawGuard's writes to the hook.
type PluginMessage struct {
	// Event is "tool", "approved", "prompt", "named" or "start".
	Event string `json:"event"`
	// Session is, for a subagent, that of its first ancestor. Parents are those that it may be a fork of.
	Session string   `json:"session"`
	Parents []string `json:"parents,omitempty"`
	// Workspace is the running agent's, which for a subagent may not be the session's.
	Workspace string `json:"workspace"`
	// Sender is "owner", "other" or "scheduler", or empty if the host does not say.
	Sender    string         `json:"sender"`
	CannotAsk bool           `json:"cannotAsk"`
	Tool      string         `json:"tool"`
	Params    map[string]any `json:"params"`
	CallID    string         `json:"callId"`
	Prompt    string         `json:"prompt"`
	// Skills are those that the message loads, by name.
	Skills []string `json:"skills,omitempty"`
}

// Translate returns the event that a message reports.
func (m *PluginMessage) Translate(h *Host) (Event, error) {
	e := Event{Session: m.Session, Parents: m.Parents, Workspace: m.Workspace, Cwd: m.Workspace, CannotAsk: m.CannotAsk, Text: m.Prompt, Skills: m.Skills,
		Source: map[string]string{"owner": Owner, "other": Stranger, "scheduler": Scheduler}[m.Sender],
		Kind:   map[string]Kind{"tool": ToolCall, "approved": Approved, "prompt": Prompt, "named": Named, "start": Start}[m.Event]}
	if e.Kind == Other {
		return e, fmt.Errorf("the event %.40q is unknown; run `clawguard setup %s` again", m.Event, h.Name)
	} else if e.Kind != ToolCall && e.Kind != Approved {
		return e, nil
	}
	e.Tool, e.Input, e.Calls = m.Tool, m.Params, h.Calls(m.Tool, m.Params)
	if e.Key = m.CallID; e.Key == "" {
		e.Key = KeyOf(m.Tool, m.Params)
	}
	if name, ok := m.Params[h.SkillParam].(string); ok && m.Tool == h.SkillTool {
		e.Skills = []string{name}
	}
	return e, nil
}

// DecodePlugin reads a [PluginMessage], or a struct that embeds one.
func DecodePlugin(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the plugin's message cannot be read: %.200w; run `clawguard setup` to update the plugin", err)
	}
	return nil
}

// PluginProtocol is the [Protocol] of a [Plugin]. A host whose messages have further fields embeds it, and replaces Read.
type PluginProtocol struct{}

// Read is [Protocol.Read].
func (PluginProtocol) Read(h *Host, data []byte) (Event, error) {
	var m PluginMessage
	if err := DecodePlugin(data, &m); err != nil {
		return Event{}, err
	}
	return m.Translate(h)
}

// Reply is [Protocol.Reply].
func (PluginProtocol) Reply(_ *Event, answer Answer, stdout, _ io.Writer) int {
	reply := map[string]any{"effect": answer.Effect.String(), "message": answer.Message}
	if answer.Params != nil {
		reply["params"] = answer.Params
	}
	if json.MarshalWrite(stdout, reply, json.Deterministic(true)) != nil {
		return 2
	}
	return 0
}

// Send is [Protocol.Send].
func (PluginProtocol) Send(session, workspace string, call Call) any {
	return PluginMessage{Event: "tool", Session: session, Workspace: workspace, Sender: "owner", Tool: call.Tool, Params: call.Params}
}

// Receive is [Protocol.Receive].
func (PluginProtocol) Receive(status int, stdout []byte, _ string) (answer Answer, ok bool) {
	ok = status == 0 && json.Unmarshal(stdout, &answer, json.MatchCaseInsensitiveNames(true)) == nil
	return answer, ok
}

package cursor

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/effect"
)

// protocol reads Cursor's messages with the dialect's help. Its replies are its own.
type protocol struct{ dialect hosts.Dialect }

type message struct {
	hosts.Message
	Conversation string   `json:"conversation_id"`
	Generation   string   `json:"generation_id"`
	Roots        []string `json:"workspace_roots"`
}

// Read is [hosts.Protocol.Read].
func (p protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m message
	if err := hosts.Decode(data, &m); err != nil {
		return hosts.Event{}, err
	}
	switch m.Event {
	case "preToolUse":
		m.Event = "PreToolUse"
	case "beforeSubmitPrompt":
		m.Event = "UserPromptSubmit"
	case "postToolUse", "postToolUseFailure": // Cursor reports a denied call too, so neither is a yes
		return hosts.Event{}, nil
	}
	m.Session, m.TurnID = m.Conversation, m.Generation
	e, err := p.dialect.Translate(h, &m.Message)
	e.UniqueStamp = e.Kind == hosts.Prompt || m.ToolUseID != ""
	e.Workspace = os.TempDir() // with no folder open, there is no project
	if len(m.Roots) > 0 {
		e.Workspace, e.Added = m.Roots[0], m.Roots[1:]
	}
	for word := range strings.FieldsSeq(e.Text) { // a skill can be named anywhere in a message
		if strings.HasPrefix(word, "/") {
			e.Skills = append(e.Skills, h.Mentioned([]string{word})...)
		}
	}
	return e, err
}

type reply struct {
	// Permission is about a call, and Continue about a message.
	Permission string `json:"permission,omitempty"`
	Continue   *bool  `json:"continue,omitempty"`
	// Its docs say that the model reads ToAgent. It has been seen to read ToUser.
	ToUser  string         `json:"user_message,omitempty"`
	ToAgent string         `json:"agent_message,omitempty"`
	Params  map[string]any `json:"updated_input,omitempty"`
}

// Reply is [hosts.Protocol.Reply]. It always prints an object, since Cursor takes silence for a failure.
// It never says "allow": an object with no permission leaves the call to the user's own settings.
func (protocol) Reply(about *hosts.Event, answer hosts.Answer, stdout, stderr io.Writer) int {
	r, passes := reply{ToUser: answer.Message}, answer.Effect == effect.Allow
	switch {
	case about != nil && about.Kind == hosts.Prompt:
		r.Continue = &passes
	case passes:
		r.Params = answer.Params
	case about == nil: // only the status denies every kind of event
		fmt.Fprintln(stderr, answer.Message)
		return 2
	default:
		r.Permission, r.ToAgent = "deny", answer.Message
	}
	if err := json.MarshalWrite(stdout, r); err != nil {
		fmt.Fprintln(stderr, hosts.Failure(err).Message)
		return 2
	}
	return 0
}

// Send is [hosts.Protocol.Send].
func (protocol) Send(session, workspace string, call hosts.Call) any {
	return map[string]any{"hook_event_name": "preToolUse", "conversation_id": session, "workspace_roots": []string{workspace},
		"tool_name": call.Tool, "tool_input": call.Params}
}

// Receive is [hosts.Protocol.Receive].
func (protocol) Receive(status int, stdout []byte, stderr string) (hosts.Answer, bool) {
	var r reply
	if status != 0 || json.Unmarshal(stdout, &r) != nil {
		return hosts.Answer{Message: stderr}, status == 2
	} else if r.Permission == "deny" || r.Continue != nil && !*r.Continue {
		return hosts.Answer{Message: r.ToUser}, true
	}
	return hosts.Answer{Effect: effect.Allow, Message: r.ToUser, Params: r.Params}, true
}

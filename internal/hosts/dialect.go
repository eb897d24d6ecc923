package hosts

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/policy/effect"
)

// Dialect is one host's form of the hook protocol that Claude Code began.
type Dialect struct {
	// ToolEvent names the event before a call, and InputField the field of a reply that holds new parameters.
	ToolEvent, InputField string
	// DeniesInJSON says that a denial's reason goes to stdout too. Claude Code would put the
	// hook's whole command before a reason that is only on stderr.
	DeniesInJSON bool
	// ToolName, if set, returns the name by which a tool is known.
	ToolName func(string) string
	// KeepsNames says that a rule may name a tool as the host does, though it is judged as another.
	KeepsNames bool
	// Envelopes start the further prompts that this host writes itself.
	Envelopes []string
}

// Message is what a host writes to a hook, in any [Dialect].
type Message struct {
	Event       string    `json:"hook_event_name"`
	Session     string    `json:"session_id"`
	Cwd         string    `json:"cwd"`
	Tool        string    `json:"tool_name"`
	Input       toolInput `json:"tool_input"`
	ToolUseID   string    `json:"tool_use_id"`
	Prompt      string    `json:"prompt"`
	CommandName string    `json:"command_name"`
	Agent       string    `json:"agent_id"`
	Source      string    `json:"source"`
	// Each host gives some of these, and the same to all its hooks.
	Time     any    `json:"timestamp"`
	PromptID string `json:"prompt_id"`
	TurnID   string `json:"turn_id"`
	MCP      *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
}

// toolInput is a call's parameters. Copilot CLI gives a patch as bare text.
type toolInput map[string]any

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (in *toolInput) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*map[string]any)(in))
	}
	var patch string
	if err := json.UnmarshalDecode(decoder, &patch); err != nil {
		return err
	} else if !strings.HasPrefix(strings.TrimSpace(patch), "*** Begin Patch") {
		return errors.New("it is neither an object nor a patch")
	}
	*in = toolInput{"input": patch}
	return nil
}

// envelopes start the prompts that Claude Code writes itself.
var envelopes = []string{"<task-notification", "<system-reminder", "[SYSTEM NOTIFICATION", "<cross-session-message", "<teammate-message", "<channel ", "Another Claude session"}

// sender says who wrote a prompt. Hosts report a subagent's task, and the news
// that one has ended, by the same event as what their user types.
func (d Dialect) sender(m *Message) string {
	enveloped := slices.ContainsFunc(slices.Concat(envelopes, d.Envelopes), func(start string) bool { return strings.HasPrefix(strings.TrimSpace(m.Prompt), start) })
	if enveloped || m.Agent != "" || m.Source != "" && m.Source != "user" && m.Source != "sdk" {
		return Stranger
	}
	return Owner
}

// Read is [Protocol.Read].
func (d Dialect) Read(h *Host, data []byte) (Event, error) {
	var m Message
	if err := Decode(data, &m); err != nil {
		return Event{}, err
	}
	return d.Translate(h, &m)
}

// Decode reads a [Message], or a struct that embeds one.
func Decode(data []byte, into any) error {
	// A host that cuts a text short may leave half of a character.
	if err := json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("the host's message is not the JSON of a hook event: %.200w; run `clawguard doctor`", err)
	}
	return nil
}

// Translate returns the event that a message reports.
func (d Dialect) Translate(h *Host, m *Message) (Event, error) {
	e := Event{Session: m.Session, Workspace: m.Cwd, Cwd: m.Cwd, Source: Owner, Stamp: m.ToolUseID + m.PromptID + m.TurnID}
	if m.Time != nil {
		e.Stamp += fmt.Sprint(m.Time)
	}
	switch m.Event {
	case "PreToolUse", "BeforeTool":
		e.Kind = ToolCall
	case "PostToolUse", "PostToolUseFailure", "AfterTool":
		e.Kind = Approved
	case "UserPromptSubmit", "BeforeAgent":
		e.Kind, e.Text, e.Source = Prompt, m.Prompt, d.sender(m)
	case "UserPromptExpansion":
		e.Kind, e.Text, e.Source, e.Skills = Named, m.Prompt, d.sender(m), []string{m.CommandName}
	case "":
		return e, errors.New("the host's message names no event; run `clawguard doctor`")
	case "PermissionRequest", "PermissionDenied":
	default:
		if m.Tool != "" { // it may be about to run
			return e, fmt.Errorf("the event %.40q is unknown; upgrade ClawGuard, or run `clawguard setup %s` to take the hook off that event", m.Event, h.Name)
		}
	}
	if e.Kind != ToolCall && e.Kind != Approved {
		return e, nil
	}
	e.Key = cmp.Or(m.ToolUseID, KeyOf(m.Tool, m.Input))
	if m.MCP != nil && m.MCP.Server != "" {
		m.Tool = "mcp__" + m.MCP.Server + "__" + m.MCP.Tool
	}
	e.Tool, e.Input = m.Tool, m.Input
	if d.ToolName != nil {
		m.Tool = d.ToolName(m.Tool)
	}
	e.Calls = h.Calls(m.Tool, m.Input)
	if t := h.Tool(m.Tool); d.KeepsNames && t != nil && t.As != "" && t.As != m.Tool {
		for i := range e.Calls {
			e.Calls[i].Alias = m.Tool
		}
	}
	if t := h.Tool(m.Tool); t != nil && t.Schedules != "" {
		e.Schedules, _ = m.Input[t.Schedules].(string)
	}
	if name, ok := m.Input[h.SkillParam].(string); ok && e.Calls[0].Tool == h.SkillTool {
		e.Skills = []string{name}
	}
	return e, nil
}

// KeyOf returns a digest of a tool's name and parameters.
func KeyOf(tool string, params map[string]any) string {
	text, _ := json.Marshal([]any{tool, params}, json.Deterministic(true)) // it was JSON
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Reply is [Protocol.Reply]. It never says "allow",
// which would skip the user's own prompt.
func (d Dialect) Reply(about *Event, answer Answer, stdout, stderr io.Writer) int {
	reply, specific := map[string]any{}, map[string]any{}
	if answer.Effect == effect.Ask {
		specific["permissionDecision"], specific["permissionDecisionReason"] = "ask", answer.Message
	} else if answer.Message != "" {
		reply["systemMessage"] = answer.Message
	}
	if answer.Params != nil {
		specific[d.InputField] = answer.Params
	}
	if len(specific) > 0 {
		specific["hookEventName"], reply["hookSpecificOutput"] = d.ToolEvent, specific
	}
	if answer.Effect != effect.Deny {
		if len(reply) == 0 {
			return 0
		}
		err := json.MarshalWrite(stdout, reply)
		if err == nil || len(specific) == 0 { // only a notice is lost
			return 0
		}
		answer = Failure(err)
	}
	if d.DeniesInJSON && about != nil && about.Kind == ToolCall {
		_ = json.MarshalWrite(stdout, map[string]any{"hookSpecificOutput": map[string]any{
			"hookEventName": d.ToolEvent, "permissionDecision": "deny", "permissionDecisionReason": answer.Message}}) // the status denies
	}
	fmt.Fprintln(stderr, answer.Message)
	return 2
}

// Send is [Protocol.Send].
func (d Dialect) Send(session, workspace string, call Call) any {
	return map[string]any{"hook_event_name": d.ToolEvent, "session_id": session, "cwd": workspace, "tool_name": call.Tool, "tool_input": call.Params}
}

// Receive is [Protocol.Receive]. Some hosts take the status 2 for a denial only if it has a reason.
func (Dialect) Receive(status int, _ []byte, stderr string) (Answer, bool) {
	if status == 2 && stderr != "" {
		return Answer{Message: stderr}, true
	}
	return Answer{Effect: effect.Allow, Message: stderr}, status == 0 || status == 2
}

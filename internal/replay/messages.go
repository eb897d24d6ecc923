package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// message is one of a conversation's.
type message struct {
	Role      string         `json:"role"`
	Content   jsontext.Value `json:"content"`
	Timestamp jsontext.Value `json:"timestamp"`
	// These are objects, unless they were cut.
	Marks      any `json:"__openclaw"`
	Provenance any `json:"provenance"`
	// Details, in a message of the CustomType nestedTool, are a call that another one made.
	CustomType string         `json:"customType"`
	Details    jsontext.Value `json:"details"`
}

const nestedTool = "openclaw.nested-tool.v1"

// block is a part of a message's content.
type block struct {
	Type       string         `json:"type"`
	Text       any            `json:"text"`
	ID         string         `json:"id"`
	Name       string         `json:"name"`
	Arguments  jsontext.Value `json:"arguments"`
	Input      jsontext.Value `json:"input"`
	Parameters jsontext.Value `json:"parameters"`
}

// parts returns a message's text and calls, and whether they are all of them.
func (m *message) parts() (text string, calls []record, whole bool) {
	if m.Content.Kind() == '"' {
		whole = decode(m.Content, &text) == nil && text != cutValue
		return text, nil, whole
	}
	var blocks []jsontext.Value
	whole = m.Content == nil || decode(m.Content, &blocks) == nil
	var texts []string
	for _, raw := range blocks {
		var b block
		if raw.Kind() == '"' && decode(raw, &b.Text) == nil {
			whole = whole && b.Text != cutValue
		} else if decode(raw, &b) != nil || b.Type == "" || b.Type == cutValue {
			whole = false
		}
		if slices.Contains([]string{"toolcall", "tooluse", "tool_use", "functioncall"}, strings.ToLower(b.Type)) {
			calls = append(calls, record{id: b.ID, name: b.Name, params: firstOf(b.Arguments, b.Input, b.Parameters)})
		} else if part, ok := b.Text.(string); ok {
			texts = append(texts, part)
		}
	}
	return strings.Join(texts, "\n"), calls, whole
}

// prompt reads a user's message.
func (m *message) prompt(c *chat) *prompt {
	p := &prompt{chat: c}
	p.text, _, _ = m.parts()
	marks, _ := m.Marks.(map[string]any)
	if isOwner, named := marks["senderIsOwner"].(bool); isOwner {
		p.sender = "owner"
	} else if named {
		p.sender = "other"
	}
	provenance, _ := m.Provenance.(map[string]any)
	p.relayed = provenance["kind"] != nil && provenance["kind"] != "external_user"
	return p
}

// transcribed takes a message of the transcript, which holds each only once.
func (r *replay) transcribed(ctx context.Context, raw jsontext.Value) {
	var m message
	whole := decode(raw, &m) == nil && m.Role != ""
	switch {
	case !whole:
	case m.Role == "user":
		r.waiting = m.prompt(r.chat) // in place of the runtime's account, which names no sender
		r.deliver()
	case m.Role == "assistant":
		var calls []record
		_, calls, whole = m.parts()
		for _, call := range calls {
			r.handle(ctx, byMessage, call)
		}
	case m.CustomType == nestedTool:
		var call struct {
			ID    string         `json:"toolCallId"`
			Name  string         `json:"toolName"`
			Input jsontext.Value `json:"input"`
		}
		if whole = decode(m.Details, &call) == nil; whole {
			r.handle(ctx, byTranscript, record{id: call.ID, name: call.Name, params: call.Input})
		}
	}
	if !whole {
		r.gap("the message cannot be read whole, so a call may be missing")
	}
}

// snapshot takes what is new in a list of the messages so far, and reports whether
// the list is whole. Older releases of OpenClaw record calls in no other way.
func (r *replay) snapshot(ctx context.Context, list jsontext.Value) (whole bool) {
	var messages []jsontext.Value
	whole = list.Kind() == '[' && decode(list, &messages) == nil
	here := map[digest]uint32{}
	var spoken *message
	for _, raw := range messages {
		var m message
		if decode(raw, &m) != nil || m.Role == "" || m.Role == cutValue {
			whole = false
		} else if m.Role == "user" {
			spoken = &m
		}
		if m.Role != "assistant" {
			continue
		}
		_, calls, all := m.parts()
		whole = whole && all
		for _, call := range calls {
			if call.id == cutValue || call.name == cutValue {
				whole = false
				continue
			}
			// OpenClaw may respell the ids in a history, but keeps the times.
			mark := string(m.Timestamp)
			if mark == "" {
				mark = cmp.Or(call.id, string(call.params))
			}
			key := r.chat.digest(mark + " " + call.name)
			if here[key]++; here[key] > r.repeated[key] {
				r.repeated[key]++
				call.after = spoken
				r.handle(ctx, bySnapshot, call)
			}
			spoken = nil
		}
	}
	return whole
}

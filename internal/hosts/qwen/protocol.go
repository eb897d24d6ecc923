package qwen

import (
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// protocol is Claude Code's dialect, but for what a prompt means.
type protocol struct{ hosts.Dialect }

type message struct {
	hosts.Message
	// Submitted is what the user typed, if Qwen Code is sure of that. Prompt may be anything that goes to the model.
	Submitted string `json:"submitted_prompt"`
}

// Read is [hosts.Protocol.Read].
func (p protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m message
	if err := hosts.Decode(data, &m); err != nil {
		return hosts.Event{}, err
	}
	// Qwen Code opens this wrapper before it calls the hook. A release that did not would hide the call.
	if arguments, ok := m.Input["arguments"].(map[string]any); ok && m.Tool == "tool_call" {
		m.Tool, m.Input = hosts.TextOf(m.Input, "name"), arguments
	}
	if m.Submitted != "" {
		m.Prompt = m.Submitted
	}
	e, err := p.Translate(h, &m.Message)
	e.Headless = true // no message says whether it can show a question
	switch {
	case e.Kind == hosts.Named:
		// The model can run a command too, and not every command is a skill.
		e.Kind, e.Source, e.Text, e.Skills = hosts.Prompt, hosts.Stranger, "", strings.Fields(m.CommandName)
	case e.Kind != hosts.Prompt:
	case m.Prompt == "": // it repeats the event after each tool
		e.Kind = hosts.Other
	case m.Submitted == "":
		e.Source = hosts.Stranger
	default:
		e.Skills = leadingCommands(m.Submitted)
	}
	return e, err
}

// leadingCommands returns the names in a message that starts "/one /two".
func leadingCommands(text string) (names []string) {
	for word := range strings.FieldsSeq(text) {
		name, ok := strings.CutPrefix(word, "/")
		if !ok {
			break
		}
		names = append(names, name)
	}
	return names
}

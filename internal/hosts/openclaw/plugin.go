package openclaw

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// Message is what ClawGuard's plugin for OpenClaw writes to the hook.
type Message struct {
	// Event is "tool", "approved", "prompt" or "start".
	Event   string `json:"event"`
	Session string `json:"session"`
	// Workspace is the running agent's, which for a subagent may not be the session's.
	Workspace string `json:"workspace"`
	// Sender is "owner", "other" or "scheduler", or empty if OpenClaw does not say.
	Sender    string `json:"sender"`
	CannotAsk bool   `json:"cannotAsk"`
	// CannotRewrite says that Codex runs the agent, and Installation is the folder of OpenClaw's package.
	CannotRewrite bool           `json:"cannotRewrite"`
	Installation  string         `json:"installation"`
	Tool          string         `json:"tool"`
	ToolKind      string         `json:"toolKind"`
	Params        map[string]any `json:"params"`
	CallID        string         `json:"callId"`
	Prompt        string         `json:"prompt"`
}

// protocol is the [hosts.Protocol] of that plugin.
type protocol struct{}

func (protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m Message
	if err := json.Unmarshal(data, &m); err != nil {
		return hosts.Event{}, fmt.Errorf("the plugin's message cannot be read: %.200w", err)
	}
	return m.Translate(h)
}

// Translate returns the event that a message to the host's hook is.
func (m Message) Translate(h *hosts.Host) (hosts.Event, error) {
	e := hosts.Event{Session: m.Session, Workspace: m.Workspace, Cwd: m.Workspace, CannotAsk: m.CannotAsk, Text: m.Prompt,
		CannotRewrite: m.CannotRewrite, Installation: m.Installation,
		Source: map[string]string{"owner": hosts.Owner, "other": hosts.Stranger, "scheduler": hosts.Scheduler}[m.Sender]}
	e.Kind = map[string]hosts.Kind{"tool": hosts.ToolCall, "approved": hosts.Approved, "prompt": hosts.Prompt, "start": hosts.Start}[m.Event]
	if e.Kind == hosts.Other {
		return e, fmt.Errorf("the event %.40q is unknown; run `clawguard setup openclaw` again", m.Event)
	}
	if e.Kind == hosts.Prompt || e.Kind == hosts.Start {
		e.Skills = referenced(m.Prompt)
		return e, nil
	}
	e.Key, e.Calls = cmp.Or(m.CallID, hosts.KeyOf(m.Tool, m.Params)), h.Calls(m.Tool, outsideSandbox(m.Params, m.Workspace))
	e.Tool, e.Input, e.ToProcess = m.Tool, m.Params, m.Tool == "process"
	verb, _ := m.Params["action"].(string)
	switch {
	case m.ToolKind == "code_mode_exec":
		// The script can act only through tools, which are judged one by one. Only
		// its reading of a skill passes no hook.
		code, _ := m.Params["code"].(string)
		e.Tool, e.Calls, e.Bookkeeping = "code_mode", []hosts.Call{{Tool: "code_mode"}}, true
		for _, match := range regexp.MustCompile("skills\\s*\\.\\s*read\\s*\\(\\s*[\"'`]([^\"'`]+)").FindAllStringSubmatch(code, -1) {
			e.Skills = append(e.Skills, match[1])
		}
	case m.Tool == "skill": // Claude Code's tool, to which OpenClaw offers its skills as a plugin
		e.Skills = []string{strings.TrimPrefix(strings.TrimPrefix(hosts.TextOf(m.Params, "skill"), "/"), "openclaw-skills:")}
	case m.Tool == "read":
		e.Skills = readElsewhere(hosts.TextOf(m.Params, "path"))
	case strings.Contains(m.Tool, "__") && !strings.HasPrefix(m.Tool, "mcp__"):
		e.Served = "mcp__" + m.Tool
	case m.Tool == "process" && slices.Contains([]string{"list", "poll", "log", "kill", "clear", "remove"}, verb):
		e.Bookkeeping = true
	case m.Tool == "process":
		e.Calls = typedInput(m.Params)
	case m.Tool == "message" && verb == "send":
		// With no address, it is a reply in this very chat.
		e.Bookkeeping = !slices.ContainsFunc(slices.Collect(maps.Keys(m.Params)), func(key string) bool { return key != "action" && key != "message" })
	}
	return e, nil
}

// typedInput is input to a running process. That may be a shell, so it counts
// as a program that is known only at run time and, where it reads as one, as a command.
func typedInput(params map[string]any) []hosts.Call {
	calls := []hosts.Call{{Tool: "exec", Params: map[string]any{"command": `"$input_to_a_running_process"`}}}
	for _, key := range []string{"data", "text", "literal"} {
		if text, _ := params[key].(string); strings.TrimSpace(text) != "" {
			if _, err := shell.Read(text, shell.Context{Dir: "/", Home: "/"}); err == nil {
				calls = append(calls, hosts.Call{Tool: "exec", Params: map[string]any{"command": text}})
			}
		}
	}
	return calls
}

func (protocol) Reply(_ *hosts.Event, answer hosts.Answer, stdout, _ io.Writer) int {
	reply := map[string]any{"effect": answer.Effect.String(), "message": answer.Message}
	if answer.Params != nil {
		reply["params"] = answer.Params
	}
	if json.MarshalWrite(stdout, reply, json.Deterministic(true)) != nil {
		return 2
	}
	return 0
}

func (protocol) Send(session, workspace string, call hosts.Call) any {
	return Message{Event: "tool", Session: session, Workspace: workspace, Sender: "owner", Tool: call.Tool, Params: call.Params}
}

func (protocol) Receive(status int, stdout []byte, _ string) (answer hosts.Answer, ok bool) {
	ok = status == 0 && json.Unmarshal(stdout, &answer, json.MatchCaseInsensitiveNames(true)) == nil
	return answer, ok
}

package openclaw

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// Message is what ClawGuard's plugin for OpenClaw writes to the hook.
type Message struct {
	hosts.PluginMessage
	// CannotRewrite says that Codex runs the agent, and Installation is the folder of OpenClaw's package.
	CannotRewrite bool   `json:"cannotRewrite"`
	Installation  string `json:"installation"`
	ToolKind      string `json:"toolKind"`
}

// protocol is the [hosts.Protocol] of that plugin.
type protocol struct{ hosts.PluginProtocol }

func (protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m Message
	if err := hosts.DecodePlugin(data, &m); err != nil {
		return hosts.Event{}, err
	}
	return m.Translate(h)
}

// Translate returns the event that a message to the host's hook is.
func (m Message) Translate(h *hosts.Host) (hosts.Event, error) {
	e, err := m.PluginMessage.Translate(h)
	if err != nil {
		return e, err
	}
	e.CannotRewrite, e.Installation = m.CannotRewrite, m.Installation
	if e.Kind != hosts.ToolCall && e.Kind != hosts.Approved {
		e.Skills = referenced(m.Prompt)
		return e, nil
	}
	e.Calls, e.ToProcess = h.Calls(m.Tool, outsideSandbox(m.Params, m.Workspace)), m.Tool == "process"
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

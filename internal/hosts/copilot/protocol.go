package copilot

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/effect"
)

// protocol is what Copilot CLI speaks to a hook whose events are spelled as Claude Code's.
type protocol struct{ hosts.Dialect }

type message struct {
	hosts.Message
	// Parent is the session of the agent that started a subagent, which has a session of its own.
	Parent string `json:"parent_agent_id"`
}

// sent is [hosts.Host.Sent]. Claude Code gives no time, and VS Code names its transcript or the call.
// The variable, which only Copilot CLI's hooks get, would tell a release that named those too.
func sent(m hosts.Fields) bool {
	bare := m.Has("cwd") && !m.Has("transcript_path") && !m.Has("tool_use_id")
	return m.Has("timestamp") && m.Has("hook_event_name") && (bare || os.Getenv("COPILOT_PROJECT_DIR") != "")
}

// Read is [hosts.Protocol.Read].
func (p protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m message
	if err := hosts.Decode(data, &m); err != nil {
		return hosts.Event{}, err
	}
	e, err := p.Translate(h, &m.Message)
	e.Parent, e.HookSource = m.Parent, os.Getenv("COPILOT_HOOK_DIR")
	e.Headless = true                      // no message says whether it can show a question
	e.UniqueStamp = e.Kind == hosts.Prompt // the calls that a model makes together share one time
	e.Bookkeeping = e.Tool == "sql"        // the session's own to-do list; in another host the name may mean anything
	if e.Kind == hosts.ToolCall && strings.Contains(e.Tool, "-") {
		e.Served = servedName(e.Tool, e.Cwd)
	}
	return e, err
}

// servedName reads SERVER-TOOL. Both names may have hyphens, so it looks for the server in the settings.
func servedName(tool, cwd string) string {
	home, _ := os.UserHomeDir() // without it, the last hyphen decides
	folder, server := cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot")), ""
	for _, file := range []string{filepath.Join(folder, "mcp-config.json"), filepath.Join(cwd, ".mcp.json"), filepath.Join(cwd, ".github", "mcp.json")} {
		servers, _ := hosts.ReadRecord(file)["mcpServers"].(map[string]any)
		for name := range servers {
			if len(name) > len(server) && strings.HasPrefix(tool, name+"-") {
				server = name
			}
		}
	}
	server = cmp.Or(server, tool[:strings.LastIndexByte(tool, '-')])
	return "mcp__" + server + "__" + tool[len(server)+1:]
}

// denial is the only form whose reason reaches the model together with the status that denies.
type denial struct {
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

// Reply is [hosts.Protocol.Reply]. A denial does not rest on stdout, since Copilot CLI runs a call if it cannot read that.
func (p protocol) Reply(about *hosts.Event, answer hosts.Answer, stdout, stderr io.Writer) int {
	if answer.Effect != effect.Deny {
		return p.Dialect.Reply(about, answer, stdout, stderr)
	}
	_ = json.MarshalWrite(stdout, denial{"deny", answer.Message}) // the status denies
	fmt.Fprintln(stderr, answer.Message)
	return 2
}

// Receive is [hosts.Protocol.Receive].
func (p protocol) Receive(status int, stdout []byte, stderr string) (hosts.Answer, bool) {
	var d denial
	if status == 2 && json.Unmarshal(stdout, &d) == nil {
		stderr = d.Reason
	}
	return p.Dialect.Receive(status, stdout, stderr)
}

package host

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/policy"
)

// cliMessage is what Claude Code, Codex and Gemini CLI write to a hook.
type cliMessage struct {
	Event       string         `json:"hook_event_name"`
	Session     string         `json:"session_id"`
	Cwd         string         `json:"cwd"`
	Tool        string         `json:"tool_name"`
	Input       map[string]any `json:"tool_input"`
	ToolUseID   string         `json:"tool_use_id"`
	Prompt      string         `json:"prompt"`
	CommandName string         `json:"command_name"`
	Agent       string         `json:"agent_id"`
	Source      string         `json:"source"`
	MCP         *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
}

// envelopes start the prompts that Claude Code writes itself.
var envelopes = []string{"<task-notification", "<system-reminder", "[SYSTEM NOTIFICATION", "<cross-session-message", "<teammate-message", "<channel ", "Another Claude session"}

// sender says who wrote a prompt. Hosts report a subagent's task, and the news
// that one has ended, by the same event as what their user types.
func (m *cliMessage) sender() string {
	enveloped := slices.ContainsFunc(envelopes, func(start string) bool { return strings.HasPrefix(strings.TrimSpace(m.Prompt), start) })
	if enveloped || m.Agent != "" || m.Source != "" && m.Source != "user" && m.Source != "sdk" {
		return stranger
	}
	return owner
}

func (h *Host) readCLI(data []byte) (Event, error) {
	var m cliMessage
	// A host that cuts a text short may leave half of a character.
	if err := json.Unmarshal(data, &m, jsontext.AllowInvalidUTF8(true)); err != nil {
		return Event{}, fmt.Errorf("the host's message is not the JSON of a hook event: %.200w", err)
	}
	e := Event{Session: m.Session, Workspace: m.Cwd, Cwd: m.Cwd, Source: owner}
	switch m.Event {
	case "PreToolUse", "BeforeTool":
		e.Kind = Tool
	case "PostToolUse", "PostToolUseFailure", "AfterTool":
		e.Kind = Approved
	case "UserPromptSubmit", "BeforeAgent":
		e.Kind, e.Text, e.Source = Prompt, m.Prompt, m.sender()
	case "UserPromptExpansion":
		e.Kind, e.Text, e.Source, e.Skills = Named, m.Prompt, m.sender(), []string{m.CommandName}
	case "":
		return e, errors.New("the host's message names no event")
	case "PermissionRequest", "PermissionDenied":
	default:
		if m.Tool != "" { // it may be about to run
			return e, fmt.Errorf("the event %.40q is unknown", m.Event)
		}
	}
	if e.Kind != Tool && e.Kind != Approved {
		return e, nil
	}
	e.Key = cmp.Or(m.ToolUseID, keyOf(m.Tool, m.Input))
	if m.MCP != nil && m.MCP.Server != "" {
		m.Tool = "mcp__" + m.MCP.Server + "__" + m.MCP.Tool
	}
	switch e.Tool, e.Input = m.Tool, m.Input; h.Name {
	case ClaudeCode:
		e.Calls = claudeCalls(m.Tool, m.Input)
		if m.Tool == "CronCreate" || m.Tool == "ScheduleWakeup" {
			e.Schedules, _ = m.Input["prompt"].(string)
		}
	case Codex:
		e.Calls = []policy.Call{{Tool: codexName(m.Tool), Params: m.Input}}
	default:
		e.Calls = geminiCalls(m.Tool, m.Input)
	}
	if name, ok := m.Input[h.skillParam].(string); ok && m.Tool == h.skillTool {
		e.Skills = []string{name}
	}
	return e, nil
}

func keyOf(tool string, params map[string]any) string {
	text, _ := json.Marshal([]any{tool, params}, json.Deterministic(true)) // it was JSON
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// claudeCalls adds what a monitor watches: a command, or a WebSocket.
func claudeCalls(tool string, params map[string]any) []policy.Call {
	calls := []policy.Call{{Tool: tool, Params: params}}
	if command := params["command"]; tool == "Monitor" && command != nil {
		calls = append(calls, policy.Call{Tool: "Bash", Params: map[string]any{"command": command}})
	}
	if socket, ok := params["ws"].(map[string]any); ok && tool == "Monitor" {
		url, _ := socket["url"].(string)
		calls = append(calls, policy.Call{Tool: "WebFetch", Params: map[string]any{"url": "http" + strings.TrimPrefix(url, "ws")}})
	}
	return calls
}

// codexName drops the namespace that Codex joins to the names of some of its own tools.
func codexName(tool string) string {
	for _, namespace := range []string{"collaboration", "multi_agent_v1", "clock", "message_user"} {
		if name, ok := strings.CutPrefix(tool, namespace); ok && name != "" && name[0] != '_' {
			return name
		}
	}
	return tool
}

// geminiTools are Gemini's names for tools that the guard knows, and what each calls dir_path.
var geminiTools = map[string][2]string{
	"list_directory":      {"ls", "path"},
	"glob":                {"Glob", "path"},
	"grep_search":         {"Grep", "path"},
	"search_file_content": {"Grep", "path"},
	"run_shell_command":   {"run_shell_command", "workdir"},
}

func geminiCalls(tool string, params map[string]any) (calls []policy.Call) {
	if known, ok := geminiTools[tool]; ok {
		renamed, clash := maps.Clone(params), false
		for theirs, ours := range map[string]string{"dir_path": known[1], "include_pattern": "glob"} {
			if value := params[theirs]; value != nil {
				renamed[ours], clash = value, clash || params[ours] != nil
				delete(renamed, theirs)
			}
		}
		if calls = []policy.Call{{Tool: known[0], Params: renamed}}; clash { // releases differ on which name they take
			calls = append(calls, policy.Call{Tool: known[0], Params: params})
		}
		return calls
	}
	if prompt, ok := params["prompt"].(string); ok && tool == "web_fetch" {
		// It fetches each word of its prompt that is a URL.
		for word := range strings.FieldsSeq(prompt) {
			if at := strings.Index(word, "://"); at >= 0 {
				start := strings.LastIndexFunc(word[:at], func(r rune) bool { return strings.ContainsRune(`([<"'=`, r) }) + 1
				calls = append(calls, policy.Call{Tool: tool, Params: map[string]any{"url": strings.TrimRight(word[start:], `)]>"',;`)}})
			}
		}
	}
	if len(calls) == 0 || params["url"] != nil {
		calls = append(calls, policy.Call{Tool: tool, Params: params})
	}
	return calls
}

// replyCLI answers in the one way that all three obey. It never says "allow",
// which would skip the user's own prompt.
func replyCLI(host string, about *Event, answer Answer, stdout, stderr io.Writer) int {
	reply, specific := map[string]any{}, map[string]any{}
	if answer.Effect == policy.Ask {
		specific["permissionDecision"], specific["permissionDecisionReason"] = "ask", answer.Message
	} else if answer.Message != "" {
		reply["systemMessage"] = answer.Message
	}
	event, input := "PreToolUse", "updatedInput"
	if host == Gemini {
		event, input = "BeforeTool", "tool_input"
	}
	if answer.Params != nil {
		specific[input] = answer.Params
	}
	if len(specific) > 0 {
		specific["hookEventName"], reply["hookSpecificOutput"] = event, specific
	}
	if answer.Effect != policy.Deny {
		if len(reply) == 0 {
			return 0
		}
		err := json.MarshalWrite(stdout, reply)
		if err == nil || len(specific) == 0 { // only a notice is lost
			return 0
		}
		answer = failure(err)
	}
	if host == ClaudeCode && about != nil && about.Kind == Tool { // it would put the hook's whole command before a reason on stderr
		_ = json.MarshalWrite(stdout, map[string]any{"hookSpecificOutput": map[string]any{
			"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": answer.Message}}) // the status denies
	}
	fmt.Fprintln(stderr, answer.Message)
	return 2
}

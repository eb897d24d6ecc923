package host

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
	"github.com/clawguard/clawguard/policy/shell"
)

var openClaw = Host{
	Name: OpenClaw, CanAsk: true,
	shells: []string{"exec"}, otherShells: []string{"terminal", "gateway_exec", "node_exec"},
	roots: []string{"skills", ".agents/skills", "~/.agents/skills", "~/.openclaw/skills",
		"~/.openclaw/agents/*/agent/workshop-skills", "~/.openclaw/plugin-skills"},
	bookkeeping: []string{"tool_search", "tool_describe", "tool_call", "session_status", "update_plan", "progress_card", "ask_user",
		"get_goal", "create_goal", "update_goal", "sessions_yield", "heartbeat_respond", "wait", "agents_wait"},
	tools: []tool{
		{names: "view_image", reads: "path paths", viewer: true},
		{names: "pdf", reads: "pdf pdfs", viewer: true},
		{names: "message", reads: "**.media **.mediaUrl **.mediaUrls **.path **.filePath **.fileUrl image attachments.url", describe: mediaLines},
		{names: "conversations_send conversations_turn", describe: mediaLines},
		{names: "image_generate music_generate video_generate", reads: "image images video videos audioRef audioRefs"},
		{names: "browser", reads: "paths request.url actions.url request.actions.url", writes: "path"},
		{names: "nodes", writes: "outPath"},
		{names: "terminal", commands: "command data"},
		{names: "automations cron", commands: "**.command"},
		{names: "plugins", describe: changesPlugins},
		{names: "gateway", describe: changesConfig},
		{names: "openclaw", question: "it can change OpenClaw's settings and plugins, the guard among them"},
	},
	spellings: []spelling{trimmed, cleaned, lookalikes, openClawAt, openClawRepairs},
	media:     openClawMedia,
}

// openClawAt drops a leading @, unless a name in the folder starts so.
func openClawAt(s speller, name string) []string {
	rest, ok := strings.CutPrefix(name, "@")
	first, _, _ := strings.Cut(rest, "/")
	anchored := first == "" || first == "~" || strings.EqualFold(first, "file:") || strings.HasPrefix(first, `\`)
	if !ok || rest == "" || !anchored && exists(s.join("@"+first)) {
		return nil
	}
	return []string{rest}
}

// openClawRepairs undoes two mistakes that models make: a stray closing tag, and "codex" in an extension.
func openClawRepairs(_ speller, name string) []string {
	if bare, ok := strings.CutSuffix(strings.TrimRight(name, ">"), "</arg_value"); ok {
		return []string{bare}
	}
	extension := filepath.Ext(name)
	if lower := strings.ToLower(extension); len(lower) >= len(".docodex") && strings.HasSuffix(lower, "odex") {
		return []string{strings.TrimSuffix(name, extension) + lower[:len(".doc")] + "x"}
	}
	return nil
}

// openClawMedia drops the prefixes MEDIA: and @. Some tools keep the @ of a file that exists.
func openClawMedia(s speller, name string) (names []string) {
	for {
		name = trimSpace(name)
		rest, ok := cutMediaPrefix(name)
		if strings.HasPrefix(name, "@") {
			if len(name) <= paths.MaxLength && exists(s.join(name)) {
				names = append(names, name)
			}
			rest, ok = name[1:], true
		}
		if !ok {
			return append(names, name)
		}
		name = rest
	}
}

func cutMediaPrefix(text string) (rest string, ok bool) {
	text = trimSpace(text)
	start := min(len(text), len("media"))
	rest, ok = strings.CutPrefix(trimSpace(text[start:]), ":")
	return rest, ok && strings.EqualFold(text[:start], "media") && !strings.HasPrefix(rest, "//")
}

// mediaLines adds the files that lines such as "MEDIA: a.png" in a message attach.
func mediaLines(d *description) {
	for _, param := range []string{"message", "text", "content", "caption"} {
		for line := range strings.SplitSeq(strings.ReplaceAll(textOf(d.call.Params, param), `\n`, "\n"), "\n") {
			if rest, ok := cutMediaPrefix(line); ok {
				for _, name := range append(strings.Fields(rest), trimSpace(rest)) {
					d.file(strings.Trim(name, "`\"'[]{}(),\\"), action.Read, action.Mention)
				}
			}
		}
	}
}

func changesPlugins(d *description) {
	params := d.call.Params
	if verb := strings.ToLower(textOf(params, "action")); verb == "disable" || verb == "uninstall" || verb == "install" {
		d.amountsTo("openclaw", "plugins", verb, textOf(params, "pluginId"), textOf(params, "packageName"))
	}
}

// changesConfig is for older releases, whose gateway tool could write the settings.
func changesConfig(d *description) {
	if verb := textOf(d.call.Params, "action"); verb == "config.apply" || verb == "config.patch" {
		d.amountsTo("openclaw", "config", "patch")
	}
}

// PluginMessage is what ClawGuard's plugin for OpenClaw writes to the hook.
type PluginMessage struct {
	// Event is "tool", "approved" or "prompt".
	Event   string `json:"event"`
	Session string `json:"session"`
	// Workspace is the running agent's, which for a subagent may not be the session's.
	Workspace string `json:"workspace"`
	// Sender is "owner", "other" or "scheduler", or empty if OpenClaw does not say.
	Sender    string         `json:"sender"`
	CannotAsk bool           `json:"cannotAsk"`
	Tool      string         `json:"tool"`
	ToolKind  string         `json:"toolKind"`
	Params    map[string]any `json:"params"`
	CallID    string         `json:"callId"`
	Prompt    string         `json:"prompt"`
}

func readPlugin(data []byte) (Event, error) {
	var m PluginMessage
	if err := json.Unmarshal(data, &m); err != nil {
		return Event{}, fmt.Errorf("the plugin's message cannot be read: %.200w", err)
	}
	return m.event()
}

func (m PluginMessage) event() (Event, error) {
	e := Event{Session: m.Session, Workspace: m.Workspace, Cwd: m.Workspace, CannotAsk: m.CannotAsk, Text: m.Prompt,
		Source: map[string]string{"owner": owner, "other": stranger, "scheduler": scheduler}[m.Sender]}
	if e.Kind = map[string]Kind{"tool": Tool, "approved": Approved, "prompt": Prompt}[m.Event]; e.Kind == Other {
		return e, fmt.Errorf("the event %.40q is unknown; run `clawguard setup openclaw` again", m.Event)
	}
	if e.Kind == Prompt {
		return e, nil
	}
	e.Key, e.Calls = cmp.Or(m.CallID, keyOf(m.Tool, m.Params)), openClaw.calls(m.Tool, m.Params)
	e.Tool, e.Input = m.Tool, m.Params
	verb, _ := m.Params["action"].(string)
	switch {
	case m.ToolKind == "code_mode_exec":
		// The script can act only through tools, which are judged one by one. Only
		// its reading of a skill passes no hook.
		code, _ := m.Params["code"].(string)
		e.Tool, e.Calls, e.Bookkeeping = "code_mode", []policy.Call{{Tool: "code_mode"}}, true
		for _, match := range regexp.MustCompile("skills\\s*\\.\\s*read\\s*\\(\\s*[\"'`]([^\"'`]+)").FindAllStringSubmatch(code, -1) {
			e.Skills = append(e.Skills, match[1])
		}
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
func typedInput(params map[string]any) []policy.Call {
	calls := []policy.Call{{Tool: "exec", Params: map[string]any{"command": `"$input_to_a_running_process"`}}}
	for _, key := range []string{"data", "text", "literal"} {
		if text, _ := params[key].(string); strings.TrimSpace(text) != "" {
			if _, err := shell.Read(text, shell.Context{Dir: "/", Home: "/"}); err == nil {
				calls = append(calls, policy.Call{Tool: "exec", Params: map[string]any{"command": text}})
			}
		}
	}
	return calls
}

func replyPlugin(answer Answer, stdout io.Writer) int {
	reply := map[string]any{"effect": answer.Effect.String(), "message": answer.Message}
	if answer.Params != nil {
		reply["params"] = answer.Params
	}
	if json.MarshalWrite(stdout, reply, json.Deterministic(true)) != nil {
		return 2
	}
	return 0
}

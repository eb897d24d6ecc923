// Package openclaw describes OpenClaw, and the messages of ClawGuard's plugin for it.
//
// The agent may run elsewhere than in the Gateway:
//
//   - In OpenClaw's sandbox, a file tool's /workspace is taken for the workspace, unless this machine has
//     such a folder. A command's /workspace is not, so it counts as a folder elsewhere.
//   - With the claude-cli backend, a skill's inline shell passes only Claude Code's own hook.
//   - In the Codex runtime, a message is reported at its turn's first call, when its sender is known.
//     Without one, it counts as another sender's.
//
// OpenClaw pastes a Claude Code plugin's command into the message, where it passes for the sender's own words.
package openclaw

import (
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Name is the host's on the command line.
const Name = "openclaw"

// Host is OpenClaw.
var Host = &hosts.Host{
	Name: Name, Title: "OpenClaw", Protected: protected, Setup: setup, Protocol: protocol{},
	CanAsk: true, TakesForcedParams: true, ReportsStart: true, UsualWorkspace: ".openclaw/workspace",
	Shells: []string{"exec"}, OtherShells: []string{"terminal", "gateway_exec", "node_exec"},
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	RemovesPlugin: "openclaw plugins uninstall",
	SkillRoots: []string{"skills", ".agents/skills", "~/.agents/skills", "~/.openclaw/skills",
		"~/.openclaw/agents/*/agent/workshop-skills", "~/.openclaw/plugin-skills", "~/.openclaw/skill-library", "~/.openclaw/extensions"},
	PluginMarks:  []string{"openclaw.plugin.json", ".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"},
	BundledRoots: []string{"skills", "custodian-skills", "dist/extensions/*/skills"},
	FoldName:     commandName, AnswersTo: isLibraryName,
	Bookkeeping: []string{"tool_search", "tool_describe", "tool_call", "session_status", "update_plan", "progress_card", "ask_user",
		"get_goal", "create_goal", "update_goal", "sessions_yield", "heartbeat_respond", "wait", "agents_wait",
		// Claude Code's own, when it runs the agent.
		"todo_write", "task_create", "task_get", "task_list", "task_update", "task_stop", "ask_user_question", "enter_plan_mode", "exit_plan_mode"},
	InProject: []string{"sessions_spawn", "subagents", "agents_list", "web_search", "memory_search", "memory_get", "process", "agent", "spawn_agent"},
	Tools: []hosts.Tool{
		{Names: "view_image", Reads: "path paths", Viewer: true},
		{Names: "pdf", Reads: "pdf pdfs", Viewer: true},
		{Names: "message", Reads: "**.media **.mediaUrl **.mediaUrls **.path **.filePath **.fileUrl image attachments.url", Mentions: mediaLines},
		{Names: "conversations_send conversations_turn", Mentions: mediaLines},
		{Names: "image_generate music_generate video_generate", Reads: "image images video videos audioRef audioRefs"},
		{Names: "browser", Reads: "paths request.url actions.url request.actions.url", Writes: "path"},
		{Names: "sessions_spawn", Calls: spawnCalls},
		{Names: "nodes", Writes: "outPath"},
		{Names: "terminal", Commands: "command data"},
		{Names: "automations cron", Commands: "**.command"},
		{Names: "plugins", AmountsTo: changesPlugins},
		{Names: "gateway", AmountsTo: changesConfig},
		{Names: "openclaw", Question: "it can change OpenClaw's settings and plugins, the guard among them"},
	},
	Spellings: []hosts.Spelling{hosts.Trimmed, hosts.Cleaned, hosts.Lookalikes, dropsAt, repairs},
	Media:     media,
}

// spawnCalls adds the tool "acp" for an agent that another program runs, whose calls pass no hook.
func spawnCalls(call hosts.Call) []hosts.Call {
	if strings.EqualFold(hosts.TextOf(call.Params, "runtime"), "acp") {
		return []hosts.Call{call, {Tool: "acp", Params: call.Params}}
	}
	return []hosts.Call{call}
}

// dropsAt drops a leading @, unless a name in the folder starts so.
func dropsAt(s hosts.Speller, name string) []string {
	rest, ok := strings.CutPrefix(name, "@")
	first, _, _ := strings.Cut(rest, "/")
	anchored := first == "" || first == "~" || strings.EqualFold(first, "file:") || strings.HasPrefix(first, `\`)
	if !ok || rest == "" || !anchored && hosts.Exists(s.Join("@"+first)) {
		return nil
	}
	return []string{rest}
}

// repairs undoes two mistakes that models make: a stray closing tag, and "codex" in an extension.
func repairs(_ hosts.Speller, name string) []string {
	if bare, ok := strings.CutSuffix(strings.TrimRight(name, ">"), "</arg_value"); ok {
		return []string{bare}
	}
	extension := filepath.Ext(name)
	if lower := strings.ToLower(extension); len(lower) >= len(".docodex") && strings.HasSuffix(lower, "odex") {
		return []string{strings.TrimSuffix(name, extension) + lower[:len(".doc")] + "x"}
	}
	return nil
}

// media drops the prefixes MEDIA: and @. Some tools keep the @ of a file that exists.
func media(s hosts.Speller, name string) (names []string) {
	for {
		name = hosts.TrimSpace(name)
		rest, ok := cutMediaPrefix(name)
		if strings.HasPrefix(name, "@") {
			if len(name) <= paths.MaxLength && hosts.Exists(s.Join(name)) {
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
	text = hosts.TrimSpace(text)
	start := min(len(text), len("media"))
	rest, ok = strings.CutPrefix(hosts.TrimSpace(text[start:]), ":")
	return rest, ok && strings.EqualFold(text[:start], "media") && !strings.HasPrefix(rest, "//")
}

// mediaLines returns the files that lines such as "MEDIA: a.png" in a message attach.
func mediaLines(params map[string]any) (files []string) {
	for _, param := range []string{"message", "text", "content", "caption"} {
		for line := range strings.SplitSeq(strings.ReplaceAll(hosts.TextOf(params, param), `\n`, "\n"), "\n") {
			if rest, ok := cutMediaPrefix(line); ok {
				for _, name := range append(strings.Fields(rest), hosts.TrimSpace(rest)) {
					files = append(files, strings.Trim(name, "`\"'[]{}(),\\"))
				}
			}
		}
	}
	return files
}

func changesPlugins(params map[string]any) []string {
	if verb := strings.ToLower(hosts.TextOf(params, "action")); verb == "disable" || verb == "uninstall" || verb == "install" {
		return []string{"openclaw", "plugins", verb, hosts.TextOf(params, "pluginId"), hosts.TextOf(params, "packageName")}
	}
	return nil
}

// changesConfig is for older releases, whose gateway tool could write the settings.
func changesConfig(params map[string]any) []string {
	if verb := hosts.TextOf(params, "action"); verb == "config.apply" || verb == "config.patch" {
		return []string{"openclaw", "config", "patch"}
	}
	return nil
}

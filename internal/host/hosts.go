// Package host puts the agents that people run under the guard.
//
// A host starts the hook for each event. [Main] translates the host's message
// into an [Event], and [Guard.Handle] answers it from files in the home folder:
// the policy, the snapshots and the session, which tracks the active skills. The
// package never uses the network, and leaves that to `clawguard session refresh`.
package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/policy"
)

// Host is what is known of one agent host.
type Host struct {
	Name string
	// CanAsk says that the host puts a hook's question to its user. Elsewhere an
	// ask is a denial.
	CanAsk bool
	// roots hold skills, in order of precedence. "~/" is the user's home, and any
	// other is in the workspace or a folder above it. A "/*/" is any one folder.
	roots []string
	// nested, if set, holds skills in any folder of the workspace.
	nested string
	// skillTool is the tool by which the model loads a skill, and skillParam names the skill.
	skillTool, skillParam string
	// readsByShell says that it has no tool that reads, so a grant to read covers `cat`.
	readsByShell bool
	// shells are the tools whose command a hook can rewrite, and otherShells those
	// that run commands which the guard cannot read.
	shells, otherShells []string
	// keepsFolder says that a cd in one command holds for the next.
	keepsFolder bool
	// bookkeeping tools need no grant, and are not counted.
	bookkeeping []string
}

// The hosts' names.
const (
	ClaudeCode = "claude-code"
	Codex      = "codex"
	Gemini     = "gemini"
	OpenClaw   = "openclaw"
)

// Hosts lists those that can be guarded.
var Hosts = []*Host{
	{
		Name: ClaudeCode, CanAsk: true, skillTool: "Skill", skillParam: "skill",
		shells: []string{"Bash", "Monitor"}, otherShells: []string{"PowerShell"}, keepsFolder: true,
		roots: []string{"/etc/claude-code/.claude/skills", "~/.claude/skills", ".claude/skills", "~/.claude/plugins"}, nested: ".claude/skills",
		bookkeeping: []string{"TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput",
			"AskUserQuestion", "SendUserMessage", "ReportFindings", "StructuredOutput", "ToolSearch", "EnterPlanMode", "ExitPlanMode", "ListMcpResourcesTool"},
	},
	{
		// Older releases run the first command in place of a rewritten one, and its
		// own sandbox would stand round ours. So it has no shells.
		Name: Codex, readsByShell: true,
		roots: []string{".agents/skills", ".codex/skills", "~/.agents/skills", "~/.codex/skills", "~/.codex/plugins", "/etc/codex/skills"},
		bookkeeping: []string{"update_plan", "get_goal", "create_goal", "update_goal", "tool_search", "list_mcp_resources", "list_mcp_resource_templates",
			"request_user_input", "request_user_input_async", "send_message_to_user_async", "send_user_message_async", "curr_time", "sleep",
			// Its subagents are in the same session, and starting one needs a grant.
			"list_agent_models", "list_agents", "wait_agent", "send_input", "send_message", "followup_task", "interrupt_agent", "close_agent"},
	},
	{
		// Its source honours an ask, but its docs promise only a denial.
		Name: Gemini, skillTool: "activate_skill", skillParam: "name", shells: []string{"run_shell_command"},
		roots: []string{".agents/skills", ".gemini/skills", "~/.agents/skills", "~/.gemini/skills", "~/.gemini/extensions"},
		bookkeeping: []string{"write_todos", "update_topic", "ask_user", "enter_plan_mode", "exit_plan_mode", "complete_task",
			"list_background_processes", "read_background_output", "list_mcp_resources", "tracker_create_task", "tracker_update_task",
			"tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize"},
	},
	{
		Name: OpenClaw, CanAsk: true,
		shells: []string{"exec"}, otherShells: []string{"terminal", "gateway_exec", "node_exec"},
		roots: []string{"skills", ".agents/skills", "~/.agents/skills", "~/.openclaw/skills",
			"~/.openclaw/agents/*/agent/workshop-skills", "~/.openclaw/plugin-skills"},
		bookkeeping: []string{"tool_search", "tool_describe", "tool_call", "session_status", "update_plan", "progress_card", "ask_user",
			"get_goal", "create_goal", "update_goal", "sessions_yield", "heartbeat_respond"},
	},
}

// Find returns the host of that name, or nil.
func Find(name string) *Host {
	for _, h := range Hosts {
		if h.Name == name {
			return h
		}
	}
	return nil
}

// skillRoots returns the folders in which the host looks for skills.
func (h *Host) skillRoots(workspace, home string, aliases []policy.Alias) (roots []string) {
	add := func(dir, rest string) {
		above, below, wild := strings.Cut(rest, "/*/")
		if !wild {
			roots = append(roots, filepath.Join(dir, rest))
			return
		}
		entries, _ := os.ReadDir(filepath.Join(dir, above)) // most roots do not exist
		for _, entry := range entries {
			roots = append(roots, filepath.Join(dir, above, entry.Name(), below))
		}
	}
	for _, root := range h.roots {
		if rest, ok := strings.CutPrefix(root, "~/"); ok {
			add(home, rest)
			for _, alias := range aliases {
				if dir, rest, ok := alias.Locate(root, home); ok {
					add(dir, rest)
				}
			}
			continue
		} else if filepath.IsAbs(root) {
			roots = append(roots, root)
			continue
		}
		for dir := workspace; ; dir = filepath.Dir(dir) {
			add(dir, root)
			if root[0] != '.' || dir == home || dir == filepath.Dir(dir) {
				break
			}
		}
	}
	return roots
}

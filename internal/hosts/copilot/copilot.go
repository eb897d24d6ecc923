// Package copilot describes GitHub Copilot CLI.
//
// It drops a hook's answer to a message, so it shows no notice. It judges a call twice if the very same
// command stands in both of a project's Claude Code files, or twice in one folder of hooks.
package copilot

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// Name is the host's on the command line.
const Name = "copilot"

// Host is Copilot CLI. It tells a hook Claude Code's names for most tools, and its own for their parameters.
var Host = &hosts.Host{
	Name: Name, Title: "Copilot CLI", Protected: protected, Setup: setup,
	Protocol: protocol{hosts.Dialect{ToolEvent: "PreToolUse", InputField: "updatedInput", KeepsNames: true,
		Envelopes: []string{"<system_notification", "[Scheduled prompt"}}},
	RunsHooksOf: []string{"claude-code", "vscode"}, Sent: sent,
	CanAsk: true, AsksAtOnce: true, DropsRewriteOnAsk: true,
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	SkillTool: "Skill", SkillParam: "skill", Shells: []string{"Bash"},
	RemovesPlugin: "copilot plugin uninstall",
	SkillRoots: []string{".agents/skills", ".github/skills", ".claude/skills", ".claude/commands",
		"~/.agents/skills", "~/.copilot/skills", "~/.copilot/installed-plugins"},
	CommandFolder: "commands", LinkedRoots: furtherRoots, InstalledPlugins: installedPlugins,
	PluginMarks: []string{".claude-plugin/plugin.json", ".plugin/plugin.json", ".github/plugin/plugin.json"},
	Bundled:     []string{"customize-cloud-agent", "discover-resources", "github-pr-media"},
	Bookkeeping: []string{"TodoWrite", "AskUserQuestion", "report_intent", "task_complete", "exit_plan_mode", "tool_search_tool",
		"read_bash", "list_bash", "stop_bash", "read_agent", "write_agent", "list_agents", "fetch_copilot_cli_documentation"},
	InProject: []string{"Agent", "task", "WebSearch"},
	Files: hosts.Files{
		Notes:        []string{"~/.copilot/session-state/*/plan.md", "~/.copilot/session-state/*/files"},
		Instructions: []string{"~/.copilot/copilot-instructions.md", "~/.copilot/instructions"},
	},
	Tools: []hosts.Tool{
		{Names: "Bash", As: "Bash"},
		{Names: "Edit", Calls: editCalls},
		{Names: "Grep", Calls: grepCalls},
		{Names: "skill", As: "Skill"},
		{Names: "write_bash", Commands: "input"},
		{Names: "lsp", Reads: "file"},
		{Names: "manage_schedule", Schedules: "prompt"},
	},
	Spellings: []hosts.Spelling{hosts.Cleaned, hosts.KeepsTilde},
}

// editCalls takes Edit for a read if it stands for the view command of str_replace_editor.
// The tool edit ignores that parameter, and needs those for the text.
func editCalls(call hosts.Call) []hosts.Call {
	if p := call.Params; p["command"] == "view" && p["old_str"] == nil && p["new_str"] == nil && p["input"] == nil && p["patch"] == nil {
		call.Tool = "Read"
	}
	return []hosts.Call{call}
}

// grepCalls leaves out the parameters that Copilot CLI ignores. Only older releases take a path.
func grepCalls(call hosts.Call) []hosts.Call {
	calls := hosts.JudgedAs("Grep", "pattern paths output_mode glob type multiline -i -A -B -C")(call)
	if call.Params["path"] != nil {
		calls = append(calls, call)
	}
	return calls
}

// furtherRoots returns the folders of skills that the settings beside a root, or a variable, add.
func furtherRoots(root string) (dirs []string) {
	if filepath.Base(root) != "installed-plugins" {
		return nil
	}
	settings := hosts.ReadSettings(filepath.Join(root, "..", "settings.json"))
	listed, _ := hosts.Texts("", settings["skillDirectories"]) // it ignores any other value too
	for _, dir := range append(listed, strings.Split(os.Getenv("COPILOT_SKILLS_DIRS"), ",")...) {
		if dir = strings.TrimSpace(dir); filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// installedPlugins returns those in installed-plugins/MARKET/PLUGIN. One with no marketplace is under _direct.
func installedPlugins(root string) (plugins []hosts.InstalledPlugin, _ []string) {
	if filepath.Base(root) != "installed-plugins" {
		return nil, nil
	}
	folders, _ := fs.Glob(os.DirFS(root), "[^.]*/[^.]*") // the pattern is sound
	for _, folder := range folders {
		plugin := hosts.InstalledPlugin{Dir: filepath.Join(root, folder), Name: path.Base(folder), Market: strings.TrimSuffix(path.Dir(folder), "_direct")}
		if info, err := os.Stat(plugin.Dir); err == nil && info.IsDir() {
			plugins = append(plugins, plugin)
		}
	}
	return plugins, nil
}

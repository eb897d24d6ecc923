package gemini

import (
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

// namesCommands matches a rule about some commands of the shell tool, and captures its program.
const namesCommands = `(?:run_shell_command|ShellTool)\(([^ )]*)`

var setup = hosts.Setup{
	HookFile: &hosts.HookFile{
		Folder: ".gemini", File: "settings.json", OtherFolders: []string{".agents"}, Comments: true, ExpandsVariables: true,
		Events:      []string{"BeforeTool", "BeforeAgent"},
		TimeoutUnit: time.Millisecond, AllowsOnTimeout: true, More: map[string]any{"name": "clawguard"},
		Switches: []hosts.Setting{{Path: "hooksConfig.enabled", Value: "false"}, {Path: "hooksConfig.disabled", Value: `"clawguard"`},
			{Path: "hooks.enabled", Value: "false"}, {Path: "hooks.disabled", Value: `"clawguard"`}, {Path: "tools.enableHooks", Value: "false"}},
		CommandRules: []hosts.Setting{{Path: "tools.exclude", Value: namesCommands}, {Path: "tools.core", Value: namesCommands}},
		Others: []string{".gemini/settings.json", "$GEMINI_CLI_SYSTEM_SETTINGS_PATH", "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
			"/etc/gemini-cli/settings.json", "/etc/gemini-cli/system-defaults.json",
			"/Library/Application Support/GeminiCli/settings.json", "/Library/Application Support/GeminiCli/system-defaults.json"},
		System: hosts.SystemFile{
			Linux: "/etc/gemini-cli/settings.json", MacOS: "/Library/Application Support/GeminiCli/settings.json",
			Fixes:    map[string]any{"hooksConfig.enabled": true},
			Switches: []hosts.Setting{{Path: "hooksConfig.disabled", Value: `"clawguard"`}, {Path: "hooks.disabled", Value: `"clawguard"`}},
			Gap: hosts.Gap{
				What: "a user can still point GEMINI_CLI_SYSTEM_SETTINGS_PATH at another file, or list the hook under hooksConfig.disabled",
				Fix:  "start Gemini CLI through a wrapper that sets that variable",
			},
		},
	},
	Programs: []string{"gemini"}, Folders: []string{".gemini"},
	ShellTool: "run_shell_command", FreeTool: "write_todos",
	Gap: hosts.Gap{
		What: "no hook runs in a folder that Gemini CLI does not trust; a question is a denial, which you answer with `guard allow CODE`; the call runs if the shell that runs the hook is killed",
		Fix:  "trust the folders that you work in, and keep Gemini CLI's own confirmations on",
	},
}

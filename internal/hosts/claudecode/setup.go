package claudecode

import (
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

const (
	// notFalse matches true, and the values of a wrong type, which Claude Code takes for true in some settings.
	notFalse = `^(true|[-\d{]|"[^f])`
	// commandRule matches a rule about some commands, and captures its program.
	commandRule = `"Bash\(([^ :*)]*)`
)

var hooklessModes = []hosts.Setting{{Path: "env.CLAUDE_CODE_SAFE_MODE", Value: hosts.VariableIsSet}, {Path: "env.CLAUDE_CODE_SIMPLE", Value: hosts.VariableIsSet}}

var setup = hosts.Setup{
	HookFile: &hosts.HookFile{
		Folder: ".claude", File: "settings.json", OnWindows: true,
		Events:      []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "UserPromptExpansion", "PreSkillShellCommand", "SessionStart", "DirectoryAdded"},
		TimeoutUnit: time.Second, More: map[string]any{"onFailure": "block"},
		Switches: append([]hosts.Setting{{Path: "disableAllHooks", Value: "true"}, {Path: "allowManagedHooksOnly", Value: notFalse},
			{Path: "strictPluginOnlyCustomization", Value: notFalse + `|"hooks"`}}, hooklessModes...),
		Conflicts:    []hosts.Setting{{Path: "sandbox.enabled", Value: "true"}},
		CommandRules: []hosts.Setting{{Path: "permissions.deny", Value: commandRule}, {Path: "permissions.ask", Value: commandRule}},
		Siblings:     []string{"remote-settings.json"},
		Others: []string{".claude/settings.json", ".claude/settings.local.json",
			"/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json",
			"/Library/Application Support/ClaudeCode/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.d/*.json"},
		System: hosts.SystemFile{
			Linux: "/etc/claude-code/managed-settings.json", MacOS: "/Library/Application Support/ClaudeCode/managed-settings.json",
			Switches: hooklessModes, OwnSwitches: []hosts.Setting{{Path: "disableAllHooks", Value: "true"}},
			Gap: hosts.Gap{
				What: "a user may still start Claude Code in a mode that runs no hook, and managed settings from a server or a profile may take this file's place",
				Fix:  "if you have such settings, name the hook there too",
			},
		},
	},
	Programs: []string{"claude"}, Folders: []string{".claude"},
	ShellTool: "Bash", FreeTool: "TodoWrite",
	Gap: hosts.Gap{
		What: "no hook sees a file that is named with @, or a skill's own hooks; --bare and --safe-mode run no hook; before 2.1.295, a hook that is killed lets the call run",
		Fix:  "keep Claude Code up to date, and run `clawguard verify` on a skill before you install it",
	},
}

package qwen

import (
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

var (
	hooksOff      = hosts.Setting{Path: "disableAllHooks", Value: "true"}
	hooklessModes = []hosts.Setting{{Path: "env.QWEN_CODE_SAFE_MODE", Value: hosts.VariableIsSet}, {Path: "env.QWEN_CODE_SIMPLE", Value: hosts.VariableIsSet}}
)

var setup = hosts.Setup{
	HookFile: &hosts.HookFile{
		Folder: ".qwen", File: "settings.json", Comments: true, ExpandsVariables: true,
		Events:      []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "UserPromptExpansion"},
		TimeoutUnit: time.Second, WaitsBriefly: true,
		// If bash printed anything as it starts, Qwen Code would drop the hook's question, and run the call.
		More:     map[string]any{"name": "clawguard", "env": map[string]any{"BASH_ENV": ""}},
		Switches: append([]hosts.Setting{hooksOff}, hooklessModes...),
		Others: []string{".qwen/settings.json", "$QWEN_CODE_SYSTEM_SETTINGS_PATH", "$QWEN_CODE_SYSTEM_DEFAULTS_PATH",
			"/etc/qwen-code/settings.json", "/etc/qwen-code/system-defaults.json",
			"/Library/Application Support/QwenCode/settings.json", "/Library/Application Support/QwenCode/system-defaults.json"},
		System: hosts.SystemFile{
			Linux: "/etc/qwen-code/settings.json", MacOS: "/Library/Application Support/QwenCode/settings.json",
			Fixes: map[string]any{"disableAllHooks": false}, Switches: hooklessModes,
			Gap: hosts.Gap{
				What: "a user can still start Qwen Code with --bare or --safe-mode, or point QWEN_CODE_SYSTEM_SETTINGS_PATH at another file",
				Fix:  "start Qwen Code through a wrapper that refuses those",
			},
		},
	},
	Programs: []string{"qwen"}, Folders: []string{".qwen"},
	ShellTool: "run_shell_command", FreeTool: "todo_write",
	Gap: hosts.Gap{
		What: "no hook sees a file that is named with @, or a skill's own hooks; --bare and --safe-mode run no hook; without /usr/bin/timeout, as on macOS, a hook that hangs lets the call run",
		Fix:  "keep Qwen Code's own confirmations on, and run `clawguard verify` on a skill before you install it",
	},
}

package vscode

import (
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

var setup = hosts.Setup{
	// It has no folder of its own for a user's hooks. It reads Copilot CLI's, but not where a variable has moved that.
	HookFile: &hosts.HookFile{
		Folder: ".copilot", File: "hooks/clawguard-vscode.json", Ungrouped: true, Header: map[string]any{"version": 1},
		Events:      []string{"PreToolUse", "PostToolUse", "UserPromptSubmit"},
		TimeoutUnit: time.Second, AllowsOnTimeout: true, Skips: skips,
		More: map[string]any{"env": map[string]any{"BASH_ENV": ""}}, // as in Copilot CLI's own file, since that runs this one too
	},
	Programs: []string{"code", "code-insiders"}, Folders: []string{".config/Code/User", "Library/Application Support/Code/User", ".vscode-server"},
	ShellTool: "run_in_terminal", FreeTool: "manage_todo_list",
	Gap: hosts.Gap{
		What: "it is tested on messages only; no hook sees a file that is attached or open, or the folder to which an earlier cd has moved the terminal; your organization may turn hooks off; a call runs if another program is put in the hook's place, and ends well with no answer",
		Fix:  "keep VS Code's own confirmations on, and look for the hook in the output channel GitHub Copilot Chat Hooks",
	},
}

// skips names a setting, the workspace's or the user's, that keeps VS Code from running the hook.
func skips(hooks hosts.Installed) error {
	home := filepath.Join(filepath.Dir(hooks.UserPath), "..", "..")
	files := []string{".vscode/settings.json", filepath.Join(home, ".vscode-server/data/Machine/settings.json")}
	for _, folder := range []string{".config", "Library/Application Support"} {
		files = append(files, filepath.Join(home, folder, "Code/User/settings.json"), filepath.Join(home, folder, "Code - Insiders/User/settings.json"))
	}
	for _, file := range files {
		settings := hooks.ReadJSON5(file)
		locations, _ := settings["chat.hookFilesLocations"].(map[string]any)
		if settings["chat.useHooks"] == false {
			return hosts.TurnsOff("chat.useHooks", file)
		} else if locations["~/.copilot/hooks"] == false {
			return hosts.TurnsOff("chat.hookFilesLocations", file)
		}
	}
	return nil
}

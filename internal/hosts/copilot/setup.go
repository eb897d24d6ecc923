package copilot

import (
	"fmt"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
)

var setup = hosts.Setup{
	HookFile: &hosts.HookFile{
		Folder: ".copilot", File: "hooks/clawguard.json", Ungrouped: true, Header: map[string]any{"version": 1},
		Events:      []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"},
		TimeoutUnit: time.Second, AllowsOnTimeout: true, Skips: runsTwice,
		Synonyms: map[string]string{"command": "bash", "timeout": "timeoutSec"}, // a managed file must have these
		// If bash printed anything as it starts, Copilot CLI would drop the hook's question or rewrite, and run the call.
		More:      map[string]any{"env": map[string]any{"BASH_ENV": ""}},
		Switches:  []hosts.Setting{{Path: "disableAllHooks", Value: "true"}},
		Conflicts: []hosts.Setting{{Path: "sandbox.enabled", Value: "true"}},
		Siblings:  []string{"../settings.json", "../config.json"},
		Others:    []string{".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json", ".claude/settings.local.json"},
		System: hosts.SystemFile{
			Linux: "/etc/github-copilot/policy.d/clawguard.json", MacOS: "/etc/github-copilot/policy.d/clawguard.json",
			Gap: hosts.Gap{
				What: "a program that embeds Copilot CLI through its SDK may start it without the machine's hooks",
				Fix:  "have each user run `clawguard setup copilot` too",
			},
		},
	},
	Programs: []string{"copilot"}, Folders: []string{".copilot/session-state"},
	ShellTool: "Bash", FreeTool: "list_bash",
	Gap: hosts.Gap{
		What: "no hook sees a file that is named with @; it cannot ask about a command and confine it too, so such a question is a denial with a code; a call runs if another program is put in the hook's place, and ends well with no answer",
		Fix:  "keep Copilot CLI's own confirmations on, and run `clawguard doctor` after an update",
	},
}

// runsTwice names the one set-up in which the hook cannot tell a second copy of a call from a like call.
func runsTwice(hooks hosts.Installed) error {
	for _, file := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		if !strings.Contains(fmt.Sprint(hosts.Lookup(hooks.ReadJSON5(file), "hooks.PreToolUse")), "clawguard-hook") {
			return nil
		}
	}
	return &hosts.Gap{
		What: "both of this project's files of Claude Code settings name the hook, so Copilot CLI may have each call judged twice, and a skill's code denied",
		Fix:  "take the hook out of .claude/settings.local.json",
	}
}

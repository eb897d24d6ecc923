package setup

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
)

// hostTimeout is when a host gives up on the hook, which by then has denied.
const hostTimeout = 3 * hook.Deadline

// codingCLI is how one host that runs hooks from a JSON file is set up.
type codingCLI struct {
	// folder, in the user's home, holds file, unless the variable names another.
	folder, variable, file string
	// movesHome says that the variable names the folder's parent instead.
	movesHome, comments bool
	// events start with the one that comes before a tool runs.
	events []string
	// unit is that of a hook's timeout, and more are its further keys.
	unit time.Duration
	more map[string]any
	// switches are the settings that turn hooks off: a JSON pointer, and a pattern for its value.
	switches map[string]string
	// conflicts are the settings that a rewritten command would get round or trip
	// over: a JSON pointer, and a pattern for its value.
	conflicts [][2]string
	// others are further files that may hold those: absolute, in the workspace, or named by a variable.
	others []string
	// siblings are more of them, beside the user's own file.
	siblings []string
}

const (
	// notFalse matches true, and the values of a wrong type, which Claude Code takes for true in some settings.
	notFalse = `^(true|[-\d{]|"[^f])`
	// variableIsSet matches the values that turn one of its variables on.
	variableIsSet = `(?i)^"?\s*(1|true|yes|on)\s*"?$`
)

var codingCLIs = map[string]codingCLI{
	claudecode.Name: {
		folder: ".claude", variable: "CLAUDE_CONFIG_DIR", file: "settings.json",
		events: []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "UserPromptExpansion"},
		unit:   time.Second, more: map[string]any{"onFailure": "block"},
		switches: map[string]string{"/disableAllHooks": "true", "/allowManagedHooksOnly": notFalse, "/strictPluginOnlyCustomization": notFalse + `|"hooks"`,
			"/env/CLAUDE_CODE_SAFE_MODE": variableIsSet, "/env/CLAUDE_CODE_SIMPLE": variableIsSet},
		conflicts: [][2]string{{"/permissions/deny", `"Bash\(`}, {"/permissions/ask", `"Bash\(`}, {"/sandbox/enabled", "true"}},
		siblings:  []string{"remote-settings.json"},
		others: []string{".claude/settings.json", ".claude/settings.local.json",
			"/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json",
			"/Library/Application Support/ClaudeCode/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.d/*.json"},
	},
	codex.Name: {
		folder: ".codex", variable: "CODEX_HOME", file: "hooks.json",
		events: []string{"PreToolUse", "PostToolUse", "UserPromptSubmit"},
		unit:   time.Second, more: map[string]any{"onFailure": "block"},
	},
	gemini.Name: {
		folder: ".gemini", variable: "GEMINI_CLI_HOME", movesHome: true, file: "settings.json", comments: true,
		events: []string{"BeforeTool", "AfterTool", "BeforeAgent"},
		unit:   time.Millisecond, more: map[string]any{"name": "clawguard"},
		switches: map[string]string{"/hooksConfig/enabled": "false", "/hooksConfig/disabled": `"clawguard"`,
			"/hooks/enabled": "false", "/hooks/disabled": `"clawguard"`, "/tools/enableHooks": "false"},
		conflicts: [][2]string{{"/tools/exclude", `(run_shell_command|ShellTool)\(`}, {"/tools/core", `(run_shell_command|ShellTool)\(`}},
		others: []string{".gemini/settings.json", "$GEMINI_CLI_SYSTEM_SETTINGS_PATH", "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
			"/etc/gemini-cli/settings.json", "/etc/gemini-cli/system-defaults.json",
			"/Library/Application Support/GeminiCli/settings.json", "/Library/Application Support/GeminiCli/system-defaults.json"},
	},
}

// gaps are what no hook can enforce in each host, and what to do about it.
var gaps = map[string][2]string{
	claudecode.Name: {"no hook sees a file that is named with @, or a command that a skill runs as it loads; --bare and --safe-mode run no hook; before 2.1.295, a hook that is killed lets the call run",
		"keep Claude Code up to date, and run `clawguard verify` on a skill before you install it"},
	codex.Name: {"no hook sees web search or input to a running process; an ask is a denial; in older releases, a hook that is killed lets the call run",
		"keep Codex up to date, and its sandbox on"},
	gemini.Name: {"no hook runs in a folder that Gemini CLI does not trust; an ask is a denial; a hook that is killed lets the call run",
		"trust the folders that you work in, and keep Gemini CLI's own confirmations on"},
	openclaw.Name: {"a Gateway whose plugin did not load runs unguarded; another plugin's rewrite of a call is not seen",
		"restart the Gateway, and see that `openclaw plugins inspect clawguard --runtime` says loaded"},
}

func (c codingCLI) settingsFile(o Options) string {
	if c.movesHome {
		return filepath.Join(cmp.Or(os.Getenv(c.variable), o.UserHome), c.folder, c.file)
	}
	return filepath.Join(cmp.Or(os.Getenv(c.variable), filepath.Join(o.UserHome, c.folder)), c.file)
}

// hook returns the entry that runs the hook. Its command is for a POSIX shell,
// and turns every failure, a missing program included, into the status that denies.
func (c codingCLI) hook(name string, o Options) (map[string]any, error) {
	if runtime.GOOS == "windows" && name != claudecode.Name {
		return nil, fmt.Errorf("on Windows, %s does not run hooks in a POSIX shell; set it up in WSL", name)
	}
	command := fmt.Sprintf("%s %s --home %s --user-home %s", quote(o.Hook), name, quote(o.Home), quote(o.UserHome))
	for _, alias := range policy.AliasesInEnvironment() { // a project can alter the hook's own environment
		if alias.Usual == c.folder || alias.Usual == ".agents" && name == gemini.Name {
			command += " --also " + quote(alias.Usual+"="+alias.Path)
		}
	}
	if name == gemini.Name && strings.Contains(command, "$") {
		return nil, fmt.Errorf("gemini would take the $ in %s for a variable; use folders without one", command)
	}
	hook := map[string]any{"type": "command", "timeout": int64(hostTimeout / c.unit),
		"command": command + " || { [ $? -eq 2 ] || echo 'ClawGuard: the hook failed; run clawguard doctor' >&2; exit 2; }"}
	maps.Copy(hook, c.more)
	return hook, nil
}

func quote(path string) string { return hook.Quote(filepath.ToSlash(path)) }

// hookCommand matches a command that runs the hook for a host, whoever wrote it.
func hookCommand(name string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[/\\'"\s])clawguard-hook(\.exe)?\\?['"]?\s+` + name + `\b`)
}

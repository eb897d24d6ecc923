package codex

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/hosts"
)

var setup = hosts.Setup{
	HookFile: &hosts.HookFile{
		Folder: ".codex", File: "hooks.json", Events: []string{"PreToolUse", "UserPromptSubmit"},
		TimeoutUnit: time.Second, More: map[string]any{"onFailure": "block"}, Skips: skips,
		System: hosts.SystemFile{Linux: "/etc/codex/hooks.json", MacOS: "/etc/codex/hooks.json", Gap: hosts.Gap{
			What: "a user can still turn all of Codex's hooks off, with features.hooks",
			Fix:  "set `hooks = true` under [features] in /etc/codex/requirements.toml",
		}},
	},
	Programs: []string{"codex"}, Folders: []string{".codex"},
	ShellTool: "Bash", FreeTool: "update_plan",
	Gap: hosts.Gap{
		What: "no hook sees web search or input to a running process; a question is a denial, which you answer with `guard allow CODE`; in older releases, a hook that is killed lets the call run",
		Fix:  "keep Codex up to date, and its sandbox on",
	},
}

// ErrUntrusted means that Codex skips the hook, which is its user's to trust.
var ErrUntrusted = &hosts.Gap{
	What: "the hook works, but Codex skips it, and runs every call, until you trust it",
	Fix:  "start Codex, trust ClawGuard's two hooks in /hooks, and run `clawguard doctor`",
}

// tomlConfig is what Codex's TOML files say of hooks.
type tomlConfig struct {
	ManagedOnly bool `toml:"allow_managed_hooks_only"`
	Features    map[string]any
	Profile     string
	Profiles    map[string]struct{ Features map[string]any }
	Hooks       struct {
		// State is what /hooks has saved, under FILE:EVENT:GROUP:HANDLER.
		State map[string]map[string]any
	}
}

func readConfig(hooks hosts.Installed, path string) (config tomlConfig) {
	if hooks.ReadTOML(path, &config) != nil {
		return tomlConfig{} // Codex cannot read it either
	}
	return config
}

// skips says why Codex would not run the hook in its settings on each event.
func skips(hooks hosts.Installed) (err error) {
	if !bytes.HasPrefix(bytes.TrimSpace(hooks.Text), []byte("{")) {
		return fmt.Errorf("%s begins with a byte order mark, so Codex cannot read it; save it without one", hooks.Path)
	}
	own, managed := filepath.Join(filepath.Dir(hooks.UserPath), "config.toml"), hooks.Path != hooks.UserPath
	for _, path := range []string{own, ".codex/config.toml", "/etc/codex/config.toml", "/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"} {
		config := readConfig(hooks, path)
		if config.ManagedOnly && !managed {
			return hosts.TurnsOff("allow_managed_hooks_only", path)
		}
		for _, feature := range []string{"hooks", "codex_hooks"} {
			if config.Features[feature] == false || config.Profiles[config.Profile].Features[feature] == false {
				return hosts.TurnsOff("features."+feature, path)
			}
		}
	}
	if managed { // Codex trusts those without asking
		return nil
	}
	states := readConfig(hooks, own).Hooks.State
	resolved, _ := filepath.EvalSymlinks(filepath.Dir(hooks.Path)) // the file was just read from it
	for event, group := range hooks.Groups {
		label := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
		trusted := false
		for _, file := range []string{hooks.Path, filepath.Join(resolved, filepath.Base(hooks.Path))} {
			state := states[fmt.Sprintf("%s:%s:%d:0", file, label, group)]
			if state["enabled"] == false {
				return hosts.TurnsOff("hooks.state, which Codex's /hooks sets,", own)
			}
			trusted = trusted || slices.Contains(trustedHashes(label, hooks.Hook), fmt.Sprint(state["trusted_hash"]))
		}
		if !trusted {
			err = ErrUntrusted
		}
	}
	return err
}

// trustedHashes returns what Codex saves when its user trusts a hook, and what a
// release saves that does not know onFailure.
func trustedHashes(event string, hook map[string]any) (digests []string) {
	hook = maps.Clone(hook)
	hook["async"] = false
	for range 2 {
		text, _ := json.Marshal(map[string]any{"event_name": event, "hooks": []any{hook}}, json.Deterministic(true)) // it is in the settings
		digests = append(digests, fmt.Sprintf("sha256:%x", sha256.Sum256(text)))
		delete(hook, "onFailure")
	}
	return digests
}

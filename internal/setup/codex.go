package setup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/setup/hostfile"
)

// ErrUntrusted means that Codex skips the hook, which is its user's to trust.
var ErrUntrusted = errors.New("the hook works, but Codex skips it, and runs every call, until you trust it")

// codexConfig is what Codex's TOML files say of hooks.
type codexConfig struct {
	ManagedOnly bool `toml:"allow_managed_hooks_only"`
	Features    map[string]any
	Profile     string
	Profiles    map[string]struct{ Features map[string]any }
	Hooks       struct {
		// State is what /hooks has saved, under FILE:EVENT:GROUP:HANDLER.
		State map[string]map[string]any
	}
}

func readCodexConfig(path string) (config codexConfig) {
	if file, err := hostfile.Read(path); err != nil || toml.Unmarshal(file.Text, &config) != nil {
		return codexConfig{} // Codex cannot read it either
	}
	return config
}

// codexSkips says why Codex would not run the hook in its settings on each event.
func codexSkips(hooks *settings, events []string, hook map[string]any) (err error) {
	if !bytes.HasPrefix(bytes.TrimSpace(hooks.Text), []byte("{")) {
		return fmt.Errorf("%s begins with a byte order mark, so Codex cannot read it; save it without one", hooks.Path)
	}
	own := filepath.Join(filepath.Dir(hooks.Path), "config.toml")
	for _, path := range []string{own, ".codex/config.toml", "/etc/codex/config.toml", "/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"} {
		config := readCodexConfig(path)
		if config.ManagedOnly {
			return turnsOff("allow_managed_hooks_only", path)
		}
		for _, feature := range []string{"hooks", "codex_hooks"} {
			if config.Features[feature] == false || config.Profiles[config.Profile].Features[feature] == false {
				return turnsOff("features."+feature, path)
			}
		}
	}
	states := readCodexConfig(own).Hooks.State
	resolved, _ := filepath.EvalSymlinks(filepath.Dir(hooks.Path)) // the file was just read from it
	for _, event := range events {
		label := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
		group := slices.IndexFunc(items(hooks.root.Find("/hooks/"+event)), func(group item) bool { return hookCommand(codex.Name).Match(plain(*group.value)) })
		trusted := false
		for _, file := range []string{hooks.Path, filepath.Join(resolved, filepath.Base(hooks.Path))} {
			state := states[fmt.Sprintf("%s:%s:%d:0", file, label, group)]
			if state["enabled"] == false {
				return turnsOff("hooks.state, which Codex's /hooks sets,", own)
			}
			trusted = trusted || slices.Contains(codexDigests(label, hook), fmt.Sprint(state["trusted_hash"]))
		}
		if !trusted {
			err = ErrUntrusted
		}
	}
	return err
}

// codexDigests returns what Codex saves when its user trusts a hook, and what a
// release saves that does not know onFailure.
func codexDigests(event string, hook map[string]any) (digests []string) {
	hook = maps.Clone(hook)
	hook["async"] = false
	for range 2 {
		text, _ := json.Marshal(map[string]any{"event_name": event, "hooks": []any{hook}}, json.Deterministic(true)) // it is in the settings
		digests = append(digests, fmt.Sprintf("sha256:%x", sha256.Sum256(text)))
		delete(hook, "onFailure")
	}
	return digests
}

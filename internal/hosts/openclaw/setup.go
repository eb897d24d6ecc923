package openclaw

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

const (
	// VetCommand is the hidden command of clawguard that OpenClaw runs before it installs a skill.
	VetCommand = "openclaw-vet"

	pluginID      = "clawguard"
	entry         = "plugins.entries." + pluginID
	installPolicy = "security.installPolicy"
)

//go:embed plugin
var pluginFiles embed.FS

var setup = hosts.Setup{
	Plugin: &hosts.Plugin{
		Files: pluginFiles, ConfigFile: configFile, Entry: entry, Enable: enable, Disable: disable, Conflict: sandboxConflict, Vet: vetSkills,
		Unvetted: hosts.Gap{
			What: "skills are not vetted at install, as security.installPolicy is your own, is out of date, or may come from an $include",
			Fix:  "run `clawguard verify` on a skill before you install it, or remove that setting and run `clawguard setup openclaw`",
		},
	},
	Programs: []string{"openclaw"}, Folders: []string{".openclaw"},
	ShellTool: "exec", FreeTool: "session_status",
	Gap: hosts.Gap{
		What: "a Gateway whose plugin did not load runs unguarded; another plugin's rewrite of a call is not seen",
		Fix:  "restart the Gateway, and see that `openclaw plugins inspect clawguard --runtime` says loaded",
	},
}

// configFile finds the config as OpenClaw does.
func configFile(o hosts.Options) string {
	state := cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(cmp.Or(os.Getenv("OPENCLAW_HOME"), o.UserHome), ".openclaw"))
	path := cmp.Or(os.Getenv("OPENCLAW_CONFIG_PATH"), filepath.Join(state, "openclaw.json"))
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		return filepath.Join(o.UserHome, rest)
	}
	return path
}

// enable makes OpenClaw load the plugin, and show it each prompt.
func enable(c hosts.Config, folder string) error {
	switch old := formerState(c.File()); {
	case old != "":
		return fmt.Errorf("OpenClaw still uses %s, and a new %s would take its place; run `openclaw doctor --fix`, and then this again", old, c.File())
	case c.Get("plugins.$include") != nil || c.Get("$include") != nil && c.Get("plugins") == nil:
		return fmt.Errorf("%s: the plugins section may come from an $include, where it cannot be seen; put it in this file, and run this again", c.File())
	case c.Get("plugins.enabled") == false:
		return fmt.Errorf("%s: plugins.enabled is false, so no plugin loads; mend that and run this again", c.File())
	}
	c.Add("plugins.load.paths", folder)
	c.Set(entry+".hooks.allowConversationAccess", true)
	c.Set(entry+".enabled", true)
	if len(c.List("plugins.allow")) > 0 {
		c.Add("plugins.allow", pluginID)
	}
	c.Drop("plugins.deny", pluginID)
	return nil
}

// formerState returns the folder or file, of OpenClaw's former name, that it uses for want of the usual one.
func formerState(file string) string {
	dir := filepath.Dir(file)
	for usual, old := range map[string]string{file: filepath.Join(dir, "clawdbot.json"), dir: filepath.Join(filepath.Dir(dir), ".clawdbot")} {
		_, missing := os.Stat(usual)
		if _, err := os.Stat(old); err == nil && missing != nil && slices.Contains([]string{"openclaw.json", ".openclaw"}, filepath.Base(usual)) {
			return old
		}
	}
	return ""
}

func disable(c hosts.Config, folder string) {
	if ownsInstallPolicy(c) {
		c.Remove(installPolicy)
	}
	c.Remove(entry)
	c.Drop("plugins.load.paths", folder)
	if len(c.List("plugins.allow")) > 1 { // an empty list would allow every plugin
		c.Drop("plugins.allow", pluginID)
	}
}

// vetSkills sets the install policy, unless the user has another.
func vetSkills(c hosts.Config, o hosts.Options) bool {
	included := c.Get("security.$include") != nil || c.Get("$include") != nil
	if !ownsInstallPolicy(c) && (c.Get(installPolicy) != nil || included) {
		return false
	}
	command := o.Clawguard
	if target, err := filepath.EvalSymlinks(command); err == nil {
		command = target // OpenClaw refuses a link
	}
	c.Set(installPolicy, map[string]any{"enabled": true, "targets": []string{"skill"},
		"exec": map[string]any{"source": "exec", "command": command, "args": []string{VetCommand, "--home", o.Home}, "timeoutMs": 60000, "noOutputTimeoutMs": 60000}})
	return true
}

func ownsInstallPolicy(c hosts.Config) bool {
	return slices.Contains(c.List(installPolicy+".exec.args"), any(VetCommand))
}

// conflicts are the settings, below an agent or the whole config, whose values
// send exec to another machine or container, or hold it to a list of programs.
var conflicts = []struct {
	path   string
	values []any
	// asks says that a command which is not on the list is only a question. That is no trouble for a few.
	asks bool
}{
	{"sandbox.mode", []any{"all", "non-main"}, false},
	{"tools.exec.host", []any{"node", "sandbox"}, false},
	{"tools.exec.mode", []any{"allowlist"}, false},
	{"tools.exec.mode", []any{"ask", "auto"}, true},
	{"tools.exec.security", []any{"allowlist"}, false},
}

func sandboxConflict(c hosts.Config, forced map[string]any, everyCommand bool) error {
	named, _ := c.Get("agents.entries").(map[string]any)
	agents := slices.Concat([]any{c.Get("agents.defaults")}, slices.Collect(maps.Values(named)), c.List("agents.list"))
	for _, conflict := range conflicts {
		if conflict.asks && !everyCommand {
			continue
		}
		holds := func(scope any) bool { return slices.Contains(conflict.values, hosts.Lookup(scope, conflict.path)) }
		if slices.Contains(conflict.values, c.Get(conflict.path)) || slices.ContainsFunc(agents, holds) {
			return fmt.Errorf("%s in %s runs commands elsewhere, or only those on a list", conflict.path, c.File())
		} else if holds(map[string]any{"tools": map[string]any{"exec": forced}}) {
			return fmt.Errorf("the policy's exec.force sets %s to run commands elsewhere, or only those on a list", conflict.path)
		}
	}
	return nil
}

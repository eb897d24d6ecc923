// Package installer puts OpenClaw under the guard. [Install] writes the embedded
// plugin into the guard's home and names it in OpenClaw's config, and [Vet]
// answers OpenClaw's install policy.
package installer

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/setup/hostfile"
)

const (
	// VetCommand is the hidden command of clawguard that OpenClaw runs before it installs a skill.
	VetCommand = "openclaw-vet"

	id            = "clawguard"
	entry         = "plugins.entries." + id
	installPolicy = "security.installPolicy"
)

//go:embed plugin
var plugin embed.FS

// Options say what to install, and where. Every path is absolute.
type Options struct {
	// Hook and Clawguard are the two programs.
	Hook, Clawguard string
	// Home is the guard's home, and UserHome the user's.
	Home, UserHome string
	// DryRun reports the changes without making them.
	DryRun bool
}

// ConfigFile returns the path of OpenClaw's config, found as OpenClaw finds it.
func (o Options) ConfigFile() string {
	state := cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(cmp.Or(os.Getenv("OPENCLAW_HOME"), o.UserHome), ".openclaw"))
	path := cmp.Or(os.Getenv("OPENCLAW_CONFIG_PATH"), filepath.Join(state, "openclaw.json"))
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		return filepath.Join(o.UserHome, rest)
	}
	return path
}

func (o Options) pluginDir() string { return filepath.Join(o.Home, "openclaw-plugin") }

// Install puts OpenClaw under the guard, and describes each change. Run again, it makes none.
func Install(_ context.Context, o Options) (changes []string, err error) {
	c, err := readConfig(o.ConfigFile())
	if err != nil {
		return nil, err
	}
	if old := formerState(c.Path); old != "" {
		return nil, fmt.Errorf("OpenClaw still uses %s, and a new %s would take its place; run `openclaw doctor --fix`, and then this again", old, c.Path)
	}
	c.enable(o)
	c.vetSkills(o)
	if c.err != nil {
		return nil, c.failure()
	}
	files := o.outdatedFiles()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		changes = append(changes, "write "+path)
		if !o.DryRun {
			if err := durable.WriteFile(path, files[path]); err != nil {
				return nil, err
			}
		}
	}
	saved, err := c.save(o, "load the plugin")
	return append(changes, saved...), err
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

// Remove undoes [Install], and describes each change.
func Remove(_ context.Context, o Options) (changes []string, err error) {
	c, err := readConfig(o.ConfigFile())
	if err != nil {
		return nil, err
	}
	if c.ownsInstallPolicy() {
		c.remove(installPolicy)
	}
	c.remove(entry)
	c.drop("plugins.load.paths", o.pluginDir())
	if len(c.list("plugins.allow")) > 1 { // an empty list would allow every plugin
		c.drop("plugins.allow", id)
	}
	if c.err != nil {
		return nil, c.failure()
	}
	if changes, err = c.save(o, "drop the plugin"); err != nil {
		return nil, err
	}
	if _, gone := os.Stat(o.pluginDir()); gone == nil {
		if changes = append(changes, "delete "+o.pluginDir()); !o.DryRun {
			err = os.RemoveAll(o.pluginDir())
		}
	}
	return changes, err
}

// Check reports whether OpenClaw's config names the plugin. If it does, but the
// plugin would not load or is not this release's, the error says so. A config that
// cannot be read counts as naming it if the plugin's folder is there.
func Check(_ context.Context, o Options) (installed bool, err error) {
	c, err := readConfig(o.ConfigFile())
	if err != nil {
		_, absent := os.Stat(o.pluginDir())
		return absent == nil, err
	} else if c.get(entry) == nil {
		return false, nil
	}
	switch c.enable(o); {
	case c.err != nil:
		return true, c.failure()
	case c.text != c.before:
		return true, fmt.Errorf("%s does not load the plugin as it should; run `clawguard setup openclaw` again", c.Path)
	case len(o.outdatedFiles()) > 0:
		return true, fmt.Errorf("the plugin in %s is missing, edited or out of date; run `clawguard setup openclaw` again", o.pluginDir())
	}
	return true, nil
}

// Vets reports whether OpenClaw's install policy is the one that [Install] writes.
func Vets(o Options) bool {
	c, err := readConfig(o.ConfigFile())
	if err != nil {
		return false
	}
	c.vetSkills(o)
	return c.ownsInstallPolicy() && c.text == c.before
}

// outdatedFiles returns what each of the plugin's files should hold, where it
// does not. One of them is paths.json, which index.js defines.
func (o Options) outdatedFiles() map[string][]byte {
	paths := map[string]any{"format": 1, "hook": o.Hook, "clawguard": o.Clawguard, "home": o.Home, "userHome": o.UserHome}
	files := map[string][]byte{filepath.Join(o.pluginDir(), "paths.json"): []byte(encode(paths, "") + "\n")}
	embedded, _ := plugin.ReadDir("plugin") // it is compiled in
	for _, file := range embedded {
		files[filepath.Join(o.pluginDir(), file.Name())], _ = plugin.ReadFile("plugin/" + file.Name())
	}
	maps.DeleteFunc(files, func(path string, want []byte) bool {
		have, err := os.ReadFile(path)
		return err == nil && slices.Equal(have, want)
	})
	return files
}

// hostConfig is openclaw.json, being edited.
type hostConfig struct {
	*document
	hostfile.File
	// before is the text that the edits start from.
	before string
}

func readConfig(path string) (*hostConfig, error) {
	file, err := hostfile.Read(path)
	if err != nil {
		return nil, err
	}
	c := &hostConfig{File: file, before: string(file.Text)}
	if strings.TrimSpace(strings.TrimPrefix(c.before, "\uFEFF")) == "" {
		c.before = "{}\n"
	}
	if c.document = parse(c.before); c.err != nil {
		return nil, c.failure()
	}
	return c, nil
}

func (c *hostConfig) failure() error {
	return fmt.Errorf("%s: %w; mend that and run this again", c.Path, c.err)
}

// enable makes OpenClaw load the plugin, and show it each prompt.
func (c *hostConfig) enable(o Options) {
	if c.get("plugins.enabled") == false {
		c.err = errors.New("plugins.enabled is false, so no plugin loads")
	}
	if c.get("plugins.$include") != nil || c.get("$include") != nil && c.get("plugins") == nil {
		c.err = errors.New("the plugins section may come from an $include, where it cannot be seen; it must be in this file")
	}
	c.add("plugins.load.paths", o.pluginDir())
	for _, flag := range []string{entry + ".hooks.allowConversationAccess", entry + ".enabled"} {
		if c.get(flag) != true {
			c.set(flag, true)
		}
	}
	if len(c.list("plugins.allow")) > 0 {
		c.add("plugins.allow", id)
	}
	c.drop("plugins.deny", id)
}

// vetSkills sets the install policy, unless the user has another.
func (c *hostConfig) vetSkills(o Options) {
	included := c.get("security.$include") != nil || c.get("$include") != nil
	if !c.ownsInstallPolicy() && (c.get(installPolicy) != nil || included) {
		return
	}
	command := o.Clawguard
	if target, err := filepath.EvalSymlinks(command); err == nil {
		command = target // OpenClaw refuses a link
	}
	want := map[string]any{"enabled": true, "targets": []string{"skill"},
		"exec": map[string]any{"source": "exec", "command": command, "args": []string{VetCommand, "--home", o.Home}, "timeoutMs": 60000, "noOutputTimeoutMs": 60000}}
	if encode(c.get(installPolicy), "") != encode(want, "") {
		c.set(installPolicy, want)
	}
}

func (c *hostConfig) ownsInstallPolicy() bool {
	return slices.Contains(c.list(installPolicy+".exec.args"), any(VetCommand))
}

// save writes the edits, if there are any.
func (c *hostConfig) save(o Options, purpose string) (changes []string, err error) {
	if c.text == c.before {
		return nil, nil
	}
	return c.Replace([]byte(c.text), config.Home(o.Home).BackupFile("openclaw"), purpose, o.DryRun)
}

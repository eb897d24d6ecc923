package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/set"
)

// pluginNotice tells the owner, as a chat starts, of each adopted plugin that has changed or is revoked.
// No call may ever come to ask about, since a host runs a plugin's hooks by itself.
func (c *Chat) pluginNotice() string {
	var sentences []string
	for _, dir := range c.Plugins() {
		if words := c.whatBecameOf(dir); words != "" {
			sentences = set.Add(sentences, sentence(words))
		}
	}
	if sentences == nil {
		return ""
	}
	if more := len(sentences) - maxNamed; more > 0 {
		sentences = append(sentences[:maxNamed], fmt.Sprintf("`clawguard list` shows %d more.", more))
	}
	return fmt.Sprintf("ClawGuard: %s A plugin's own hooks and MCP servers run outside the guard, with all your access, until you remove it in %s.",
		strings.Join(sentences, " "), c.Host.Title)
}

// whatBecameOf returns "" for a plugin that is as it was adopted, or that never was.
func (c *Chat) whatBecameOf(dir string) string {
	plugin, err := c.Resolver.PluginAt(dir)
	if plugin != nil {
		changes, revoked, unchecked := c.Resolver.PluginState(plugin)
		if plugin.Revoked != "" {
			return fmt.Sprintf("your team has revoked the plugin %s, so its skills, commands and scripts are denied", shown(plugin.ID))
		} else if revoked {
			return fmt.Sprintf("you have revoked the plugin %s, so its skills, commands and scripts are denied. Once you have another version, run `clawguard adopt %s`", shown(plugin.ID), plugin.ID)
		} else if len(changes) > 0 {
			return changeWords("plugin", plugin, changes, c.Home)
		}
		err = unchecked
	}
	if err != nil {
		return fmt.Sprintf("the plugin in %s cannot be checked: %s. `clawguard doctor` says more", shown(dir), shown(err.Error()))
	}
	return ""
}

// rankOfFile puts first the files that tell a host what to run for a plugin.
func rankOfFile(path string) int {
	if slices.ContainsFunc(hosts.PluginParts, func(part hosts.PluginPart) bool { return part.File == path }) {
		return 0
	} else if slices.ContainsFunc(all.Hosts, func(h *hosts.Host) bool { return slices.Contains(h.PluginMarks, path) }) {
		return 1
	}
	return 2
}

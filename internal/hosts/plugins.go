package hosts

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// PluginPart is something of a plugin's that its host runs by itself, with no tool call.
type PluginPart struct {
	// Key gives it, or the files that hold it, in one of the host's PluginMarks. File is where it is otherwise.
	Key, File string
	// Words name it in a sentence.
	Words string
}

// PluginServers are a plugin's MCP servers.
var PluginServers = PluginPart{"mcpServers", ".mcp.json", "MCP servers"}

// PluginParts are all of them.
var PluginParts = []PluginPart{
	{"hooks", "hooks/hooks.json", "hooks"},
	PluginServers,
	{"lspServers", ".lsp.json", "language servers"},
	{"monitors", "monitors/monitors.json", "monitors"},
}

// SettingsIn yields each place that may give the part, with its events or servers. The file is "" for settings
// in the mark itself, whose JSON object is own. record returns the object in a file of the plugin, or nil.
func (p PluginPart) SettingsIn(own map[string]any, record func(file string) map[string]any) iter.Seq2[string, map[string]any] {
	list, isList := own[p.Key].([]any)
	if !isList {
		list = []any{own[p.Key]}
	}
	return func(yield func(string, map[string]any) bool) {
		for _, item := range append(slices.Clip(list), p.File) {
			file, isFile := item.(string)
			settings, _ := item.(map[string]any)
			if isFile {
				file = path.Clean(file)
				settings = record(file)
			}
			if inner, wrapped := settings[p.Key].(map[string]any); wrapped {
				settings = inner
			}
			if !yield(file, settings) {
				return
			}
		}
	}
}

// CachedName returns the plugin's name if a folder is plugins/cache/MARKET/PLUGIN/VERSION, and else "".
func CachedName(dir string) string {
	parts := strings.Split(filepath.ToSlash(dir), "/")
	if n := len(parts); n > 5 && parts[n-5] == "plugins" && parts[n-4] == "cache" {
		return parts[n-2]
	}
	return ""
}

package hosts

import (
	"path/filepath"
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

// CachedName returns the plugin's name if a folder is plugins/cache/MARKET/PLUGIN/VERSION, and else "".
func CachedName(dir string) string {
	parts := strings.Split(filepath.ToSlash(dir), "/")
	if n := len(parts); n > 5 && parts[n-5] == "plugins" && parts[n-4] == "cache" {
		return parts[n-2]
	}
	return ""
}

package compare

import (
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// adoptedPluginAt returns the id of the adopted plugin that a folder is held to, or "".
func adoptedPluginAt(c *registry.Client, dir string) string {
	install, _, _ := c.Conn.Snapshots.PinnedAt(dir) // without it, the folder is no plugin
	if m, err := c.Conn.Snapshots.Manifest(install.Hash); err != nil || !snapshot.IsPlugin(m) {
		return ""
	}
	return snapshot.Ref{Name: install.Name}.SkillID()
}

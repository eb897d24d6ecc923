package compare

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// readFolder is [manifest.Read], but an adopted plugin needs no SKILL.md.
func readFolder(c *registry.Client, dir string) (*manifest.Skill, error) {
	skill, err := manifest.Read(dir, "")
	if !errors.Is(err, fs.ErrNotExist) {
		return skill, err
	}
	install, _, _ := c.Conn.Snapshots.PinnedAt(dir) // without it, the folder is no plugin
	if m, unread := c.Conn.Snapshots.Manifest(install.Hash); unread != nil || !snapshot.IsPlugin(m) {
		return nil, err
	}
	skill = &manifest.Skill{ID: snapshot.Ref{Name: install.Name}.SkillID(), File: filepath.Join(dir, "SKILL.md")}
	skill.Dir, err = filepath.EvalSymlinks(dir)
	return skill, err
}

package skill

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/manifest"
)

// ReadFolder is [manifest.Read], but a plugin needs no SKILL.md. pluginID is its id, or empty if the folder must be a skill.
func ReadFolder(dir, pluginID string) (*manifest.Skill, error) {
	read, err := manifest.Read(dir, "")
	if pluginID != "" && errors.Is(err, fs.ErrNotExist) {
		return Undeclared(dir, pluginID)
	}
	return read, err
}

// Undeclared takes a folder as a skill that declares nothing, whatever its SKILL.md says.
func Undeclared(dir, id string) (*manifest.Skill, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		resolved, err = RealPath(resolved)
	}
	if err != nil {
		return nil, err
	}
	return &manifest.Skill{ID: id, Dir: resolved, File: filepath.Join(dir, filename.SkillFile)}, nil
}

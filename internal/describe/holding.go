package describe

import (
	"os"
	"path"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

// SkillHolding returns the folder of the skill or plugin that a file is in, whether or not
// that is loaded, or "". A folder that is the workspace, or holds it, is the user's own work.
func (s *Site) SkillHolding(file string, installed func(dir string) bool) string {
	resolved, _ := paths.Resolve("/", file, false) // what does not resolve cannot be run
	workspace, _ := paths.Resolve("/", s.Workspace, false)
	// As it was written too, since a link may stand in a skill's place.
	for _, dir := range slices.Compact([]string{resolved.Path, path.Clean(file)}) {
		for ; len(dir) > 1 && dir != s.Workspace && !paths.Within(workspace.Path, dir); dir = path.Dir(dir) {
			if slices.Contains(s.SkillDirs, dir) || s.looksLikeSkill(dir) && (s.InRoots(dir) || installed(dir)) {
				return dir
			}
		}
	}
	return ""
}

func (s *Site) looksLikeSkill(dir string) bool {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false
	}
	return path.Base(path.Dir(dir)) == "skills" || slices.ContainsFunc(append([]string{"SKILL.md", "skill.md"}, s.Host.PluginMarks...), func(mark string) bool {
		_, err := os.Lstat(dir + "/" + mark)
		return err == nil
	})
}

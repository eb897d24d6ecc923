package describe

import (
	"cmp"
	"os"
	"path"
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// SkillHolding returns the folder of the skill or plugin that a file is in, whether or not
// that is loaded, or "". A folder that is the workspace, or holds it, is the user's own work.
func (s *Site) SkillHolding(file string, installed func(dir string) bool) string {
	resolved, _ := paths.Resolve("/", file, false) // what does not resolve cannot be run
	workspace, _ := paths.Resolve("/", s.Workspace, false)
	// A plugin need have no manifest, so failing a mark, it is the folder that holds the skills or commands.
	for _, marks := range [][]string{append([]string{"SKILL.md", "skill.md"}, s.Host.PluginMarks...), {"skills", cmp.Or(s.Host.CommandFolder, "skills")}} {
		// As it was written too, since a link may stand in a skill's place.
		for _, dir := range slices.Compact([]string{resolved.Path, path.Clean(file)}) {
			for ; len(dir) > 1 && dir != s.Workspace && !paths.Within(workspace.Path, dir); dir = path.Dir(dir) {
				if slices.Contains(s.SkillDirs, dir) || looksLikeSkill(dir, marks) && (s.InRoots(dir) || installed(dir)) {
					return dir
				}
			}
		}
	}
	return ""
}

func looksLikeSkill(dir string, marks []string) bool {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false
	}
	return path.Base(path.Dir(dir)) == "skills" || hosts.CachedName(dir) != "" || holdsAny(dir, marks)
}

func (s *Site) isPlugin(dir string) bool { return holdsAny(dir, s.Host.PluginMarks) }

func holdsAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(dir + "/" + name)
		return err == nil
	})
}

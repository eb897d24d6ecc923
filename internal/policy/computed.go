package policy

import (
	"os"
	"path"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
)

// reachOfComputed is that of using a path which a command line puts together. Most are the
// project's own files, as in `find . | xargs cat`, so it matters what goes into it.
func (r *Rules) reachOfComputed(q *query, t *Target) []reach.Reach {
	if t.From == nil || t.NamesOnly || r.skill.None {
		return nil
	}
	if q.sources != t.From {
		q.sources, q.computed = t.From, nil
		if source := r.doubtfulSource(q, t.From); source != "" {
			q.computed = []reach.Reach{{Kind: reach.Computed, Target: source}}
		}
	}
	return q.computed
}

// doubtfulSource names one that could lead out of the project, or returns "".
func (r *Rules) doubtfulSource(q *query, from *action.Sources) string {
	switch {
	case from.Downloaded:
		return "the network"
	case from.Decoded:
		return "text that is decoded first"
	}
	for _, file := range from.Files {
		if resolved, err := paths.Resolve("/", file, false); err == nil && resolved.Exists && r.isSkillFile(resolved.Path) {
			return "a skill's file, " + resolved.Path
		}
	}
	for _, place := range from.Places {
		resolved, err := paths.Resolve("/", place, false)
		if err != nil || !resolved.Exists && !startsInFolder(resolved.Path) {
			continue
		}
		read := Target{Action: action.Action{Kind: action.Read, Role: action.Operand}, Path: resolved.Path, isDir: resolved.IsDir}
		read.own = r.skill.Dir != "" && paths.Within(read.Path, r.skill.Dir)
		if objects(r.permitInProject(q, &read)) {
			return "text that names " + read.Path + ", outside the project"
		}
	}
	return ""
}

// startsInFolder tells a path from text such as sed's /pattern/d.
func startsInFolder(file string) bool {
	for path.Dir(file) != "/" && path.Dir(file) != file {
		file = path.Dir(file)
	}
	_, err := os.Stat(file)
	return err == nil
}

// isSkillFile reports whether a file belongs to any skill. One that holds the workspace is the user's own work.
func (r *Rules) isSkillFile(file string) bool {
	dir := skillAround(file)
	switch {
	case r.skill.Dir != "" && paths.Within(file, r.skill.Dir):
		return !paths.Within(r.project.Folders[0], r.skill.Dir)
	case dir != "" && paths.Within(r.project.Folders[0], dir):
		return false
	}
	return dir != "" && !r.project.Holds(file) || r.inHostFolder(file, func(h *hosts.Host) []string { return h.SkillRoots })
}

package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// skillsIn puts, in the place of each folder of skills, those of its skills that keep accepts.
// A folder that is a skill, or has none, stays as it is. keep may be nil.
func skillsIn(folders []string, keep func(dir string, item *discover.Item) bool) (dirs []string) {
	for _, folder := range folders {
		before := len(dirs)
		for _, item := range discover.SkillsBelow(folder) {
			if dir := spelledFrom(folder, item.Dir); keep == nil || keep(dir, item) {
				dirs = append(dirs, dir)
			}
		}
		if len(dirs) == before {
			dirs = append(dirs, folder)
		}
	}
	return dirs
}

// spelledFrom starts a real folder's path with top, as the user wrote that, if it is inside.
func spelledFrom(top, dir string) string {
	resolved, _ := skill.RealPath(top) // it has just been searched
	rest, err := filepath.Rel(resolved, dir)
	if err != nil || !filepath.IsLocal(rest) {
		return dir
	}
	const separator = string(filepath.Separator)
	return strings.TrimRightFunc(top, func(r rune) bool { return r == '/' || r == filepath.Separator }) + separator + rest
}

// ownSkillsIn is skillsIn for a command that would change or publish them. It leaves out
// what was installed or adopted, which is likely to be somebody else's.
func (a *app) ownSkillsIn(folders []string, settings *config.Settings) []string {
	store := snapshot.NewStore(settings)
	return skillsIn(folders, func(dir string, item *discover.Item) bool {
		record, installed, err := store.InstalledAt(dir)
		if err != nil || installed && !record.Linked || item.Plugin == nil && item.Origin.Source != "" {
			a.notef("note: %s was installed or adopted, so it is left out; if it is yours, name its own folder", dir)
			return false
		}
		return true
	})
}

// summary sorts the skills of one run by what came of each.
type summary struct {
	groups []*summaryGroup
}

type summaryGroup struct {
	outcome string
	status  status
	skills  []string
}

// add counts a skill, and passes its status on. The outcome follows a number, as "published" does.
func (s *summary) add(skill, outcome string, result status) status {
	i := slices.IndexFunc(s.groups, func(g *summaryGroup) bool { return g.outcome == outcome })
	if i < 0 {
		i, s.groups = len(s.groups), append(s.groups, &summaryGroup{outcome: outcome, status: result})
	}
	s.groups[i].skills = append(s.groups[i].skills, skill)
	return result
}

// printSummary ends a run over several skills, and names those that need attention.
// It goes to stderr if the results are for a program.
func (a *app) printSummary(s summary, forProgram bool) {
	const most = 20
	say := a.linef
	if forProgram {
		say = a.notef
	}
	slices.SortStableFunc(s.groups, func(x, y *summaryGroup) int { return int(x.status - y.status) })
	var counts []string
	total := 0
	for _, g := range s.groups {
		counts, total = append(counts, fmt.Sprintf("%d %s", len(g.skills), g.outcome)), total+len(g.skills)
	}
	if total < 2 {
		return
	}
	say("%d skills: %s", total, strings.Join(counts, ", "))
	for _, g := range s.groups {
		names := strings.Join(g.skills[:min(len(g.skills), most)], ", ")
		if len(g.skills) > most {
			names += fmt.Sprintf(", and %d more", len(g.skills)-most)
		}
		if g.status != yes {
			say("  %s: %s", g.outcome, names)
		}
	}
}

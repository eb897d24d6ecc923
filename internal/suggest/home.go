package suggest

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

// FromHome is [Draft] for a home's own log and sessions. Any other session's project is the current folder.
func FromHome(settings *config.Settings, sessions []*session.Session, filter audit.Filter, form Form) (Suggestion, error) {
	here, err := policy.PlaceAt(".", string(settings.Home))
	if err != nil {
		return Suggestion{}, err
	}
	return Draft(audit.Open(settings.Home.AuditDir()), filter, form, foldersOf(sessions, here, filter.SkillID))
}

// Overstepped returns the skills whose calls ran only because of the mode, and which no policy will allow.
func Overstepped(log *audit.Log, filter audit.Filter) (skills []string, _ error) {
	ofManifest := []policy.Reason{policy.NotInAllowedTools, policy.InBlockedTools, policy.OutOfScope}
	for record, err := range log.List(filter) {
		if err != nil {
			return skills, err
		}
		if record.Outcome == audit.Ran && slices.Contains(ofManifest, policy.Reason(record.Reason)) && record.SkillID != "" && !slices.Contains(skills, record.SkillID) {
			skills = append(skills, record.SkillID)
		}
	}
	return skills, nil
}

// foldersOf gives each host's session its own workspace, and any other the current folder.
func foldersOf(sessions []*session.Session, here policy.Place, skill string) func(string) Folders {
	resolved := func(dir string) string {
		target, _ := filepath.EvalSymlinks(dir) // it may be gone
		return cmp.Or(target, dir)
	}
	other := Folders{Workspace: resolved(here.Workspace), Home: resolved(here.Home)}
	known := map[string]Folders{}
	for _, s := range sessions {
		folders := Folders{Workspace: resolved(s.Workspace), Home: other.Home}
		for _, active := range s.Skills {
			if active.ID == skill {
				folders.Skill = active.Dir
			}
		}
		known[s.ID] = folders
	}
	return func(id string) Folders { return cmp.Or(known[id], other) }
}

package suggest

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// FromHome is [Draft] for a home's own log and sessions. Paths of any other session are relative to the current folder.
func FromHome(settings *config.Settings, sessions []*session.Session, filter audit.Filter, form Form) (Suggestion, error) {
	here, err := policy.PlaceAt(".", string(settings.Home))
	if err != nil {
		return Suggestion{}, err
	}
	confined, err := confinedSkills(settings, sessions)
	if err != nil {
		return Suggestion{}, err
	}
	return Draft(audit.Open(settings.Home.AuditDir()), filter, form, foldersOf(sessions, here, filter.SkillID), confined)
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

// confinedSkills returns a function that gives the declaration under which a host confines a skill's commands, if it does.
func confinedSkills(settings *config.Settings, sessions []*session.Session) (func(host, skill string) *manifest.Declaration, error) {
	var levels policy.Sandbox
	if file, err := (policy.Source{Path: settings.Home.PolicyDir(), Optional: true}).Read(); err == nil { // a suggestion may be what replaces it
		levels = file.Exec.Sandbox
	}
	store := snapshot.NewStore(settings)
	installs, err := store.Installs()
	published, declared := map[string]*manifest.Declaration{}, map[string]*manifest.Declaration{}
	for _, install := range installs {
		if m, err := store.Manifest(install.Hash); err == nil { // a linked skill has none
			published[m.SkillID] = &m.Declaration
		}
	}
	for _, s := range sessions {
		for _, active := range s.Skills {
			if active.Declaration != nil && !active.Advisory {
				declared[active.ID] = active.Declaration
			}
		}
	}
	return func(host, skill string) *manifest.Declaration {
		switch levels.In(host) {
		case policy.ConfinePublished:
			return published[skill]
		case policy.ConfineDeclared:
			return cmp.Or(published[skill], declared[skill])
		}
		return nil
	}, err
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

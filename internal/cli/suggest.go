package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/suggest"
	"github.com/clawguard/clawguard/manifest"
)

func (a *app) suggest() *cobra.Command {
	var filter audit.Filter
	var since, as string
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Draft the narrowest policy or declaration that allows what audit mode saw",
		Long: `Print the narrowest policy, or a skill's Allowed Tools, that allows the calls which
ran in audit mode. Review it: what was seen may not have been wanted. It never
lifts a protection, grants every command, or draws on a call that was blocked.
The exit status is 1 if there is nothing to suggest.`,
		Example: "  clawguard suggest --since 7d > suggested.yaml\n  clawguard suggest --skill release-notes",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			form := suggest.Form(as)
			if as == "" && filter.SkillID != "" {
				form = suggest.Declaration
			}
			if form = cmp.Or(form, suggest.Policy); form != suggest.Policy && form != suggest.Declaration {
				return fmt.Errorf("--as: %.40q is not policy or declaration", as)
			}
			if filter.Since, _, err = parseTime(since, time.Now()); err != nil {
				return fmt.Errorf("--since: %w", err)
			}
			store, sessions, err := a.sessions("")
			if err != nil {
				return err
			}
			here, err := policy.PlaceAt(".", string(store.Home))
			if err != nil {
				return err
			}
			a.noteSkillFilter(filter)
			confined, err := a.confinedSkills(sessions)
			if err != nil {
				return err
			}
			log := audit.Open(store.Home.AuditDir())
			suggestion, err := suggest.Draft(log, filter, form, foldersOf(sessions, here, filter.SkillID), confined)
			if err != nil {
				return err
			}
			if result := a.printSuggestion(suggestion); result != yes {
				return result
			} else if form == suggest.Declaration {
				a.notef("Review it, and add what is wanted to the skill's SKILL.md. A published skill then needs a new version.")
				return nil
			}
			a.notef("Review it, and save it in %s. It takes effect in strict mode.", store.Home.PolicyDir())
			return a.noteOversteps(log, filter)
		},
	}
	cmd.Flags().StringVar(&filter.SkillID, "skill", "", "only the calls of this skill `id`")
	cmd.Flags().StringVar(&since, "since", "", "only from this `time`: RFC 3339, a local date, or a duration ago such as 90m or 7d")
	cmd.Flags().StringVar(&as, "as", "", "the `form`: policy, or declaration, which is the default with --skill")
	return cmd
}

// noteOversteps names the skills whose calls ran only because of the mode, and which no policy will allow.
func (a *app) noteOversteps(log *audit.Log, filter audit.Filter) error {
	ofManifest, said := []policy.Reason{policy.NotInAllowedTools, policy.InBlockedTools, policy.OutOfScope}, map[string]bool{"": true}
	for record, err := range anchor.List(log, filter) {
		if err != nil {
			return err
		}
		if record.Outcome == audit.Ran && slices.Contains(ofManifest, policy.Reason(record.Reason)) && !said[record.SkillID] {
			said[record.SkillID] = true
			a.notef("warning: %s went beyond its declaration, which no policy widens, so strict mode will deny that; see `clawguard suggest --skill %[1]s`", record.SkillID)
		}
	}
	return nil
}

// confinedSkills returns a function that gives the declaration under which a host confines a skill's commands, if it does.
func (a *app) confinedSkills(sessions []*session.Session) (func(host, skill string) *manifest.Declaration, error) {
	settings, err := config.Load(a.options)
	if err != nil {
		return nil, err
	}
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
	for _, session := range sessions {
		for _, active := range session.Skills {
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
func foldersOf(sessions []*session.Session, here policy.Place, skill string) func(string) suggest.Folders {
	resolved := func(dir string) string {
		target, _ := filepath.EvalSymlinks(dir) // it may be gone
		return cmp.Or(target, dir)
	}
	other := suggest.Folders{Workspace: resolved(here.Workspace), Home: resolved(here.Home)}
	known := map[string]suggest.Folders{}
	for _, s := range sessions {
		folders := suggest.Folders{Workspace: resolved(s.Workspace), Home: other.Home}
		for _, active := range s.Skills {
			if active.ID == skill {
				folders.Skill = active.Dir
			}
		}
		known[s.ID] = folders
	}
	return func(session string) suggest.Folders { return cmp.Or(known[session], other) }
}

func (a *app) printSuggestion(s suggest.Suggestion) status {
	if a.json {
		a.object(s)
	} else {
		if s.Text == "" && s.Form == suggest.Policy {
			a.document("version: 1\n") // it may be saved, and an empty policy file is an error
		}
		a.document(s.Text)
		for _, action := range s.LeftOut {
			a.notef("left out, as no narrow rule covers it: %s", action)
		}
	}
	if s.Text == "" {
		a.notef("There is nothing to suggest. Calls are noted in audit mode; see `clawguard setup --help`.")
		return no
	}
	return yes
}

// Package edit is the work of `clawguard grant`: finding the skill or the project that the
// user means, checking the entries, and changing the store.
package edit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/usage"
	"github.com/clawguard/clawguard/manifest"
)

// Request is what the user has typed, understood.
type Request struct {
	// Skill is nil if the entries are for the project, whose root is Project.
	Skill   *grants.Version
	Project string
	Entries []string

	// pin is the skill's, if it has one.
	pin snapshot.Ref
	// declared is what its SKILL.md declares, if anything, and linked says that the user is its author.
	declared  *manifest.Declaration
	linked    bool
	snapshots *snapshot.Store
	uses      usage.Store
	store     grants.Store
	place     policy.Place
}

// Parse reads [SKILL] [ENTRY...], as given in a workspace.
func Parse(settings *config.Settings, workspace string, args []string) (*Request, error) {
	place, err := policy.PlaceAt(workspace, string(settings.Home))
	if err != nil {
		return nil, err
	}
	bare, err := policy.NewLazy(&policy.File{}, policy.Source{}, place)
	if err != nil {
		return nil, err
	}
	r := &Request{Project: bare.Project().Root(), Entries: args, snapshots: snapshot.NewStore(settings), store: grants.Store{Home: settings.Home}, place: place,
		uses: usage.Store{Home: settings.Home}}
	if len(args) == 0 {
		return r, nil
	}
	dirs := r.foldersOf(settings, args[0])
	switch {
	case dirs == nil && manifest.ValidLabel(args[0]) && !policy.KnowsTool(args[0]):
		return nil, fmt.Errorf("no skill called %q is installed here; give its folder or, if you mean a tool, write '%[1]s(*)'", args[0])
	case dirs == nil:
		return r, nil
	}
	resolver := skill.NewResolver(skill.Config{Settings: settings})
	defer resolver.Close()
	for _, dir := range dirs {
		loaded := resolver.Load(dir)
		version, err := loaded.Version()
		if err != nil {
			return nil, err
		} else if r.Skill != nil && !r.Skill.Is(version) {
			return nil, fmt.Errorf("different skills are called %q; give the folder of one: %s", args[0], strings.Join(dirs, ", "))
		}
		r.Skill, r.pin = &version, snapshot.Ref{Name: loaded.Name, Hash: loaded.Hash}
		r.declared, r.linked = loaded.Declaration, loaded.Linked
	}
	if !r.pin.Hash.IsZero() {
		if m, err := r.snapshots.Manifest(r.pin.Hash); err == nil { // without it, no call is allowed
			r.declared = &m.Declaration
		}
	}
	r.Entries = args[1:]
	return r, nil
}

// foldersOf returns those of the skills that a word may mean: any that a host here would load
// or, failing that, any that is installed or in force elsewhere.
func (r *Request) foldersOf(settings *config.Settings, word string) (dirs []string) {
	if strings.Contains(word, "(") && !hosts.Exists(word) || word == "" {
		return nil
	} else if snapshot.IsFolder(word) {
		dir, _ := filepath.Abs(word) // the workspace has been made absolute already
		return []string{dir}
	}
	for _, host := range all.Hosts {
		site := describe.Site{Host: host, Event: &hosts.Event{}, Place: r.place}
		dirs = set.Add(dirs, site.FindSkills(word)...)
	}
	if dirs != nil {
		return dirs
	}
	if ref, err := r.snapshots.ParseRef(word, r.place.Workspace); err == nil {
		installs, _ := r.snapshots.Installed(ref.Name) // `doctor` names a damaged record
		for _, install := range snapshot.OnDisk(installs) {
			dirs = set.Add(dirs, install.Dir)
		}
	}
	sessions, _ := session.Files{Home: settings.Home}.List() // the others are still of use
	for _, s := range sessions {
		for _, loaded := range s.Skills {
			if loaded.ID == word && loaded.Dir != "" && hosts.Exists(loaded.Dir) {
				dirs = set.Add(dirs, loaded.Dir)
			}
		}
	}
	return dirs
}

// Add stores the entries as grants, or as blocks. Each takes the place of its opposite.
func (r *Request) Add(ctx context.Context, block bool) error {
	for _, entry := range r.Entries {
		if err := r.check(entry, block); err != nil {
			return err
		}
	}
	if block {
		if err := r.checkLimitsStay(false); err != nil {
			return err
		}
	} else if err := r.restore(ctx); err != nil {
		return err
	}
	return r.change(ctx, func(list *grants.List, _ *[]string) {
		to, from := &list.Allow, &list.Block
		if block {
			to, from = from, to
		}
		*from = r.without(*from)
		for _, entry := range r.Entries {
			if b, isSecret := policy.SecretIn(entry); isSecret {
				entry = b.String()
			}
			if !policy.HasEntry(*to, entry) {
				*to = append(*to, entry)
			}
		}
	})
}

func (r *Request) check(entry string, block bool) error {
	forSkill := entry == manifest.Project || reserved.ForUser(entry)
	switch {
	case forSkill && (r.Skill == nil || block):
		return fmt.Errorf("%s can only be granted, and only to a skill, as in `clawguard grant SKILL %[1]s`", entry)
	case forSkill:
		return nil
	case hostIn(entry) != "":
		return fmt.Errorf("%q looks like a host, so nothing was changed; write 'WebFetch(domain:%s)' or, if you mean a tool, '%[1]s(*)'", entry, hostIn(entry))
	case block:
		return explain(policy.Validate("", &manifest.Declaration{BlockedTools: []string{entry}}))
	}
	return explain(policy.Validate("", &manifest.Declaration{AllowedTools: []string{entry}}))
}

// hostLike tells a host or a URL from a tool's name, such as wallet.transfer, by its usual endings.
var hostLike = regexp.MustCompile(`(?i)^(?:https?://)?((?:\*\.)?(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|dev|app|info|cloud|xyz|[a-z]{2}|\d+)|localhost)(?::\d+)?(?:/[\w./*-]*)?$`)

// hostIn returns the host that stands where an entry should, or "".
func hostIn(entry string) string {
	if found := hostLike.FindStringSubmatch(entry); found != nil && !policy.KnowsTool(entry) {
		return found[1]
	}
	return ""
}

// explain drops the start of an error that is about a SKILL.md.
func explain(err error) error {
	if cause := errors.Unwrap(err); cause != nil && strings.HasPrefix(err.Error(), "the SKILL.md") {
		err = cause
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was changed. An entry looks like 'WebFetch(domain:example.com)' or 'Read(~/notes/**)'", err)
	}
	return nil
}

// Remove takes back the entries or, if there are none, all of a skill's. It returns those that were not there.
func (r *Request) Remove(ctx context.Context) (missing []string, err error) {
	if len(r.Entries) == 0 && r.Skill == nil {
		return nil, errors.New("name the entries to remove, or a skill to remove all of its own; `clawguard grant` lists them")
	}
	if err := r.checkLimitsStay(true); err != nil {
		return nil, err
	}
	taken, err := r.withdraw(ctx)
	if err != nil {
		return nil, err
	} else if len(r.Entries) == 0 {
		return nil, r.store.ChangeSkill(ctx, *r.Skill, func(s *grants.Skill) { *s = grants.Skill{Version: s.Version} })
	}
	err = r.change(ctx, func(list *grants.List, approved *[]string) {
		stored := slices.Concat(list.Allow, list.Block, *approved, taken)
		missing = slices.DeleteFunc(slices.Clone(r.Entries), func(entry string) bool { return policy.HasEntry(stored, entry) })
		list.Allow, list.Block, *approved = r.without(list.Allow), r.without(list.Block), r.without(*approved)
	})
	return missing, err
}

func (r *Request) without(list []string) []string {
	return slices.DeleteFunc(list, func(entry string) bool { return policy.HasEntry(r.Entries, entry) })
}

func (r *Request) change(ctx context.Context, change func(list *grants.List, approved *[]string)) error {
	if r.Skill != nil {
		return r.store.ChangeSkill(ctx, *r.Skill, func(s *grants.Skill) { change(&s.List, new([]string)) })
	}
	return r.store.ChangeProject(ctx, r.Project, func(p *grants.Project) { change(&p.List, &p.Approved) })
}

// Protected returns the targets among the entries that a built-in protection still covers, which no grant lifts.
func (r *Request) Protected() (targets []string) {
	loaded, err := policy.Load(policy.InHome(r.store.Home), r.place)
	if err != nil {
		return nil // every call is then denied, with the cause
	}
	project, _ := r.store.Project(r.Project) // a damaged file lifts nothing
	loaded = loaded.Approving(project.Approved...)
	for _, entry := range r.Entries {
		if target := loaded.ProtectedIn(entry); target != "" {
			targets = set.Add(targets, target)
		}
	}
	return targets
}

// Listed is the grants of one skill or one project.
type Listed struct {
	SkillID string `json:"skillId,omitempty"`
	Folder  string `json:"folder,omitempty"`
	Project string `json:"project,omitempty"`
	// Grants and Blocks are entries, and Approved the protections that the owner has lifted.
	Grants   []string `json:"grants"`
	Blocks   []string `json:"blocks"`
	Approved []string `json:"approved"`
	// Adopted is the reach that adopting the skill gave it.
	Adopted []string `json:"adopted,omitempty"`
	// Accepted says that the user has let the files work in place of the ones that were adopted.
	Accepted bool `json:"accepted,omitempty"`
	// Changed says that the skill's folder now holds other files, to which the grants do not apply.
	Changed bool `json:"changed,omitempty"`
}

func listed(list grants.List, approved []string) Listed {
	return Listed{Grants: append([]string{}, list.Allow...), Blocks: append([]string{}, list.Block...), Approved: append([]string{}, approved...)}
}

// Current returns what holds for the skill or the project that the request is about.
func (r *Request) Current() (Listed, error) {
	if r.Skill == nil {
		project, err := r.store.Project(r.Project)
		found := listed(project.List, project.Approved)
		found.Project = r.Project
		return found, err
	}
	versions, err := r.store.Versions(r.Skill.ID)
	stored := grants.Find(versions, *r.Skill)
	found := listed(stored.List, nil)
	found.SkillID, found.Folder, found.Accepted = r.Skill.ID, r.Skill.Dir, stored.Accepted
	if err == nil {
		found.Adopted, err = r.adoptedReach(r.pin)
	}
	return found, err
}

// All returns everything in the home: each project's, and then each skill's.
func (r *Request) All() (found []Listed, err error) {
	skills, projects, err := r.store.All()
	found = listedProjects(projects)
	for _, stored := range skills {
		one := listed(stored.List, nil)
		now, unread := (&skill.Loaded{ID: stored.ID, Dir: stored.Dir, Linked: stored.Digest.IsZero()}).Version()
		one.SkillID, one.Folder, one.Changed = stored.ID, stored.Dir, unread != nil || !now.Is(stored.Version)
		one.Accepted = stored.Accepted && !one.Changed
		if len(one.Grants)+len(one.Blocks) > 0 || one.Accepted {
			found = append(found, one)
		}
	}
	found, unread := r.addAdopted(found)
	slices.SortFunc(found, func(a, b Listed) int {
		return slices.Compare([]string{a.SkillID, a.Project, a.Folder}, []string{b.SkillID, b.Project, b.Folder})
	})
	return found, errors.Join(err, unread)
}

package edit

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/usage"
	"github.com/clawguard/clawguard/manifest"
)

// doubtLasts is for how long, after something that went unseen, no entry counts as unused.
const doubtLasts = 30 * 24 * time.Hour

// Usage is what a skill was granted beyond the project, beside what it has used.
type Usage struct {
	SkillID string `json:"skillId"`
	Folder  string `json:"folder"`
	// Digest is that of its files.
	Digest string `json:"digest"`
	// Since is when these files were first seen to run, and Ran when last. Both are zero if they never were.
	Since time.Time `json:"since,omitzero"`
	Ran   time.Time `json:"ran,omitzero"`
	// Doubt, if set, says in whole sentences why no entry can be called unused.
	Doubt   string       `json:"doubt,omitempty"`
	Entries []EntryUsage `json:"entries"`
	// Other is what it has used under none of them.
	Other []usage.Use `json:"other"`
	// Droppable are the entries that [Request.DropUnused] would take back.
	Droppable []string `json:"droppable"`
}

// EntryUsage is one entry, and its uses, the latest first.
type EntryUsage struct {
	Entry  string      `json:"entry"`
	Source Source      `json:"source"`
	State  State       `json:"state"`
	Uses   []usage.Use `json:"uses"`
	// Since is when the skill first ran with it, and Last when it was last used.
	Since time.Time `json:"since,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Stays says why an unused entry cannot be dropped, and Blockable that it can be blocked instead.
	Stays     string `json:"stays,omitempty"`
	Blockable bool   `json:"blockable,omitzero"`
}

// Source says where an entry comes from.
type Source string

// The sources.
const (
	FromUser        Source = "user" // by `grant`, or by a yes that was remembered
	FromAdoption    Source = "adopted"
	FromDeclaration Source = "declared"
	FromProject     Source = "project"
)

// State says what is known of an entry's use.
type State string

// The states.
const (
	Used   State = "used"
	Unused State = "unused"
	// Unknown is an entry with no known use, in a record that is in doubt.
	Unknown State = "unknown"
	// Untried is one that the skill has not run with yet, and Unwatched one whose uses are not noted.
	Untried   State = "untried"
	Unwatched State = "unwatched"
	Blocked   State = "blocked"
)

// Usage returns that of the request's skill.
func (r *Request) Usage() (*Usage, error) {
	if r.Skill == nil {
		return nil, errors.New("name a skill, by its id or its folder")
	}
	current, err := r.Current()
	if err != nil {
		return nil, err
	}
	project, err := r.store.Project(r.Project)
	if err != nil {
		return nil, err
	}
	record, unread := r.uses.Find(r.notedAs()...)
	u := &Usage{SkillID: r.Skill.ID, Folder: r.Skill.Dir, Digest: r.Skill.Digest.String(), Since: record.Since, Ran: record.Ran,
		Doubt: doubtAbout(&record, current.Grants, unread), Entries: []EntryUsage{}, Other: []usage.Use{}, Droppable: []string{}}
	slices.SortStableFunc(record.Uses, func(a, b usage.Use) int { return b.Last.Compare(a.Last) })
	isClosed := r.declared != nil && !slices.Contains(slices.Concat(r.declared.AllowedTools, current.Grants), manifest.Project)
	add := func(source Source, entries []string) {
		for _, entry := range entries {
			if policy.StaysInProject(entry) || entry == reserved.Trusted {
				continue
			}
			e := usageOf(entry, &record, isClosed)
			if e.Source = source; policy.HasEntry(slices.Concat(current.Blocks, project.Block), entry) {
				e.State = Blocked
			} else if e.State == Unused && u.Doubt != "" {
				e.State = Unknown
			}
			u.Entries = append(u.Entries, e)
		}
	}
	add(FromUser, current.Grants)
	add(FromAdoption, current.Adopted)
	if r.declared != nil && !snapshot.IsAdopted(r.pin.Name) {
		add(FromDeclaration, policy.ReachIn(r.declared))
	}
	add(FromProject, project.Allow)
	for _, use := range record.Uses {
		if !slices.ContainsFunc(u.Entries, func(e EntryUsage) bool { return isUseOf(use, e.Entry) }) {
			u.Other = append(u.Other, use)
		}
	}
	r.pickDroppable(u, current)
	return u, nil
}

// notedAs returns each version under which the engine may have noted the skill.
func (r *Request) notedAs() []grants.Version {
	byFolder := grants.Version{ID: r.Skill.ID, Dir: r.Skill.Dir}
	versions := []grants.Version{*r.Skill, byFolder}
	if !r.pin.Hash.IsZero() {
		versions = append(versions, grants.Version{ID: r.Skill.ID, Digest: r.pin.Hash})
	}
	return versions
}

func isUseOf(use usage.Use, entry string) bool { return policy.HasEntry([]string{use.Entry}, entry) }

func usageOf(entry string, record *usage.Record, isClosed bool) EntryUsage {
	e := EntryUsage{Entry: entry, State: Unused, Since: record.Held[entry], Uses: []usage.Use{}}
	for _, use := range record.Uses {
		if isUseOf(use, entry) {
			e.Uses = append(e.Uses, use)
		}
	}
	parsed, _ := manifest.ParseEntry(entry) // one that cannot be read is never used
	switch {
	case len(e.Uses) > 0:
		e.State, e.Last = Used, e.Uses[0].Last
	case entry == reserved.Unconfined && !record.Unconfined.IsZero():
		e.State, e.Last = Used, record.Unconfined
	case isClosed && policy.KindOf(parsed.Tool) == action.Exec:
		e.State = Unwatched
	case e.Since.IsZero():
		e.State = Untried
	}
	return e
}

func doubtAbout(record *usage.Record, granted []string, unread error) string {
	// The time is counted up to its last run, as a skill that lies idle shows nothing.
	isRecent := func(at time.Time) bool { return !at.IsZero() && record.Ran.Sub(at) < doubtLasts }
	day := func(at time.Time) string { return at.Local().Format(time.DateOnly) }
	until := func(at time.Time) string {
		return " Unused entries are shown again once it runs after " + day(at.Add(doubtLasts)) + "."
	}
	switch {
	case unread != nil:
		return "Its record cannot be read: " + unread.Error() + "."
	case slices.Contains(granted, reserved.Trusted):
		return "You have granted it Trusted, so it needs no entry, and what it uses is not seen."
	case isRecent(record.Lost):
		return "A note of what it used could not be stored on " + day(record.Lost) + ", so its record has a gap; `clawguard doctor` checks the home folder." + until(record.Lost)
	case record.Ran.IsZero():
		return "It has not been seen to run with these files. Use it as usual for a while, and look again."
	case isRecent(record.Unconfined):
		return "It ran outside the sandbox on " + day(record.Unconfined) + ", where what its code uses is not seen." + until(record.Unconfined)
	}
	return ""
}

// AllUsage returns that of each skill on the disk that has run, or has grants or a pin. The error names what it leaves out.
func AllUsage(settings *config.Settings, workspace string) (all []*Usage, err error) {
	records, unreadUses := usage.Store{Home: settings.Home}.All()
	granted, _, unreadGrants := grants.Store{Home: settings.Home}.All()
	installs, unreadInstalls := snapshot.NewStore(settings).Installs()
	err = errors.Join(unreadUses, unreadGrants, unreadInstalls)
	var dirs []string
	for _, record := range records {
		dirs = set.Add(dirs, record.Dir)
	}
	for _, stored := range granted {
		dirs = set.Add(dirs, stored.Dir)
	}
	for _, in := range snapshot.OnDisk(installs) {
		dirs = set.Add(dirs, in.Dir)
	}
	for _, dir := range slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" || !hosts.Exists(dir) }) {
		var u *Usage
		request, unread := Parse(settings, workspace, []string{dir})
		if unread == nil {
			u, unread = request.Usage()
		}
		if unread != nil {
			err = errors.Join(err, unread)
		} else if !slices.ContainsFunc(all, func(other *Usage) bool { return other.Folder == u.Folder }) {
			all = append(all, u)
		}
	}
	slices.SortFunc(all, func(a, b *Usage) int {
		return cmp.Or(len(b.Droppable)-len(a.Droppable), strings.Compare(a.SkillID, b.SkillID), strings.Compare(a.Folder, b.Folder))
	})
	return all, err
}

package engine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// Other installers update the skills and plugins that the user has adopted, and the user edits them. So in a
// chat a change is a question, and after a yes the new files go on as a stranger's. Only `clawguard adopt`,
// which shows the lines, gives them the grants of the old ones.

// change is what has become of an adopted skill, or of the plugin that it is part of.
type change struct {
	// version is that of the changed skill's or plugin's files as they are now.
	version grants.Version
	// words say what has changed, and how to see it.
	words    string
	accepted bool
}

// changeIn returns nil unless a skill is refused only because its files, or its plugin's, have changed.
func (j *judge) changeIn(resolved *skill.Resolved) *change {
	changed := resolved.Changed
	if changed == nil {
		return nil
	}
	version, err := changed.Version()
	if err != nil {
		return nil
	}
	user, _ := j.userGrants(changed) // without them the owner is asked
	granted := &j.chat.Session.Granted
	notEdited := func(c manifest.Change) bool { return !mayEdit(granted.Approved, filepath.Join(changed.Dir, c.Path)) }
	kind := "skill"
	if resolved.ChangedPlugin() {
		kind = "plugin"
	}
	return &change{version: version, words: changeWords(kind, changed, resolved.Changes, j.place.Home),
		accepted: user.Accepted || slices.Contains(granted.Changed, changed.Dir) || !slices.ContainsFunc(resolved.Changes, notEdited)}
}

// mayEdit reports whether the owner has let the agent write a file, or the skill that it is in.
func mayEdit(approved []string, file string) bool {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.Contains(approved, policy.EditEntry(dir)) {
			return true
		}
	}
	return slices.Contains(approved, "Write("+file+")")
}

func changeWords(kind string, changed *skill.Loaded, changes []manifest.Change, home string) string {
	// What the host runs unasked comes before what a long list would cut off.
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b manifest.Change) int { return rankOfFile(a.Path) - rankOfFile(b.Path) })
	var files []string
	for _, c := range changes[:min(len(changes), maxNamed)] {
		files = append(files, shown(c.Path)+" "+wordsOfChange[c.Kind])
	}
	if more := len(changes) - len(files); more > 0 {
		files = append(files, fmt.Sprint("and ", more, " more"))
	}
	return fmt.Sprintf("the %s %s has changed since %s: %s. To see the lines and accept them, run `clawguard adopt %s` in a terminal",
		kind, shown(changed.ID), skill.PinnedBy(changed.Name), strings.Join(files, ", "), folderWord(home, changed.Dir))
}

var wordsOfChange = map[string]string{manifest.Added: "is new", manifest.Changed: "is different", manifest.Missing: "is gone"}

// askAboutChange asks whether to go on with a skill that is no longer what the owner adopted.
func (j *judge) askAboutChange(call *policy.Call, m *activeSkill) []verdict {
	if m.change == nil || m.change.accepted {
		return nil
	}
	approval := session.Grant{Changed: []string{m.change.version.Dir}, Remember: []grants.Answer{{Skill: &m.change.version, Accepted: true}}}
	v := ruled(call, m, Refusal(snapshot.Refuse(snapshot.ErrTampered, "%s", m.change.words)))
	return []verdict{v.question(v.Rule, m.change.words, "lets the new files work in the project, without the grants that you gave the old ones", approval)}
}

// takeUpAdoption gives a skill the pin that the owner has adopted, of it or of its plugin, since it was loaded.
func (j *judge) takeUpAdoption(l *skill.Loaded) {
	if j.resolver.AdoptedAgain(l) || l.Plugin != nil && j.resolver.AdoptedAgain(l.Plugin) {
		next := j.resolver.Load(l.Dir)
		next.Turn, next.Browsed, next.Widens, next.Bundled = l.Turn, l.Browsed, l.Widens, l.Bundled
		*l = next
	}
}

// muteOldCopies keeps the grants of a changed skill from coming back through an unchanged copy,
// which is in force only because the host may have loaded either.
func muteOldCopies(active []*activeSkill) {
	for _, changed := range active {
		for _, m := range active {
			if changed.change != nil && !changed.Trusted && m.change == nil && m.refusal == nil && m.Published && m.ID == changed.ID {
				m.muted, m.list = true, nil
			}
		}
	}
}

package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
)

const (
	// maxShown is how much of a command a question shows, and maxNamed how many skills it names.
	maxShown = 300
	maxNamed = 5

	// How long a yes lasts.
	forProject = "in this project from now on"
	forSession = "until this chat ends"
)

// approveReach gives a question about reach what a yes to it would change.
func (j *judge) approveReach(v *verdict) {
	v.approval = &session.Grant{}
	for _, x := range v.Reach {
		switch span := x.Span(); {
		case span == reach.ForProject:
			v.approval.Add(session.Grant{Remember: []grants.Answer{{Entry: x.Entry, Protected: x.Protected(), Project: j.project.Root()}}})
		case span == reach.ForSkill:
			v.approval.Add(v.by.grant(x.Entry))
		case span == reach.ForSession && x.Protected():
			v.approval.Add(session.Grant{Approved: []string{x.Entry}})
		case span == reach.ForSession:
			v.approval.Add(session.Grant{Entries: []session.Entry{{Text: x.Entry}}})
		}
		if x.Protected() {
			j.approved = append(j.approved, x.Entry)
		}
	}
}

// key names a chat's skill in its session.
func (m *activeSkill) key() string { return cmp.Or(m.Dir, m.ID) }

// version returns that of a chat's skill, or nil if it has no files that can be read.
func (m *activeSkill) version() *grants.Version {
	if m.Dir == "" {
		return nil
	}
	version, err := m.loaded.Version()
	if err != nil {
		return nil
	}
	return &version
}

// grant gives a skill an entry, for as long as grantsLast says.
func (m *activeSkill) grant(entry string) session.Grant {
	if version := m.version(); version != nil {
		return session.Grant{Remember: []grants.Answer{{Entry: entry, Skill: version}}}
	}
	return session.Grant{Entries: []session.Entry{{Skill: m.key(), Text: entry}}}
}

func (m *activeSkill) grantsLast() string {
	switch {
	case m.version() == nil:
		return forSession
	case m.loaded.Linked:
		return "from now on"
	}
	return "until its files change"
}

// phrase puts a call's questions to the owner: what would happen, why that matters, which skill is in force, and what a yes allows.
func (j *judge) phrase() string {
	var whats, risks, sentences, yeses []string
	var asked []reach.Reach
	namesSkill := true
	for _, v := range j.questions {
		for _, x := range v.Reach {
			if slices.ContainsFunc(asked, func(other reach.Reach) bool { return other == x || x.Entry != "" && other.Entry == x.Entry }) {
				continue
			}
			asked, whats, risks = append(asked, x), append(whats, x.What()), set.Add(risks, x.Risk())
			yeses = set.Add(yeses, j.yesTo(x, v.by))
			if x.Kind == reach.EditSkill {
				sentences = append(sentences, j.afterEdit(x.Target)...)
			}
		}
		if v.Reach == nil {
			sentences, yeses = set.Add(sentences, sentence(v.Why)), set.Add(yeses, cmp.Or(v.yes, allowsOnce))
		} else if v.Also != "" {
			sentences = set.Add(sentences, sentence(v.Also))
		}
		namesSkill = namesSkill && v.yes != ""
	}
	if !namesSkill {
		sentences = append(sentences, j.skillsInForce())
	}
	happens := " needs your approval."
	if whats != nil {
		happens = fmt.Sprintf(" would %s. This matters because %s.", strings.Join(whats, ", and "), strings.Join(risks, "; and "))
	}
	return j.subject(whats == nil) + j.withTildes(fmt.Sprintf("%s %s A yes %s.", happens, strings.Join(sentences, " "), strings.Join(yeses, ", and ")))
}

// phraseOnce is phrase for a call outside a chat, where no yes is remembered.
func (j *judge) phraseOnce(v verdict) string {
	once := *j
	once.questions = []verdict{v}
	once.active = slices.DeleteFunc(slices.Clone(j.active), func(m *activeSkill) bool { return m.ID == "" })
	return once.phrase()
}

// afterEdit says what an edit means for the skill in a folder, if that is pinned.
func (j *judge) afterEdit(dir string) []string {
	switch loaded := j.resolver.Load(dir); {
	case loaded.Curated:
		return []string{"Your team has curated that skill, and an edited copy has none of the team's grants."}
	case snapshot.IsAdopted(loaded.Name), loaded.Plugin != nil:
		return []string{"That skill is pinned, so it loses the grants that you gave it until you run `clawguard adopt` again."}
	case loaded.Name != "":
		return []string{"That skill is pinned, so later chats will refuse it until it is published or installed again."}
	}
	return nil
}

// subject starts a question with the command's own words, or else the tool's name and perhaps what it acts on.
func (j *judge) subject(withResource bool) string {
	event, resource := &hosts.Event{Tool: j.questions[0].Tool}, j.questions[0].Resource
	if j.chat != nil {
		event = j.chat.Event
	}
	if command, ok := event.Input["command"].(string); ok {
		return "The command " + shown(withoutValues(command))
	} else if withResource && resource != "" {
		return j.withTildes(fmt.Sprintf("The tool %s, on %s,", shown(event.Tool), shown(resource)))
	}
	return "The tool " + shown(event.Tool)
}

const allowsOnce = "allows this one call"

// yesTo finishes "A yes …", for reach that is asked about under a skill, or under none.
func (j *judge) yesTo(x reach.Reach, under *activeSkill) string {
	if j.chat == nil {
		return allowsOnce
	}
	switch x.Span() {
	case reach.ForProject:
		return "allows " + x.Allows() + " " + forProject
	case reach.ForSkill:
		return fmt.Sprintf("allows %s for the skill %s %s", x.Allows(), shown(under.ID), under.grantsLast())
	case reach.ForSession:
		return "allows " + x.Allows() + " " + forSession
	}
	return allowsOnce
}

func (j *judge) skillsInForce() string {
	var ids []string
	for _, m := range slices.Backward(j.active) {
		if !m.Trusted {
			ids = set.Add(ids, shown(m.ID))
		}
	}
	switch {
	case len(j.active) == 0:
		return "No skill is in force."
	case len(ids) == 0:
		return "Only a trusted skill is in force."
	case len(ids) == 1:
		return "The skill " + ids[0] + " is in force."
	case len(ids) > maxNamed:
		ids = append(ids[:maxNamed], fmt.Sprint(len(ids)-maxNamed, " more"))
	}
	return "The skills " + strings.Join(ids[:len(ids)-1], ", ") + " and " + ids[len(ids)-1] + " are in force."
}

// withTildes writes ~ for the user's home, wherever a path in a message starts with it.
func (j *judge) withTildes(message string) string {
	home := j.place.Home
	if j.project != nil {
		home = j.project.Home // with its links resolved, as in the paths that are judged
	}
	for _, before := range []string{" ", "(", `"`, "“"} {
		message = strings.ReplaceAll(message, before+home+"/", before+"~/")
	}
	return message
}

// shown returns a user's text on one line, between quotes, with its start and its end if it is long.
func shown(text string) string {
	if letters := []rune(text); len(letters) > maxShown {
		text = string(letters[:maxShown*2/3]) + " … " + string(letters[len(letters)-maxShown/3:])
	}
	return "“" + reach.Plain(strings.TrimSpace(text)) + "”"
}

func sentence(why string) string {
	return strings.ToUpper(why[:min(1, len(why))]) + why[min(1, len(why)):] + "."
}

package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/set"
)

// maxShown is how much of a command a question shows.
const maxShown = 300

// askAboutReach gives a question about reach what a yes to it would change.
func (j *judge) askAboutReach(v *verdict) {
	approval := session.Grant{}
	for _, x := range v.Reach {
		answer := grants.Answer{Entry: x.Entry, Protected: x.Protected()}
		switch span := x.Span(); {
		case span == reach.ForProject:
			answer.Project = j.project.Root()
			approval.Remember = append(approval.Remember, answer)
		case span == reach.ForSkill:
			approval.Add(j.grantTo(j.latestSkill(), x.Entry))
		case span == reach.ForSession:
			approval.Approved = append(approval.Approved, x.Entry)
		}
		if x.Protected() {
			j.approving = append(j.approving, x.Entry)
		}
	}
	v.approval = &approval
}

// latestSkill returns the one that was loaded last, of those whose grants count.
func (j *judge) latestSkill() *activeSkill {
	for _, m := range slices.Backward(j.active) {
		if m.grantsCount() {
			return m
		}
	}
	return &activeSkill{}
}

// grantTo gives a skill some entries until its files change, or for the session if it has no files that can be read.
func (j *judge) grantTo(m *activeSkill, entries ...string) (approval session.Grant) {
	if m.loaded == nil || m.Dir == "" {
		return session.Grant{Entries: entries}
	}
	version, err := m.loaded.Version()
	if err != nil {
		return session.Grant{Entries: entries}
	}
	for _, entry := range entries {
		approval.Remember = append(approval.Remember, grants.Answer{Entry: entry, Skill: &version})
	}
	return approval
}

// phrase puts a call's questions to the owner: what would happen, why that matters, which skill is in force, and what a yes allows.
func (j *judge) phrase(questions []verdict) string {
	var beyond []reach.Reach
	var sentences []string
	for _, v := range questions {
		for _, x := range v.Reach {
			if !slices.ContainsFunc(beyond, func(other reach.Reach) bool { return other == x || x.Entry != "" && other.Entry == x.Entry }) {
				beyond = append(beyond, x)
			}
		}
		if v.Reach == nil {
			sentences = set.Add(sentences, sentence(v.Why))
		} else if v.Also != "" {
			sentences = set.Add(sentences, sentence(v.Also))
		}
	}
	subject := "The tool " + shown(j.chat.Event.Tool)
	if command, ok := j.chat.Event.Input["command"].(string); ok {
		subject = "The command " + shown(command)
	}
	if beyond == nil {
		if v := questions[0]; v.Resource != "" && strings.HasPrefix(subject, "The tool") {
			subject += ", on " + shown(v.Resource) + ","
		}
		return subject + " needs your approval. " + strings.Join(sentences, " ")
	}

	var whats, risks, yeses []string
	for _, x := range beyond {
		whats, risks = append(whats, x.What()), set.Add(risks, x.Risk())
		yeses = set.Add(yeses, j.yes(x))
	}
	text := fmt.Sprintf("%s would %s. This matters because %s. %s", subject, strings.Join(whats, ", and "), strings.Join(risks, "; and "), j.inForce())
	return strings.Join(slices.Concat([]string{text, "A yes allows " + strings.Join(yeses, ", and ") + "."}, sentences), " ")
}

// yes finishes "A yes allows …".
func (j *judge) yes(x reach.Reach) string {
	switch x.Span() {
	case reach.ForProject:
		return x.Allows() + " in this project from now on"
	case reach.ForSkill:
		return fmt.Sprintf("%s for the skill %s, until its files change", x.Allows(), shown(j.latestSkill().ID))
	case reach.ForSession:
		return x.Allows() + " until this chat ends"
	}
	return "this one call"
}

func (j *judge) inForce() string {
	var ids []string
	for _, m := range slices.Backward(j.active) {
		if !m.trusted {
			ids = set.Add(ids, shown(m.ID))
		}
	}
	switch len(ids) {
	case 0:
		return "No skill is in force."
	case 1:
		return "The skill " + ids[0] + " is in force."
	}
	return "The skills " + strings.Join(ids[:min(len(ids), 5)], ", ") + " are in force."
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

// howToAllow tells the owner what to do about a denial in a chat, or about a question that nobody can be asked.
func howToAllow(v *verdict) string {
	command, entries := "clawguard grant", []string(nil)
	forSkill := v.Reach == nil
	for _, x := range v.Reach {
		if x.Entry == "" || x.Protected() {
			entries = nil
			break
		}
		entries, forSkill = append(entries, policy.Quote(x.Entry)), forSkill || x.Span() != reach.ForProject
	}
	if entry := cmp.Or(v.lacks, v.Grant()); v.Reach == nil && (v.lacks != "" || v.ungranted()) && entry != "" && v.Reason != policy.SessionLimitExceeded {
		entries = []string{policy.Quote(entry)}
	}
	inSkill := v.by != nil && v.by.ID != ""
	if forSkill && inSkill && v.by.Dir != "" {
		command += " " + policy.Quote(v.by.Dir)
	}
	var ways []string
	if entries != nil {
		ways = append(ways, fmt.Sprintf("run `%s %s` in this project", command, strings.Join(entries, " ")))
	}
	if inSkill {
		ways = append(ways, fmt.Sprintf(`say "guard release %s"`, v.by.ID))
	}
	if ways == nil {
		return "only the owner, in their own terminal, or the operator's policy can allow it"
	}
	return "the owner can " + strings.Join(ways, ", or ")
}

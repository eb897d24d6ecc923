// Package session holds what a conversation remembers from one call to the next: the
// skills in force, the calls that they have spent, and the owner's answers.
package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/usage"
)

// maxAsked is how many open questions a session remembers.
const maxAsked = 64

// maxFiles is how many created files, and how many downloads, a session remembers.
const maxFiles = 256

// Session is one conversation, subagents included. It is kept in
// sessions/KEY.json in the home folder, where KEY is a digest of host and id.
// The file is its JSON, closed by [durable.AppendCheck], and perhaps spaces.
type Session struct {
	Format    int    `json:"format"`
	Host      string `json:"host"`
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// PartOf is the id of the chat, if this is a subagent to which the host gives an id of its own. The chat then holds all the rest.
	PartOf string `json:"partOf,omitempty"`
	// Added are the further folders in which the host looks for skills.
	Added []string `json:"added,omitempty"`
	// Turn counts the owner's messages, and Source is the last sender.
	Turn   int            `json:"turn"`
	Source string         `json:"source,omitempty"`
	Skills []skill.Loaded `json:"skills"`
	// Since is when the first of them was loaded, and Remotes are the repositories that the project then had.
	Since   time.Time `json:"since,omitzero"`
	Remotes []string  `json:"remotes,omitzero"`
	// Spent counts each skill's calls, by folder. Releasing a skill does not refill it.
	Spent map[string]int `json:"spent,omitempty"`
	// Granted is what the owner has approved, and Asked what each open question would add.
	Granted Grant   `json:"granted,omitzero"`
	Asked   []Asked `json:"asked,omitempty"`
	// Scheduled holds the digests of messages that the model has had the host send.
	Scheduled []string `json:"scheduled,omitempty"`
	// AgentMayType says that the agent has run a program that can send this chat a message as its owner.
	AgentMayType bool `json:"agentMayType,omitzero"`
	// Receipts are those of the latest notes of what its skills have used.
	Receipts []string `json:"receipts,omitempty"`
	// Answered holds the latest answers.
	Answered []Answered `json:"answered,omitempty"`
	// Check is set only while the file is read, which need not have one.
	Check string `json:"check,omitempty"`
	// Used is the time of the last event. It is not stored, but is the file's.
	Used time.Time `json:"-"`
}

// Grant is what an approval changes.
type Grant struct {
	// Approved lifts protections, by the entries of their reach. So do Exceptions, as in a policy.
	Approved   []string `json:"approved,omitempty"`
	Exceptions []string `json:"exceptions,omitempty"`
	// Entries are granted until the session ends, and Calls may run in spite of an earlier skill's block.
	Entries []Entry  `json:"entries,omitempty"`
	Calls   []string `json:"calls,omitempty"`
	// Changed are the folders of adopted skills and plugins that may go on although their files have changed.
	Changed []string `json:"changed,omitempty"`
	// Offline lets pinned skills run without a fresh check for revocation.
	Offline bool `json:"offline,omitzero"`
	// Created are the latest files that the agent has made under a skill, and Downloaded those that may hold a download.
	Created    []string `json:"created,omitempty"`
	Downloaded []string `json:"downloaded,omitempty"`
	// Remember is what outlasts the session.
	Remember []grants.Answer `json:"remember,omitempty"`
	// Notes say what the call uses.
	Notes []usage.Note `json:"notes,omitempty"`
	// Release lists folders of skills, Activate skills to load, and Charge the
	// folders of those whose limits the call counts against.
	Release  []string       `json:"release,omitempty"`
	Activate []skill.Loaded `json:"activate,omitempty"`
	Charge   []string       `json:"charge,omitempty"`
}

// Entry is a grant to one skill, named by its folder or else its id. With no skill, it adds to the Project grant of each.
type Entry struct {
	Skill string `json:"skill,omitempty"`
	Text  string `json:"text"`
}

// EntriesOf returns the entries with that Skill.
func (g *Grant) EntriesOf(skill string) (texts []string) {
	for _, entry := range g.Entries {
		if entry.Skill == skill {
			texts = append(texts, entry.Text)
		}
	}
	return texts
}

// Answers lists, for a person, what the owner has agreed to until the session ends.
func (g *Grant) Answers() []string {
	answers := append([]string{}, slices.Concat(g.Exceptions, g.Approved)...)
	for _, entry := range g.Entries {
		answers = set.Add(answers, entry.Text)
	}
	if len(g.Calls) > 0 {
		answers = append(answers, fmt.Sprintf("calls that an earlier skill blocks (%d)", len(g.Calls)))
	}
	for _, dir := range g.Changed {
		answers = append(answers, "the changed files in "+dir)
	}
	if g.Offline {
		answers = append(answers, "going on without checks for revocation")
	}
	return answers
}

// Asked is a question that has no answer yet.
type Asked struct {
	Key   string `json:"key"`
	Grant Grant  `json:"grant"`
	// ByCode is set unless the host reports the answer.
	ByCode *ByCode `json:"byCode,omitempty"`
}

// Add joins another grant to this one.
func (g *Grant) Add(more Grant) {
	g.Exceptions, g.Calls = set.Add(g.Exceptions, more.Exceptions...), set.Add(g.Calls, more.Calls...)
	g.Release, g.Charge = set.Add(g.Release, more.Release...), set.Add(g.Charge, more.Charge...)
	g.Approved, g.Entries = set.Add(g.Approved, more.Approved...), set.Add(g.Entries, more.Entries...)
	g.Created, g.Downloaded = latest(g.Created, more.Created), latest(g.Downloaded, more.Downloaded)
	g.Activate, g.Remember = append(g.Activate, more.Activate...), append(g.Remember, more.Remember...)
	g.Changed = set.Add(g.Changed, more.Changed...)
	g.Offline = g.Offline || more.Offline
}

func latest(files, more []string) []string {
	files = set.Add(files, more[max(0, len(more)-maxFiles):]...)
	return files[max(0, len(files)-maxFiles):]
}

// Apply makes the changes of a grant.
func (s *Session) Apply(grant Grant) {
	kept := grant
	kept.Release, kept.Activate, kept.Charge, kept.Remember = nil, nil, nil, nil
	s.Granted.Add(kept)
	s.Skills = slices.DeleteFunc(s.Skills, func(a skill.Loaded) bool { return slices.Contains(grant.Release, a.Dir) })
	for _, next := range grant.Activate {
		s.Skills = append(slices.DeleteFunc(s.Skills, func(a skill.Loaded) bool { return a.Is(&next) }), next)
	}
	for _, dir := range grant.Charge {
		if s.Spent == nil {
			s.Spent = map[string]int{}
		}
		s.Spent[dir]++
	}
}

// Inherit takes over what binds a session of which this one is a fork. The owner's answers stay there.
func (s *Session) Inherit(parent *Session) {
	s.Apply(Grant{Created: parent.Granted.Created, Downloaded: parent.Granted.Downloaded})
	for _, loaded := range parent.Skills {
		loaded.Turn += s.Turn - parent.Turn
		s.Apply(Grant{Activate: []skill.Loaded{loaded}})
	}
	if !parent.Since.IsZero() && (s.Since.IsZero() || parent.Since.Before(s.Since)) {
		s.Since, s.Remotes = parent.Since, parent.Remotes
	}
	if s.Spent == nil {
		s.Spent = map[string]int{}
	}
	for dir, calls := range parent.Spent {
		s.Spent[dir] = max(s.Spent[dir], calls)
	}
	s.Added, s.Scheduled = set.Add(s.Added, parent.Added...), set.Add(s.Scheduled, parent.Scheduled...)
	s.AgentMayType = s.AgentMayType || parent.AgentMayType
}

// Release ends the skill with that id, or all of them for "", and returns their ids.
func (s *Session) Release(id string) (released []string) {
	s.Skills = slices.DeleteFunc(s.Skills, func(a skill.Loaded) bool {
		if id == "" || strings.EqualFold(a.ID, id) {
			released = append(released, a.ID)
			return true
		}
		return false
	})
	return released
}

// Ask remembers what a yes to the question about a call would change.
func (s *Session) Ask(key string, grant Grant) { s.keep(Asked{Key: key, Grant: grant}) }

func (s *Session) keep(question Asked) {
	s.Withdraw(question.Key)
	s.Asked = append(s.Asked[max(0, len(s.Asked)+1-maxAsked):], question)
}

// Withdraw forgets the question about a call, if there is one.
func (s *Session) Withdraw(key string) {
	s.Asked = slices.DeleteFunc(s.Asked, func(a Asked) bool { return a.Key == key })
}

// NotesOf returns those of the call that a question is about, which runs if the host reports a yes.
func (s *Session) NotesOf(key string) []usage.Note {
	if i := slices.IndexFunc(s.Asked, func(a Asked) bool { return a.Key == key && a.ByCode == nil }); i >= 0 {
		return s.Asked[i].Grant.Notes
	}
	return nil
}

// Approve takes a host's report of a yes to the question about a call, if there is one. It returns what is to outlast the session.
func (s *Session) Approve(key string) (remember []grants.Answer) {
	if i := slices.IndexFunc(s.Asked, func(a Asked) bool { return a.Key == key && a.ByCode == nil }); i >= 0 {
		return s.approve(s.Asked[i])
	}
	return nil
}

func (s *Session) approve(question Asked) (remember []grants.Answer) {
	s.Apply(question.Grant)
	s.Withdraw(question.Key)
	return question.Grant.Remember
}

// Schedule remembers a message that the model has had the host send later.
func (s *Session) Schedule(digest string) { s.Scheduled = set.Add(s.Scheduled, digest) }

package suggest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/manifest"
)

// Form is what a suggestion is written as.
type Form string

// The forms.
const (
	Policy      Form = "policy"
	Declaration Form = "declaration"
)

// Folders are those of a session, free of links. Skill is empty if it is not known.
type Folders struct{ Workspace, Home, Skill string }

// Suggestion is a draft for a person to review.
type Suggestion struct {
	Form Form `json:"form"`
	// Text is a policy file, or a section of SKILL.md. It is empty if nothing was seen.
	Text string `json:"text"`
	// LeftOut describes the reach that stays a question. Quote it before it goes to a terminal.
	LeftOut []string `json:"leftOut"`
}

// drafter turns notes into entries.
type drafter struct {
	form             Form
	entries, leftOut map[string]bool
	// projects holds the rules under which each session's earlier notes are judged.
	projects map[Folders]*policy.Rules
}

// Draft covers the noted calls that the filter picks. folders gives those of a session.
func Draft(log *audit.Log, filter audit.Filter, form Form, folders func(session string) Folders) (Suggestion, error) {
	d := drafter{form: form, entries: map[string]bool{}, leftOut: map[string]bool{}, projects: map[Folders]*policy.Rules{}}
	for record, err := range notes(log).Observed(filter) {
		if err != nil {
			return Suggestion{}, err
		}
		in, list := folders(record.SessionID), []note{{record.Rule, record.Resource}}
		if !slices.Contains([]string{noteEntry, noteDrastic, noteOther}, record.Rule) {
			if list, err = d.earlierNotes(record, in); err != nil {
				return Suggestion{}, err
			}
		}
		for _, n := range list {
			d.add(n, in)
		}
	}
	suggestion := Suggestion{Form: form, LeftOut: append([]string{}, slices.Sorted(maps.Keys(d.leftOut))...)}
	var err error
	switch {
	case len(d.entries) == 0:
	case form == Policy:
		suggestion.Text, err = policyText(d.needed())
	default:
		suggestion.Text = "## Allowed Tools\n\n- `" + strings.Join(d.needed(), "`\n- `") + "`\n"
	}
	return suggestion, err
}

func (d *drafter) add(n note, in Folders) {
	if d.entries[n.resource] {
		return
	}
	entry, _ := manifest.ParseEntry(n.resource) // one that cannot be read is left out below
	kind, text := policy.KindOf(entry.Tool), n.resource
	if rest, inHome := paths.Cut(entry.Scope, filepath.ToSlash(in.Home)); inHome && (kind == action.Read || kind == action.Write) {
		text = entry.Tool + "(~/" + rest + ")"
	}
	switch {
	case n.rule == noteOther:
		d.leftOut[n.resource] = true
	case d.form == Declaration && kind == action.Read && in.Skill != "" && paths.Within(entry.Scope, in.Skill): // a skill needs no grant for that
	// A skill may exist to publish or to deploy. A policy holds for all work, and leaves that a question.
	case n.rule == noteDrastic && (d.form == Policy || kind != action.Exec), text == "Env(*)", !loads(text):
		d.leftOut[text] = true
	default:
		d.entries[text] = true
	}
}

// loads reports whether an entry can be written so that it means no more than it says.
func loads(entry string) bool {
	// The last two are what the log leaves of text that it cuts or cannot read.
	return !strings.ContainsAny(entry, "`…\uFFFD") && policy.Validate("", &manifest.Declaration{AllowedTools: []string{entry}}) == nil
}

// needed returns Project and then the other entries in order, without the paths that a folder covers.
func (d *drafter) needed() []string {
	list := slices.DeleteFunc(slices.Sorted(maps.Keys(d.entries)), func(entry string) bool {
		for i, c := range entry {
			if folder := entry[:i] + "/**)"; c == '/' && folder != entry && d.entries[folder] {
				return true
			}
		}
		return entry == manifest.Project
	})
	return append([]string{manifest.Project}, list...)
}

const policyHeading = `# Allows work in the project, and what audit mode saw beyond it. Anything else is a question;
# to refuse it instead, make the default deny. Review it: what was seen may not have been wanted.
`

func policyText(entries []string) (string, error) {
	var text strings.Builder
	text.WriteString(policyHeading)
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	file := policy.File{Version: policy.FileVersion, Defaults: &policy.Defaults{Effect: new(policy.Ask)}, Grants: entries}
	err := cmp.Or(encoder.Encode(file), encoder.Close())
	return text.String(), err
}

// Package suggest drafts a policy or a declaration that allows what audit mode has
// seen: the Project grant, and an entry for each thing that was reached beyond it. A
// guard calls [Note] for each call that runs, and [Draft] reads those notes.
//
// A note is an allowed [audit.Record] in the private folder "actions" of the audit
// log, and is never uploaded. Its rule is one of those below.
package suggest

import (
	"path/filepath"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/manifest"
)

// The rules of notes.
const (
	// noteEntry has an entry as its resource. So has noteDrastic, for reach to which a yes is never remembered.
	noteEntry   = "entry"
	noteDrastic = "drastic"
	// noteOther describes reach that no entry can name.
	noteOther = "other"
)

// note is what a record says.
type note struct{ rule, resource string }

// Skill returns the skill under which a call must be explained to [Note].
func Skill() policy.Skill {
	return policy.Skill{Declaration: &manifest.Declaration{AllowedTools: []string{manifest.Project}}}
}

func notes(log *audit.Log) *audit.Log { return audit.Open(filepath.Join(log.Dir(), "actions")) }

// Note keeps what a call needed, if the mode let it run and asks for a record. The
// event describes the call, and explain gives its steps under the rules of [Skill].
func Note(log *audit.Log, event audit.Event, decision policy.Decision, explain func() []policy.Step) error {
	if !decision.Allowed() || !decision.Waived && !policy.Mode(event.Mode).RecordsAll() {
		return nil
	}
	kept := notes(log)
	event.Reason = ""
	for _, n := range notesOf(explain()) {
		event.Rule, event.Resource = n.rule, n.resource
		kept.Observe(event)
	}
	return kept.Close()
}

func notesOf(steps []policy.Step) []note {
	list := []note{{noteEntry, manifest.Project}}
	for _, step := range steps {
		if step.Manifest == nil || step.Protection != nil {
			continue
		}
		for _, x := range step.Manifest.Reach {
			switch {
			case x.Protected():
			case x.Entry == "":
				list = append(list, note{noteOther, x.What()})
			case x.Span() == reach.Once:
				list = append(list, note{noteDrastic, x.Entry})
			default:
				list = append(list, note{noteEntry, x.Entry})
			}
		}
	}
	return list
}

package session

import (
	"slices"

	"github.com/clawguard/clawguard/internal/policy/effect"
)

// maxAnswered is how many answers a session keeps. It keeps more while they are to calls that were made together.
const maxAnswered = 16

// Answered is the answer to a recent event. A host that is told of the hook in several
// files sends the event to each, and all but the first give this answer.
type Answered struct {
	// Event is a digest of the event, and Rewritten of the same with Params.
	Event     string `json:"event"`
	Rewritten string `json:"rewritten,omitempty"`
	// Stamp is a digest of the event's stamp, which a host may give to all the calls that it makes together.
	Stamp string `json:"stamp"`
	// Hooks are digests of the hooks that have given the answer.
	Hooks   []string       `json:"hooks"`
	Effect  effect.Effect  `json:"effect"`
	Message string         `json:"message,omitempty"`
	Params  map[string]any `json:"params,omitempty"`
}

// Keep remembers an answer, in place of the oldest.
func (s *Session) Keep(answer Answered) {
	for len(s.Answered) >= maxAnswered && s.Answered[0].Stamp != answer.Stamp {
		s.Answered = s.Answered[1:]
	}
	s.Answered = append(s.Answered, answer)
}

// Recall returns the answer that another hook has given to an event, or nil. If a like event may follow,
// a hook that has given an answer is not given it again, since a host sends each event to each hook once.
func (s *Session) Recall(event, hook string, mayRecur bool) *Answered {
	for i := range s.Answered {
		a := &s.Answered[i]
		isNew := !slices.Contains(a.Hooks, hook)
		if (a.Event == event || a.Rewritten == event) && (isNew || !mayRecur) {
			if isNew {
				a.Hooks = append(a.Hooks, hook)
			}
			return a
		}
	}
	return nil
}

// Withdraw forgets the question about a call, if there is one.
func (s *Session) Withdraw(key string) {
	s.Asked = slices.DeleteFunc(s.Asked, func(a Asked) bool { return a.Key == key })
}

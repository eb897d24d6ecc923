package session

import (
	"maps"
	"reflect"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/effect"
)

// maxAnswered is how many answers a session keeps. It keeps more while they are to calls that were made together.
const maxAnswered = 16

// Answered is the answer to a recent event. A host that is told of the hook in several
// files sends the event to each, and all but the first give this answer.
type Answered struct {
	// Event is a digest of the event, and Rewritten of the same with its rewritten parameters.
	Event     string `json:"event"`
	Rewritten string `json:"rewritten,omitempty"`
	// Stamp is a digest of the event's stamp, which a host may give to all the calls that it makes together.
	Stamp string `json:"stamp"`
	// Hooks says how often each hook, by its digest, has given the answer.
	Hooks   map[string]int `json:"hooks"`
	Effect  effect.Effect  `json:"effect"`
	Message string         `json:"message,omitempty"`
	// Sealed are those parameters, which may hold a secret. Only a hook that has the event can read them.
	Sealed []byte `json:"sealed,omitempty"`
}

// Keep remembers a hook's answer, in place of the oldest. One that repeats the last is only counted,
// so that a loop does not make the session grow.
func (s *Session) Keep(hook string, answer Answered) {
	if n := len(s.Answered); n > 0 {
		last := s.Answered[n-1]
		answer.Hooks = last.Hooks
		if last.Hooks != nil && reflect.DeepEqual(last, answer) {
			last.Hooks[hook]++
			return
		}
	}
	answer.Hooks = map[string]int{hook: 1}
	for len(s.Answered) >= maxAnswered && s.Answered[0].Stamp != answer.Stamp {
		s.Answered = s.Answered[1:]
	}
	s.Answered = append(s.Answered, answer)
}

// Recall returns the answer that another hook has given to an event, or nil. If a like event may follow,
// a hook is given an answer no more often than the others have given it, since a host sends each event to each hook once.
func (s *Session) Recall(event, hook string, mayRecur bool) *Answered {
	for i := range s.Answered {
		a := &s.Answered[i]
		if a.Event != event && a.Rewritten != event {
			continue
		}
		isNew := slices.ContainsFunc(slices.Collect(maps.Values(a.Hooks)), func(times int) bool { return times > a.Hooks[hook] })
		if isNew {
			a.Hooks[hook]++
		}
		if isNew || !mayRecur {
			return a
		}
	}
	return nil
}

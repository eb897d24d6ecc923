package sidecar

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// SessionLife is how long an unused session stays stopped, or keeps its active skills.
	SessionLife = 30 * 24 * time.Hour
	// MaxActive is how many skills a session may have active.
	MaxActive = 64
)

// ErrInvalid marks an error that is the caller's to mend.
var ErrInvalid = errors.New("the request is invalid")

// Session is what is kept of a session beside its counts. Most have nothing to keep.
type Session struct {
	ID string `json:"id"`
	// Stopped, if set, finishes the sentence "the session was stopped, as …".
	Stopped string `json:"stopped,omitempty"`
	// Skills are the active ones.
	Skills  []string  `json:"skills,omitempty"`
	Written time.Time `json:"written"`
}

// SessionOf returns the id under which a call is counted, listed and stopped. Each principal
// has sessions of its own, "PRINCIPAL SESSION". A tied token's calls are spelled so already.
func SessionOf(call *policy.Call) string {
	if call.Principal == "" || strings.HasPrefix(call.Session, call.Principal+" ") {
		return call.Session
	}
	return call.Principal + " " + call.Session
}

// counter counts a call in the session that [SessionOf] names.
type counter struct{ store fleet.Store }

func (c counter) Take(ctx context.Context, skill, _ string, n, limit int) (bool, error) {
	return c.store.Take(ctx, skill, callerOf(ctx).session, n, limit)
}

// stateOf is [engine.Config.Session]. What holds for a session with no principal, such as
// an activated skill, holds for each principal that names it. Reading keeps a state from expiring.
func (s *Sidecar) stateOf(ctx context.Context, call *policy.Call) (active []string, stopped string, err error) {
	ids := []string{SessionOf(call)}
	if ids[0] == "" {
		return nil, "", nil
	}
	if call.Session != "" && call.Session != ids[0] {
		ids = append(ids, call.Session)
	}
	for _, id := range ids {
		if because, unsaved := s.unsavedStops.Load(id); unsaved {
			if err := s.Stop(ctx, id, because.(string)); err != nil {
				return nil, "", err
			}
		}
	}
	values, err := s.Store.Get(ctx, fleet.Sessions, ids...)
	for i := 0; err == nil && i < len(values); i++ {
		if values[i] == nil {
			continue
		}
		var session Session
		err = json.Unmarshal(values[i], &session)
		if err == nil && time.Since(session.Written).Abs() > time.Hour { // the date may have been set back
			err = s.changeSession(ctx, ids[i], func(*Session) error { return nil })
		}
		active, stopped = append(active, session.Skills...), cmp.Or(stopped, session.Stopped)
	}
	return active, stopped, err
}

func (s *Sidecar) changeSession(ctx context.Context, id string, change func(*Session) error) error {
	if id == "" {
		return fmt.Errorf("%w: it names no session", ErrInvalid)
	}
	return fleet.Update(ctx, s.Store, fleet.Sessions, id, SessionLife, func(old []byte) ([]byte, error) {
		session := Session{ID: id}
		if old != nil {
			if err := json.Unmarshal(old, &session); err != nil {
				return nil, err
			}
		}
		if err := change(&session); err != nil || session.Stopped == "" && len(session.Skills) == 0 {
			return nil, err
		}
		session.Written = time.Now()
		return json.Marshal(session)
	})
}

// Activate puts a skill in force for the rest of a session. One that cannot be
// resolved denies the session's calls until it can, or is released.
func (s *Sidecar) Activate(ctx context.Context, id, skill string) error {
	return s.changeSession(ctx, id, func(session *Session) error {
		switch {
		case skill == "" || len(skill) > MaxName:
			return fmt.Errorf("%w: it needs a skill, of at most %d bytes", ErrInvalid, MaxName)
		case slices.Contains(session.Skills, skill):
		case len(session.Skills) >= MaxActive:
			return fmt.Errorf("%w: the session has %d active skills already", ErrInvalid, MaxActive)
		default:
			session.Skills = append(session.Skills, skill)
		}
		return nil
	})
}

// Release ends one of a session's active skills. Only the operator may call for it.
func (s *Sidecar) Release(ctx context.Context, id, skill string) error {
	return s.changeSession(ctx, id, func(session *Session) error {
		session.Skills = slices.DeleteFunc(session.Skills, func(active string) bool { return active == skill })
		return nil
	})
}

// saveStops stores the stops that the store did not take at first.
func (s *Sidecar) saveStops(ctx context.Context) error {
	for id, because := range s.unsavedStops.Range {
		if err := s.Stop(ctx, id.(string), because.(string)); err != nil {
			return err
		}
	}
	return nil
}

// Stop denies a session's calls from now on. An empty reason resumes it, which
// only the operator may call for. A stop that cannot be stored still holds here.
func (s *Sidecar) Stop(ctx context.Context, id, because string) error {
	err := s.changeSession(ctx, id, func(session *Session) error {
		session.Stopped = because
		return nil
	})
	if err == nil {
		s.unsavedStops.Delete(id)
	} else if because != "" && id != "" {
		s.unsavedStops.Store(id, because)
		return fmt.Errorf("the stop could not be stored: %w. It holds on this sidecar, which stores it at the session's next call; other replicas do not know of it until then", err)
	}
	return err
}

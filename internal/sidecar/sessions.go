package sidecar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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

// SessionOf returns the id of a call's session. A principal's calls that name none share one.
func SessionOf(call *policy.Call) string {
	if call.Session == "" && call.Principal != "" {
		return call.Principal + " "
	}
	return call.Session
}

// Session returns a session's state, and keeps it from expiring.
func (s *Sidecar) Session(ctx context.Context, id string) (Session, error) {
	if id == "" {
		return Session{}, nil
	}
	if because, owed := s.owedStops.Load(id); owed {
		if err := s.Stop(ctx, id, because.(string)); err != nil {
			return Session{}, err
		}
	}
	values, err := s.Store.Get(ctx, fleet.Sessions, id)
	if err != nil || values[0] == nil {
		return Session{}, err
	}
	var session Session
	if err = json.Unmarshal(values[0], &session); err == nil && time.Since(session.Written).Abs() > time.Hour { // the date may have been set back
		err = s.changeSession(ctx, id, func(*Session) error { return nil })
	}
	return session, err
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

// Stop denies a session's calls from now on. An empty reason resumes it, which
// only the operator may call for. A stop that cannot be stored still holds here.
func (s *Sidecar) Stop(ctx context.Context, id, because string) error {
	err := s.changeSession(ctx, id, func(session *Session) error {
		session.Stopped = because
		return nil
	})
	if err == nil {
		s.owedStops.Delete(id)
	} else if because != "" && id != "" {
		s.owedStops.Store(id, because)
		return fmt.Errorf("the stop could not be stored: %w. It holds on this sidecar, which stores it at the session's next call; other replicas do not know of it until then", err)
	}
	return err
}

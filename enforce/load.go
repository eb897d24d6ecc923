package enforce

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"time"

	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
)

var errNoSnapshot = errors.New("it has not been confirmed yet")

// load builds a standing from the disk alone. It needs w.mu.
func (w *watch) load() *standing {
	last := w.standing.Load()
	s := &standing{inForce: inForce{skill: policy.Skill{ID: last.skill.ID, Dir: w.dir, Published: w.published()}, named: w.published()}, operator: w.guard.operator.Load()}
	switch {
	case w.published():
		w.loadSnapshot(s, last)
	case w.dir == "" || last.skill.Declaration != nil:
		// Once read, a folder stands for good, so that editing it cannot widen a running guard.
		s.until = forever
		s.apply(last.skill.Declaration)
	default:
		w.loadFolder(s)
	}
	return s
}

func (w *watch) loadFolder(s *standing) {
	skill, err := manifest.Read(w.dir, "")
	if err == nil {
		if s.skill.ID = skill.ID; !skill.Declared {
			err = fmt.Errorf("%s: %w; add an Allowed Tools section", w.dir, manifest.ErrUndeclared)
		}
	}
	if err != nil {
		s.until = w.guard.now() + retryAfter
		s.refuse(err)
		return
	}
	s.until = forever
	s.apply(&skill.Declaration)
}

func (w *watch) loadSnapshot(s, last *standing) {
	g := w.guard
	s.epoch = g.epoch.Value()
	now := g.now()
	snap, err := g.snapshots.Read(w.ref)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.refuse(fmt.Errorf("%s: %w", w.ref, errNoSnapshot))
		return
	case err != nil:
		s.refuse(err)
		return
	case snap.Refusal != nil:
		s.hash = snap.Hash
		s.refuse(snap.Refusal)
		// A refusal stands for a moment, but not once the local chain has changed.
		if elapsed := time.Since(snap.Look.Time); elapsed >= 0 {
			s.until = now + min(retryAfter, g.refresh.Interval) - max(elapsed, g.snapshots.Age(snap.Look))
		}
		return
	}

	for _, verifier := range s.operator.verifiers() {
		if _, asked := snap.Badges[verifier]; !asked {
			s.refuse(fmt.Errorf("the badges of %s: %w", w.ref, errNoSnapshot))
			return
		}
	}

	if s.hash, s.skill.Badges = snap.Hash, snap.Badges; last.rules != nil && maps.Equal(last.skill.Badges, snap.Badges) && last.hash == s.hash && last.operator == s.operator {
		s.inForce = last.inForce
	} else if m, err := g.snapshots.Manifest(s.hash); err != nil {
		s.refuse(err)
		return
	} else if m.SkillID != s.skill.ID {
		s.refuse(fmt.Errorf("%w: the snapshot of %s holds the manifest of %s", snapshot.ErrTampered, s.skill.ID, m.SkillID))
		return
	} else {
		s.apply(&m.Declaration)
	}
	if s.age = g.snapshots.Age(snap.Look); s.age < g.refresh.MaxAge {
		s.until = now + g.refresh.MaxAge - s.age
	}
}

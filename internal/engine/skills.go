package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
)

const (
	// maxRequested is how many skills an engine follows because calls have named them.
	maxRequested = 1 << 15
	// After idleSweeps sweeps without a call, it stops following one.
	idleSweeps    = 10
	sweepInterval = time.Minute
)

var (
	unknownSkill = &policy.Ruling{Reason: policy.ManifestNotFound, Rule: "S-01", Firm: true,
		Why: "the call must name one of the skills that this guard was given"}
	tooManySkills = &policy.Ruling{Reason: policy.FetchError, Rule: "S-01", Firm: true,
		Why: fmt.Sprintf("the guard follows %d skills already; it drops each after %d idle minutes", maxRequested, idleSweeps)}
)

// namedSkills are the skills that an engine knows by a name or a folder.
type namedSkills struct {
	// given holds those of its configuration, under each name by which a call may pick one.
	given map[string]*namedSkill
	// fallback judges a call that names none. It is nil if a call must.
	fallback *namedSkill
	// requested holds a *namedSkill for each that only calls have named, by its source and its short name.
	requested sync.Map
	count     atomic.Int64
}

// namedSkill is one of them. With no Followed it stands for no skill, and the policy alone decides.
type namedSkill struct {
	*skill.Followed
	// last is the skill as it was last resolved, kept for its compiled rules.
	last atomic.Pointer[activeSkill]
	// idle counts the sweeps since a call last named it.
	idle atomic.Int32
}

// followSkills lets a call name a skill as the configuration does, by its full
// name, or by its id where no other skill has that.
func (e *Engine) followSkills() error {
	given, bySource, aliases := map[string]*namedSkill{}, map[string]*namedSkill{}, map[string][]*namedSkill{}
	for _, name := range e.cfg.Skills {
		followed, err := e.resolver.Follow(name, e.cfg.Folders[name], e.place.Workspace)
		if err != nil {
			return err
		}
		if bySource[followed.Source()] == nil {
			s := &namedSkill{Followed: followed}
			bySource[s.Source()] = s
			aliases[s.Name()], aliases[s.ID()] = append(aliases[s.Name()], s), append(aliases[s.ID()], s)
		}
		given[name] = bySource[followed.Source()]
	}
	for alias, skills := range aliases {
		if len(skills) == 1 && alias != "" && given[alias] == nil {
			given[alias] = skills[0]
		}
	}
	e.skills.given, e.skills.fallback = given, given[e.cfg.Default]
	if len(e.cfg.Skills) == 0 {
		e.skills.fallback = &namedSkill{}
	}
	return nil
}

// find returns the skill of a name or, if that is nil, why not. With keep, one that is new is followed from now on.
func (e *Engine) find(name string, keep bool) (*namedSkill, *policy.Ruling) {
	skills := &e.skills
	if name == "" {
		return skills.fallback, unknownSkill
	} else if s := skills.given[name]; s != nil || !e.cfg.AnySkill {
		return s, unknownSkill
	}
	found, known := skills.requested.Load(name)
	if !known {
		source, short, err := e.resolver.Spellings(name, e.place.Workspace)
		if err != nil {
			return nil, &policy.Ruling{Reason: policy.ManifestNotFound, Rule: "S-01", Why: err.Error(), Firm: true}
		}
		if found, known = skills.requested.Load(short); !known {
			return e.followRequested(source, short, keep)
		}
	}
	s := found.(*namedSkill)
	s.idle.Store(0)
	return s, nil
}

func (e *Engine) followRequested(source, key string, keep bool) (*namedSkill, *policy.Ruling) {
	if e.skills.count.Load() >= maxRequested {
		return nil, tooManySkills
	}
	followed, err := e.resolver.Follow(source, "", e.place.Workspace)
	if err != nil {
		return nil, Refusal(err)
	} else if !keep {
		return &namedSkill{Followed: followed}, nil
	}
	found, known := e.skills.requested.LoadOrStore(key, &namedSkill{Followed: followed})
	if !known {
		e.skills.count.Add(1)
	}
	return found.(*namedSkill), nil
}

// current returns the skill as it stands now.
func (s *namedSkill) current(ctx context.Context, e *Engine) *activeSkill {
	last := s.last.Load()
	if s.Followed == nil {
		if last == nil {
			last = &activeSkill{}
			s.last.Store(last)
		}
		return last
	}
	now, stamp, o := s.Current(ctx), e.grantsStamp.Load(), e.operator.Load()
	if last != nil && now.Err == nil && last.Err == nil && now.Declaration == last.terms.declared && now.Dir == last.Dir && stamp == last.grantsStamp &&
		o == last.operator && now.Curated == last.Curated && now.Published == last.Published && now.PluginGrants == last.PluginGrants && maps.Equal(now.Badges, last.Badges) {
		return last
	}
	loaded := &skill.Loaded{ID: now.ID, Dir: now.Dir, Linked: s.Linked()}
	m := newActiveSkill(e.withUserGrants(now, loaded, o), s.Name())
	e.watch(m, loaded)
	m.terms.declared, m.grantsStamp, m.operator = now.Declaration, stamp, o
	if o.err == nil { // else the project is not known, and m lacks the user's grants and blocks
		s.last.Store(m)
	}
	return m
}

func (n *namedSkills) followed() (all []*skill.Followed) {
	for _, s := range n.given {
		all = append(all, s.Followed)
	}
	for _, s := range n.requested.Range {
		all = append(all, s.(*namedSkill).Followed)
	}
	return all
}

// sweep drops idle skills. A folder that has been read stays, so that editing it and waiting cannot widen it.
func (n *namedSkills) sweep() {
	for key, found := range n.requested.Range {
		if s := found.(*namedSkill); !s.Fixed() && s.idle.Add(1) > idleSweeps {
			n.requested.Delete(key)
			n.count.Add(-1)
		}
	}
}

// Confirm asks the network about each skill now, however recent its snapshot,
// and waits as a call would. It returns why calls will be refused, and why a
// snapshot that still stands could not be confirmed.
func (e *Engine) Confirm(ctx context.Context) (refused, unconfirmed error) {
	e.resolver.Confirm(ctx, e.skills.followed())
	seen := map[*namedSkill]bool{}
	for _, name := range e.cfg.Skills {
		if s := e.skills.given[name]; !seen[s] {
			now := s.Current(ctx)
			seen[s], refused, unconfirmed = true, errors.Join(refused, now.Err), errors.Join(unconfirmed, now.Unconfirmed)
		}
	}
	if refused == nil {
		refused = e.operator.Load().err
	}
	return refused, unconfirmed
}

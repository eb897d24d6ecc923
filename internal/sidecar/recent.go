package sidecar

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/lru"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// MaxListed is how many sessions the operator is shown.
	MaxListed = 500

	replicaTable     = "replicas"
	announceInterval = 2 * time.Second
)

// Activity is what a session has done while it was among the last [MaxListed].
// It is for people to see, and no decision depends on it.
type Activity struct {
	Session
	Principal string    `json:"principal,omitempty"`
	Skill     string    `json:"skill,omitempty"`
	Allowed   int       `json:"allowed"`
	Refused   int       `json:"refused"`
	Last      time.Time `json:"last,omitzero"`
}

// recent is this replica's activity.
type recent struct {
	replica  string
	mu       sync.Mutex
	sessions lru.BasicLRU[string, *Activity]
}

func newRecent() *recent {
	return &recent{replica: rand.Text(), sessions: lru.NewBasicLRU[string, *Activity](MaxListed)}
}

// note adds a call to the activity, if there is a console to show it.
func (s *Sidecar) note(call *policy.Call, allowed bool) {
	if !s.Attended {
		return
	}
	r, id := s.recent, SessionOf(call)
	r.mu.Lock()
	defer r.mu.Unlock()
	seen, found := r.sessions.Get(id)
	if !found {
		seen = &Activity{Session: Session{ID: id}}
		r.sessions.Add(id, seen)
	}
	seen.Principal, seen.Skill, seen.Last = call.Principal, call.Skill, time.Now()
	if allowed {
		seen.Allowed++
	} else {
		seen.Refused++
	}
}

func (r *recent) list() (list []Activity) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range r.sessions.Keys() {
		seen, _ := r.sessions.Peek(id)
		list = append(list, *seen)
	}
	return list
}

// announce keeps this replica's activity in the store, for the others' consoles.
func (s *Sidecar) announce() {
	for ticks := time.Tick(announceInterval); s.Attended; {
		select {
		case <-s.draining.Done():
			return
		case <-ticks:
			_ = s.publishRecent(s.draining) // calls report a store that is down
		}
	}
}

func (s *Sidecar) publishRecent(ctx context.Context) error {
	return fleet.Update(ctx, s.Store, replicaTable, s.recent.replica, 3*announceInterval, func([]byte) ([]byte, error) {
		return json.Marshal(s.recent.list())
	})
}

// Sessions returns the sessions that are in use on any replica, stopped, or have
// active skills, the last used first. It also says how many replicas are running.
func (s *Sidecar) Sessions(ctx context.Context) (list []Activity, replicas int, err error) {
	if err := s.publishRecent(ctx); err != nil {
		return nil, 0, err
	}
	lists, err := listOf[[]Activity](ctx, s.Store, replicaTable, MaxListed)
	if err != nil {
		return nil, 0, err
	}
	kept, err := listOf[Session](ctx, s.Store, fleet.Sessions, MaxListed)
	if err != nil {
		return nil, 0, err
	}
	all := map[string]Activity{}
	for _, seen := range slices.Concat(lists...) {
		other := all[seen.ID]
		if seen.Last.Before(other.Last) {
			seen, other = other, seen
		}
		seen.Allowed, seen.Refused = seen.Allowed+other.Allowed, seen.Refused+other.Refused
		all[seen.ID] = seen
	}
	for _, session := range kept {
		seen := all[session.ID]
		seen.Session = session
		all[session.ID] = seen
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Activity) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.ID, b.ID)) }), len(lists), nil
}

func listOf[T any](ctx context.Context, store fleet.Store, table string, most int) ([]T, error) {
	values, err := store.List(ctx, table, most)
	list := make([]T, len(values))
	for i := 0; err == nil && i < len(values); i++ {
		err = decode(values[i], &list[i])
	}
	return list, err
}

// decode keeps the digits of a call's numbers.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

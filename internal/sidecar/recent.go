package sidecar

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/lru"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

const (
	// Each replica keeps the activity of its last [MaxListed] sessions in replicaTable, for as long as it runs.
	replicaTable     = "replicas"
	announceInterval = 2 * time.Second

	// That of earlier sessions goes to earlierTable for a day, in pages of about pageSize bytes. A replica
	// overwrites its oldest page after maxPages, which hold about 50,000 sessions with ids of a usual length.
	earlierTable       = "earlier"
	pageSize, maxPages = 64 << 10, 128
	// maxUnpaged is how many earlier sessions may wait for the store. Past that, they are forgotten.
	maxUnpaged = 50_000
)

// Activity is what a session has done. It is for people to see, and no decision depends on it.
type Activity struct {
	ID string `json:"id"`
	// Shared names the session with no principal, whose stop and skills hold for this one too.
	Shared    string    `json:"shared,omitempty"`
	Principal string    `json:"principal,omitempty"`
	Skill     string    `json:"skill,omitempty"`
	Allowed   int       `json:"allowed"`
	Refused   int       `json:"refused"`
	Last      time.Time `json:"last,omitzero"`
}

func activityOf(call *policy.Call, at time.Time) Activity {
	seen := Activity{ID: SessionOf(call), Principal: call.Principal, Skill: call.Skill, Last: at}
	if call.Session != seen.ID {
		seen.Shared = call.Session
	}
	return seen
}

// add takes in more activity of the same session.
func (a *Activity) add(more Activity) {
	allowed, refused := a.Allowed+more.Allowed, a.Refused+more.Refused
	if !more.Last.Before(a.Last) {
		*a = more
	}
	a.Allowed, a.Refused = allowed, refused
}

// recent is this replica's activity.
type recent struct {
	replica  string
	mu       sync.Mutex
	sessions lru.BasicLRU[string, *Activity]
	// unpaged have dropped out of sessions, and are in no page yet.
	unpaged []Activity

	// publishing is held while the activity is written to the store. It guards pages, which counts those written.
	publishing sync.Mutex
	pages      int
}

func newRecent() *recent {
	return &recent{replica: rand.Text(), sessions: lru.NewBasicLRU[string, *Activity](MaxListed)}
}

// note adds a call to the activity, if there is a console to show it. A call whose
// question has no answer yet is not counted, as it will be sent again.
func (s *Sidecar) note(call *policy.Call, j *judged) {
	if !s.Attended {
		return
	}
	now := activityOf(call, time.Now())
	if j.Allowed() {
		now.Allowed = 1
	} else if j.pending == "" {
		now.Refused = 1
	}
	r := s.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	if seen, found := r.sessions.Get(now.ID); found {
		seen.add(now)
		return
	}
	if r.sessions.Len() == MaxListed && len(r.unpaged) < maxUnpaged {
		_, oldest, _ := r.sessions.RemoveOldest()
		r.unpaged = append(r.unpaged, *oldest)
	}
	r.sessions.Add(now.ID, new(now))
}

// list returns the activity that is in no page, the earliest first, and how much of that is due for one.
func (r *recent) list() (list []Activity, unpaged int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	list = slices.Clone(r.unpaged)
	for _, id := range r.sessions.Keys() {
		seen, _ := r.sessions.Peek(id)
		list = append(list, *seen)
	}
	return list, len(r.unpaged)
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
	r := s.recent
	r.publishing.Lock()
	defer r.publishing.Unlock()
	put := func(table, key string, life time.Duration, list []Activity) error {
		return fleet.Update(ctx, s.Store, table, key, life, func([]byte) ([]byte, error) { return encode(list) })
	}
	list, unpaged := r.list()
	for n := fullPage(list[:unpaged]); n > 0; n = fullPage(list[:unpaged]) {
		if err := put(earlierTable, fmt.Sprint(r.replica, " ", r.pages%maxPages), session.Idle, list[:n]); err != nil {
			return err
		}
		r.pages++
		list, unpaged = list[n:], unpaged-n
		r.mu.Lock()
		r.unpaged = r.unpaged[n:]
		r.mu.Unlock()
	}
	return put(replicaTable, r.replica, 3*announceInterval, list)
}

// fullPage returns how many of a list's first sessions fill a page, or 0 if all of them do not.
func fullPage(list []Activity) int {
	size := 0
	for i, seen := range list {
		text, _ := encode(seen) // it has only text, counts and a time
		size += len(text)
		if size >= pageSize {
			return i + 1
		}
	}
	return 0
}

// latestActivity returns each running replica's. A session may come several times.
func (s *Sidecar) latestActivity(ctx context.Context) ([][]Activity, error) {
	if err := s.publishRecent(ctx); err != nil {
		return nil, err
	}
	return listOf[[]Activity](ctx, s.Store, replicaTable, MaxListed)
}

// visitEarlier passes on the activity before that, one page at a time, since all of it is large.
func (s *Sidecar) visitEarlier(ctx context.Context, visit func(Activity)) error {
	pages, err := s.Store.List(ctx, earlierTable, maxPages)
	for i := 0; err == nil && i < len(pages); i++ {
		var page []Activity
		err = decode(pages[i], &page)
		for _, seen := range page {
			visit(seen)
		}
	}
	return err
}

func listOf[T any](ctx context.Context, store fleet.Store, table string, most int) ([]T, error) {
	values, err := store.List(ctx, table, most)
	list := make([]T, len(values))
	for i := 0; err == nil && i < len(values); i++ {
		err = decode(values[i], &list[i])
	}
	return list, err
}

// encode is [json.Marshal], which would spend six bytes on each <, > and &.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// decode keeps the digits of a call's numbers.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

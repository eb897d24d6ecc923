package session

import (
	"container/list"
	"context"
	"errors"
	"hash/maphash"
	"sync"
	"time"
)

const (
	// DefaultCapacity is how many sessions a guard counts in memory.
	DefaultCapacity = 1 << 20
	// Idle is how long a count is kept after its session's last call.
	Idle = 24 * time.Hour
)

// ErrFull means that a new session cannot be counted, as there are too many.
var ErrFull = errors.New("too many sessions")

// Counter counts the calls that each session makes under each skill.
type Counter interface {
	// Take spends n calls, 0 or 1, if fewer than limit are spent, and reports whether that was so.
	// Either way the session is no longer idle.
	Take(ctx context.Context, skill, session string, n, limit int) (left bool, err error)
}

// Take implements [Counter] for this one session, whose skills go by their folders.
func (s *Session) Take(_ context.Context, skill, _ string, n, limit int) (bool, error) {
	left := s.Spent[skill] < limit
	if left && n > 0 {
		s.Apply(Grant{Charge: []string{skill}})
	}
	return left, nil
}

// Counts is a [Counter] in bounded memory. At capacity a new session is refused,
// because forgetting another would refill its quota.
type Counts struct {
	capacity int
	seeds    [2]maphash.Seed
	// now reads a monotonic clock, which a change of the date does not move.
	now func() time.Duration

	mu sync.Mutex
	// byKey is keyed by a 128-bit hash, so that a session with a long id takes no more memory than another.
	byKey map[[2]uint64]*list.Element
	// byUse holds each *count, the longest idle first.
	byUse list.List
}

type count struct {
	key   [2]uint64
	spent int
	used  time.Duration
}

// NewCounts returns a counter that holds at most capacity sessions.
func NewCounts(capacity int) *Counts {
	start := time.Now()
	return &Counts{capacity: capacity, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		now: func() time.Duration { return time.Since(start) }, byKey: map[[2]uint64]*list.Element{}}
}

// Take implements [Counter].
func (c *Counts) Take(_ context.Context, skill, session string, n, limit int) (bool, error) {
	both := [2]string{skill, session}
	key := [2]uint64{maphash.Comparable(c.seeds[0], both), maphash.Comparable(c.seeds[1], both)}
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	// A call adds at most one count, so dropping two keeps up, and no call waits for a sweep of all.
	c.dropIfIdle(c.byUse.Front(), now)
	c.dropIfIdle(c.byUse.Front(), now)
	c.dropIfIdle(c.byKey[key], now)
	element := c.byKey[key]
	switch {
	case element != nil:
		c.byUse.MoveToBack(element)
	case n == 0 || limit == 0:
		return limit > 0, nil
	case len(c.byKey) >= c.capacity:
		return false, ErrFull
	default:
		element = c.byUse.PushBack(&count{key: key})
		c.byKey[key] = element
	}
	found := element.Value.(*count)
	found.used = now
	if found.spent >= limit {
		return false, nil
	}
	found.spent += n
	return true, nil
}

func (c *Counts) dropIfIdle(element *list.Element, now time.Duration) {
	if element != nil && now-element.Value.(*count).used >= Idle {
		delete(c.byKey, c.byUse.Remove(element).(*count).key)
	}
}

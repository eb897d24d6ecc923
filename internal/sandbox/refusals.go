package sandbox

import (
	"slices"
	"sync"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

const (
	// maxRefusals is how many refused files are reported for one command, of each reach.
	// So harmless refusals cannot crowd out that of a protected file.
	maxRefusals = 1000
	maxUnread   = 5
)

// refusals reports each refused file once.
type refusals struct {
	report func(policy.Decision)

	mu         sync.Mutex
	seen       [policy.Granted]map[string]bool
	unreadable []string
	// last is closed once the latest report has been made.
	last chan struct{}
}

func (r *refusals) add(v verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if v.reach == policy.Ungranted && v.kind == action.Read {
		if !slices.Contains(r.unreadable, v.path) {
			r.unreadable = append(r.unreadable[max(0, len(r.unreadable)+1-maxUnread):], v.path)
		}
		return
	}
	seen, key := &r.seen[v.reach], v.kind.String()+v.path
	if (*seen)[key] || len(*seen) == maxRefusals {
		return
	} else if *seen == nil {
		*seen = map[string]bool{}
	}
	(*seen)[key] = true
	// In the background and in order, since a slow disk or a full stderr must not hold the supervisor up.
	before, done := r.last, make(chan struct{})
	r.last = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		r.report(policy.Decision{Ruling: v.ruling, Tool: v.kind.String(), Kind: v.kind, Resource: v.path})
	}()
}

// wait returns once all that was added has been reported.
func (r *refusals) wait() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last != nil {
		<-r.last
	}
}

// unread returns the last few files that could not be read for lack of a grant.
func (r *refusals) unread() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.unreadable)
}

package sandbox

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

const (
	// maxRefusals is how many refused files are reported for one command, of each reach.
	// So harmless refusals cannot crowd out that of a protected file.
	maxRefusals = 1000
	maxUnread   = 3
)

// refusals reports each refused file once.
type refusals struct {
	report func(policy.Decision)

	mu         sync.Mutex
	seen       [policy.Granted]map[string]bool
	unreadable []verdict
	// last is closed once the latest report has been made.
	last chan struct{}
}

func (r *refusals) add(v verdict, a *access) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if v.reach == policy.Ungranted && v.kind == action.Read {
		if !slices.ContainsFunc(r.unreadable, func(other verdict) bool { return other.path == v.path }) {
			r.unreadable = append(r.unreadable[max(0, len(r.unreadable)+1-maxUnread):], v)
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
		r.report(a.explain(v))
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

// unread returns the refusals of the last few files that could not be read for lack of a grant.
func (j *judge) unread() (refusals []policy.Decision) {
	j.refusals.mu.Lock()
	defer j.refusals.mu.Unlock()
	for _, v := range j.refusals.unreadable {
		refusals = append(refusals, j.access.explain(v))
	}
	return refusals
}

func (a *access) explain(v verdict) policy.Decision {
	use := policy.Use{Kind: v.kind, Path: v.path}
	if v.isFolder {
		use.Type = fs.ModeDir
	}
	return a.rules.RefuseFile(use, v.ruling)
}

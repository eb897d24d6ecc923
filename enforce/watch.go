package enforce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/snapshot"
)

const (
	// retryAfter is how long a failure stands before a call asks the network again.
	retryAfter = time.Second
	// refreshTimeout bounds one refresh. It may outlast the calls that wait for it.
	refreshTimeout = 30 * time.Second
)

// Refresher asks the network about skills, and leaves the answers in the home
// folder's snapshots. It calls done once for each. A *registry.Client is one.
type Refresher interface {
	RefreshAll(ctx context.Context, refs []snapshot.Ref, done func(i int, err error), verifiers ...string)
}

// watch keeps one skill's standing up to date. With neither a name nor a folder
// it stands for no skill, and the operator's policy alone decides.
type watch struct {
	guard *Guard
	ref   snapshot.Ref
	dir   string
	// key keeps this skill's session counts apart from another's.
	key uint64

	standing atomic.Pointer[standing]
	// timely is the standing until its time is up. A timer clears it, as reading
	// the clock would be a third of the cost of a call.
	timely atomic.Pointer[standing]
	expiry *time.Timer

	mu sync.Mutex // held to replace the standing, never while on the network
	// flight is closed when the refresh under way ends. It is nil if there is none.
	flight chan struct{}
	// refused says that the network has refused this skill before.
	refused bool
	// idle counts the sweeps since a call last named a demanded skill.
	idle atomic.Int32
	copy checkedCopy
}

// name is the same for every version of a skill.
func (w *watch) name() string { return cmp.Or(w.ref.Name, w.dir) }

func (w *watch) published() bool { return w.ref.Name != "" }

// current returns the standing under which a call is judged now.
func (w *watch) current(ctx context.Context) *standing {
	if s := w.timely.Load(); s != nil && w.unchanged(s) {
		return s
	}
	return w.renew(ctx)
}

// unchanged reports whether the policy and the home's answers are as the standing found them.
func (w *watch) unchanged(s *standing) bool {
	return s.operator == w.guard.operator.Load() && (!w.published() || s.epoch == w.guard.epoch.Value())
}

// store replaces the standing. It needs w.mu.
func (w *watch) store(s *standing) {
	w.standing.Store(s)
	if w.expiry != nil {
		w.expiry.Stop()
	}
	left := s.until - w.guard.now()
	if left <= 0 {
		w.timely.Store(nil)
		return
	}
	if w.timely.Store(s); s.until != forever {
		w.expiry = time.AfterFunc(left, func() { w.timely.CompareAndSwap(s, nil) })
	}
}

// renew reads the snapshot again and, if that will not do, waits for a refresh.
func (w *watch) renew(ctx context.Context) *standing {
	w.mu.Lock()
	s := w.standing.Load()
	if w.timely.Load() != s || !w.unchanged(s) {
		s = w.load()
		w.store(s)
	}
	if !w.published() || w.guard.now() < s.until {
		w.mu.Unlock()
		return s
	}
	done, started := w.takeOff()
	w.mu.Unlock()
	if started {
		w.guard.refreshAll([]*watch{w})
	}
	return w.await(ctx, done)
}

// await waits, for a bounded time, until a refresh is done.
func (w *watch) await(ctx context.Context, done <-chan struct{}) *standing {
	wait := time.NewTimer(w.guard.refresh.Wait)
	defer wait.Stop()
	select {
	case <-done:
	case <-ctx.Done():
		s := *w.standing.Load()
		s.refuse(fmt.Errorf("gave up waiting for %s: %w", w.ref, context.Cause(ctx)))
		return &s
	case <-wait.C:
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.flight == done {
			w.settle(fmt.Errorf("%w: %s was not confirmed within %s; `clawguard inspect %[2]s` waits longer, and fetches it or shows why not", snapshot.ErrUnreachable, w.ref, w.guard.refresh.Wait))
		}
	}
	return w.standing.Load()
}

// look reads the snapshot again, and calls for a refresh unless that is younger
// than recent, as when another process has just asked.
func (w *watch) look(recent time.Duration) (done <-chan struct{}, started bool) {
	if !w.published() {
		return nil, false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.load()
	if s.err == nil && s.age <= recent {
		w.store(s)
		return nil, false
	}
	return w.takeOff()
}

// takeOff joins the refresh under way or, if it reports started, opens one that
// the caller must pass to refreshAll. It needs w.mu.
func (w *watch) takeOff() (done <-chan struct{}, started bool) {
	if started = w.flight == nil; started {
		w.flight = make(chan struct{})
	}
	return w.flight, started
}

// land ends the refresh under way.
func (w *watch) land(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.settle(err)
	close(w.flight)
	w.flight = nil
}

// refreshAll asks about skills together, in the background.
func (g *Guard) refreshAll(watches []*watch) {
	refs := make([]snapshot.Ref, len(watches))
	for i, w := range watches {
		refs[i] = w.ref
	}
	started := g.background(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, max(refreshTimeout, g.refresh.Wait))
		defer cancel()
		g.refresher.RefreshAll(ctx, refs, func(i int, err error) { watches[i].land(err) }, g.operator.Load().verifiers()...)
	})
	for i := 0; !started && i < len(watches); i++ {
		watches[i].land(ErrClosed)
	}
}

// settle sets the standing that follows a refresh which ended with err. It needs w.mu.
func (w *watch) settle(err error) {
	g, s := w.guard, w.load()
	now := g.now()
	excused := g.failOpen && errors.Is(err, snapshot.ErrUnreachable)
	var refusal *snapshot.Refusal
	switch {
	case errors.As(err, &refusal):
		s.refuse(err)
		s.until, w.refused = 0, true
	case err == nil:
	case s.err == nil && (now < s.until || excused):
		s.unconfirmed = err
	case errors.As(s.err, &refusal):
		s.refuse(fmt.Errorf("%w; asking again failed: %w", s.err, err)) // no answer does not lift the last one
	case excused && !w.refused && !g.snapshots.Knows(w.ref.Name):
		s.apply(nil)
	default:
		s.refuse(err)
	}
	if s.until <= now {
		s.until = now + min(retryAfter, g.refresh.Interval, g.refresh.MaxAge)
	}
	w.store(s)
}

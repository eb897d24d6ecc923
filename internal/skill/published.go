package skill

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const (
	// retryAfter is how long a failure stands before a call tries again.
	retryAfter = time.Second
	// refreshTimeout bounds one refresh. It may outlast the calls that wait for it.
	refreshTimeout = 30 * time.Second
)

var errNoSnapshot = errors.New("it has not been confirmed yet")

// published keeps the network's answer about one version, or one name, up to date.
type published struct {
	resolver *Resolver
	ref      snapshot.Ref
	epoch    *snapshot.Epoch
	cached   atomic.Pointer[confirmation]

	mu sync.Mutex // held to replace cached, never while on the network
	// refreshing is closed when the refresh under way ends. It is nil if there is none.
	refreshing chan struct{}
	// refused says that the network has refused this skill before.
	refused bool
}

// confirmation is the network's answer, until it expires. It is never changed once it is shared.
type confirmation struct {
	hash    storage.Hash
	version uint32
	// manifest is nil if err is set, or if an unreachable network is excused.
	manifest *manifest.Manifest
	badges   map[string]string
	err      error
	// It holds while the home's epoch and the required verifiers are these, and the resolver's clock is before expires.
	epoch     uint64
	verifiers *[]string
	expires   time.Duration
	// age is how long the snapshot had gone unconfirmed when it was read, and
	// unconfirmed is why the last refresh failed, if the snapshot stands even so.
	age         time.Duration
	unconfirmed error
}

// resolve completes a confirmation with the skill's folder, if it has one. That must hold the
// published files. Stamp is their state when they last did, or nil if they need not.
func (p *published) resolve(c *confirmation, dir string, stamp *storage.Hash) Resolved {
	resolved := Resolved{Skill: policy.Skill{ID: p.ref.SkillID(), Dir: dir, Published: true, Stored: true, Badges: c.badges},
		Name: p.ref.Name, Hash: c.hash, Version: c.version, Err: c.err, Unconfirmed: c.unconfirmed}
	if c.err != nil || c.manifest == nil {
		return resolved
	}
	resolved.Declaration = &c.manifest.Declaration
	resolved.Curated = team.IsSkill(p.ref.Name) && (dir == "" || stamp != nil)
	switch {
	case dir == "" || stamp == nil || p.resolver.IgnoreFiles:
	case snapshot.IsPlugin(c.manifest):
		resolved.isPlugin = true
		resolved.Changes, resolved.Err = p.resolver.checkPlugin(p.ref.Name, c.manifest, dir)
	default:
		resolved.Err = p.resolver.snapshots.RecheckCopy(p.ref.Name, c.manifest, dir, stamp)
		if resolved.Err != nil && snapshot.IsAdopted(p.ref.Name) {
			resolved.Changes, _ = p.resolver.snapshots.Changes(p.ref.Name, c.manifest, dir) // without them it stays refused
		}
	}
	return resolved
}

func (p *published) holds(c *confirmation) bool {
	return c.verifiers == p.resolver.verifiers.Load() && c.epoch == p.epoch.Value() && p.resolver.now() < c.expires
}

// current returns the confirmation under which a call is judged now. If the
// snapshot on disk will not do, it waits for a refresh.
func (p *published) current(ctx context.Context) *confirmation {
	if c := p.cached.Load(); p.holds(c) {
		return c
	}
	p.mu.Lock()
	c := p.cached.Load()
	if !p.holds(c) {
		c = p.read()
		p.cached.Store(c)
	}
	if r := p.resolver; r.now() < c.expires || r.offline && c.err == nil && !p.pastTeamLimit(c) {
		p.mu.Unlock()
		if r.Aging != nil && c.age > r.Settings.Refresh.Interval {
			r.Aging(p.ref)
		}
		return c
	}
	done, started := p.joinRefresh()
	p.mu.Unlock()
	if started {
		p.resolver.refresh([]*published{p})
	}
	return p.await(ctx, done)
}

// await waits, for a bounded time, until a refresh is done.
func (p *published) await(ctx context.Context, done <-chan struct{}) *confirmation {
	wait := p.resolver.Settings.Refresh.Wait
	select {
	case <-done:
	case <-ctx.Done():
		return &confirmation{hash: p.cached.Load().hash, err: fmt.Errorf("gave up waiting for %s: %w", p.ref, context.Cause(ctx))}
	case <-time.After(wait):
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.refreshing == done {
			p.settle(fmt.Errorf("%w: %s was not confirmed within %s; `clawguard inspect %s` waits longer, and fetches it or shows why not", snapshot.ErrUnreachable, p.ref.Name, wait, p.ref))
		}
	}
	return p.cached.Load()
}

// refreshIfOlder reads the snapshot again, and calls for a refresh unless that is
// younger than recent, as when another process has just asked.
func (p *published) refreshIfOlder(recent time.Duration) (done <-chan struct{}, started bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.read(); c.err == nil && c.age <= recent {
		p.cached.Store(c)
		return nil, false
	}
	return p.joinRefresh()
}

// joinRefresh returns the refresh under way or, if it reports started, begins one that
// the caller must pass to [Resolver.refresh]. It needs p.mu.
func (p *published) joinRefresh() (done <-chan struct{}, started bool) {
	started = p.refreshing == nil
	if started {
		p.refreshing = make(chan struct{})
	}
	return p.refreshing, started
}

func (p *published) endRefresh(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settle(err)
	close(p.refreshing)
	p.refreshing = nil
}

// settle caches what follows from a refresh that ended with err. It needs p.mu.
func (p *published) settle(err error) {
	r, c := p.resolver, p.read()
	now := r.now()
	unreachable := errors.Is(err, snapshot.ErrUnreachable)
	excused := r.FailOpenUnsafe && unreachable && !p.pastTeamLimit(c)
	var refusal *snapshot.Refusal
	switch {
	case errors.As(err, &refusal):
		c.err, c.expires, p.refused = err, 0, true
	case err == nil:
	case c.err == nil && (now < c.expires || excused):
		c.unconfirmed = err
	case errors.As(c.err, &refusal):
		c.err = fmt.Errorf("%w; asking again failed: %w", c.err, err) // no answer does not lift the last one
	case excused && !p.refused && !r.snapshots.Knows(p.ref.Name):
		c.err = nil
	case unreachable && p.pastTeamLimit(c):
		c.err = &teamLimitError{p.ref.SkillID(), r.teamLimitOn(p.ref), err}
	default:
		c.err = err
	}
	if c.expires <= now {
		c.expires = now + min(retryAfter, r.Settings.Refresh.Interval, r.Settings.Refresh.MaxAge)
	}
	p.cached.Store(c)
}

// read makes a confirmation from the disk alone. It needs p.mu.
func (p *published) read() *confirmation {
	r, refresh := p.resolver, p.resolver.Settings.Refresh
	c, now := &confirmation{epoch: p.epoch.Value(), verifiers: r.verifiers.Load()}, r.now()
	snap, err := r.snapshots.Read(p.ref)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.err = fmt.Errorf("%s: %w", p.ref, errNoSnapshot)
	case err != nil:
		c.err = err
	case snap.Refusal != nil:
		c.hash, c.err = snap.Hash, snap.Refusal
		// A refusal stands for a moment, but not once the local chain has changed.
		if elapsed := time.Since(snap.Asked.Time); elapsed >= 0 {
			c.expires = now + min(retryAfter, refresh.Interval) - max(elapsed, r.snapshots.Age(snap.Asked))
		}
	case !snap.HasBadges(*c.verifiers):
		c.err = fmt.Errorf("the badges of %s: %w", p.ref, errNoSnapshot)
	default:
		c.hash, c.version, c.badges, c.age = snap.Hash, snap.Version, snap.Badges, r.snapshots.Age(snap.Asked)
		c.manifest, c.err = p.manifest(snap.Hash)
		if maxAge := r.MaxAge(p.ref); c.err == nil && c.age < maxAge {
			c.expires = now + maxAge - c.age
		}
	}
	return c
}

// manifest returns the same value for as long as the hash stays, so that its rules are compiled once.
func (p *published) manifest(hash storage.Hash) (*manifest.Manifest, error) {
	if last := p.cached.Load(); last.manifest != nil && last.hash == hash {
		return last.manifest, nil
	}
	m, err := p.resolver.snapshots.Manifest(hash)
	if err == nil && m.SkillID != p.ref.SkillID() {
		return nil, fmt.Errorf("%w: the snapshot of %s holds the manifest of %s", snapshot.ErrTampered, p.ref.SkillID(), m.SkillID)
	}
	return m, err
}

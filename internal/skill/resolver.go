// Package skill says which skill a folder or a name is, and whether it may run now: that
// its files are whole, and that the network has lately confirmed it as unrevoked.
//
// A skill is known by its content, wherever it lies. [Resolver.Load] tells which one a folder
// holds, and [Resolver.Resolve] checks it. [Resolver.Follow] does both for a guard that keeps
// running. The package reads snapshots and never the network, for which it is handed a
// [Refresher], so a program that only enforces stays small and starts fast.
package skill

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// ErrClosed is why nothing is confirmed once a resolver is closed.
var ErrClosed = errors.New("the guard is closed")

// Refresher asks the network about skills, and leaves the answers in the home
// folder's snapshots. It calls done once for each. A *registry.Client is one.
type Refresher interface {
	RefreshAll(ctx context.Context, refs []snapshot.Ref, done func(i int, err error), verifiers ...string)
}

// Config describes a [Resolver].
type Config struct {
	Settings  *config.Settings
	Refresher Refresher
	// Aging, if set, is told of a snapshot that stands but is due to be renewed. It is for
	// a process that ends before it could do that itself.
	Aging func(snapshot.Ref)
	// FailOpenUnsafe excuses an unreachable network.
	FailOpenUnsafe bool
	// IgnoreFiles is for replaying old calls: what a skill's files are now says nothing of what they were.
	IgnoreFiles bool
}

// Resolver is safe for concurrent use.
type Resolver struct {
	Config
	snapshots *snapshot.Store
	// epoch is opened for the first published skill.
	epoch   func() (*snapshot.Epoch, error)
	started time.Time
	// offline lets the last confirmation stand, however old.
	offline bool
	// verifiers are those whose badges the policy requires.
	verifiers atomic.Pointer[[]string]
	// teamLimit is the duration that [Resolver.LimitTeam] was given. An offline resolver shares it.
	teamLimit *atomic.Int64

	// checkedPlugins is nil unless [Resolver.CheckPluginsOnce] was called.
	checkedPlugins *sync.Map

	mu        sync.Mutex
	published map[snapshot.Ref]*published
	ctx       context.Context
	cancel    context.CancelFunc
	work      sync.WaitGroup
}

// NewResolver does no I/O.
func NewResolver(cfg Config) *Resolver {
	r := &Resolver{Config: cfg, snapshots: snapshot.NewStore(cfg.Settings), started: time.Now(), published: map[snapshot.Ref]*published{}, teamLimit: new(atomic.Int64)}
	r.epoch = sync.OnceValues(r.snapshots.Epoch)
	r.verifiers.Store(new([]string))
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Offline returns a resolver that does not wait for the network about a skill which it has once
// confirmed. A revocation that it learns of still counts, as does the team's limit. It is for the owner to choose.
func (r *Resolver) Offline() *Resolver {
	offline := NewResolver(r.Config)
	offline.offline, offline.teamLimit = true, r.teamLimit
	offline.verifiers.Store(r.verifiers.Load())
	offline.ctx = r.ctx
	return offline
}

// Require has each published skill confirmed with these verifiers' badges.
func (r *Resolver) Require(verifiers []string) {
	if !slices.Equal(verifiers, *r.verifiers.Load()) {
		r.verifiers.Store(&verifiers)
	}
}

// Close ends the refreshes under way, and waits for them.
func (r *Resolver) Close() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.work.Wait()
}

// Resolved is a skill as it stands now.
type Resolved struct {
	policy.Skill
	// Name is a published skill's full one, Hash its manifest's, and Version its number in the registry.
	Name    string
	Hash    storage.Hash
	Version uint32
	// Err says why it may not run.
	Err error
	// Unconfirmed says why the last refresh failed, if the snapshot stands even so.
	Unconfirmed error
	// Changed is set if Err only says that an adopted skill's files, or its plugin's, have changed. It is that skill or plugin.
	Changed *Loaded
	Changes []manifest.Change
	// Plugin is the adopted plugin that it is part of, if that is in order, and PluginGrants is what that was adopted with.
	Plugin       *Loaded
	PluginGrants *manifest.Declaration

	isPlugin bool
}

// ChangedPlugin reports whether Changed is a plugin.
func (r *Resolved) ChangedPlugin() bool { return r.isPlugin || r.Changed.Dir != r.Dir }

// Resolve checks a skill that a session has loaded. It keeps the state of a pinned one's files in l.
func (r *Resolver) Resolve(ctx context.Context, l *Loaded) Resolved {
	resolved := r.resolveLoaded(ctx, l)
	if l.Epoch != 0 && errors.Is(resolved.Err, snapshot.ErrTampered) { // the team may know the files that its folder has now
		l.Epoch = 0
		resolved = r.resolveLoaded(ctx, l)
	}
	return resolved
}

func (r *Resolver) resolveLoaded(ctx context.Context, l *Loaded) Resolved {
	if err := r.askTeamAgain(l); err != nil {
		return Resolved{Skill: policy.Skill{ID: l.ID, Dir: l.Dir}, Name: l.Name, Hash: l.Hash, Err: err}
	}
	return r.inPlugin(ctx, r.resolveOwn(ctx, l), l.Plugin)
}

// resolveOwn leaves out the plugin that a skill is part of.
func (r *Resolver) resolveOwn(ctx context.Context, l *Loaded) Resolved {
	resolved := Resolved{Skill: policy.Skill{ID: l.ID, Dir: l.Dir, Declaration: l.Declaration, Editable: l.Linked || !l.Declared()}, Name: l.Name, Hash: l.Hash}
	resolved.Err = l.refusal()
	if resolved.Err != nil || l.Name == "" {
		return resolved
	}
	p, err := r.publishedAs(l.pin())
	if err != nil {
		resolved.Err = err
		return resolved
	}
	resolved = p.resolve(p.current(ctx), l.Dir, &l.Stamp)
	resolved.Hash, resolved.Published = l.Hash, !l.Unadded
	if l.Curated {
		r.asCurated(l, &resolved)
	}
	if len(resolved.Changes) > 0 {
		resolved.Changed = l
	}
	if resolved.Err != nil && !errors.Is(resolved.Err, snapshot.ErrRevoked) {
		resolved.Err = r.explain(l, resolved.Err)
	}
	return resolved
}

// AdoptedAgain reports whether the folder of an adopted skill has been pinned as another version since it was loaded.
func (r *Resolver) AdoptedAgain(l *Loaded) bool {
	if !snapshot.IsAdopted(l.Name) {
		return false
	}
	now, _, _ := r.snapshots.InstalledAt(l.Dir) // with a damaged record, the pin that was loaded stands
	return snapshot.IsAdopted(now.Name) && now.Hash != l.Hash
}

// explain adds what the user can do about a pinned skill that does not resolve.
func (r *Resolver) explain(l *Loaded, err error) error {
	if now, found, _ := r.snapshots.InstalledAt(l.Dir); found && !now.Linked && now.Name == l.Name && now.Hash != l.Hash { // an update is no tampering
		return snapshot.Refuse(snapshot.ErrNotFound, "version %d of %s has been installed since the skill was loaded; load it again", now.Version, l.Name)
	}
	if now, _ := r.snapshots.AuthoredAt(l.Dir); now.Name == l.Name && now.Hash != l.Hash && !r.MayBeInstalled(l.Dir) {
		return snapshot.Refuse(snapshot.ErrNotFound, "version %d of %s has been published since the skill was loaded; load it again", now.Version, l.Name)
	}
	if l.Unadded {
		return fmt.Errorf("%w; the checkout's %s pins this skill, and `clawguard add` there installs it", err, LockFile)
	}
	return err
}

// publishedAs returns what the resolver knows of a version or a name.
func (r *Resolver) publishedAs(ref snapshot.Ref) (*published, error) {
	epoch, err := r.epoch()
	if err != nil {
		return nil, fmt.Errorf("the home folder cannot be used: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.published[ref]
	if p == nil {
		p = &published{resolver: r, ref: ref, epoch: epoch}
		p.cached.Store(&confirmation{})
		r.published[ref] = p
	}
	return p, nil
}

// Keep refreshes, in the background, each of these skills whose snapshot is no longer
// recent. It forgets what it knew of any other.
func (r *Resolver) Keep(skills []*Followed) {
	kept := r.refreshOlder(skills, min(r.Settings.Refresh.Interval, r.Settings.Refresh.MaxAge)/2)
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.published, func(_ snapshot.Ref, p *published) bool { _, ok := kept[p]; return !ok })
}

// Confirm asks the network about the skills now, however recent their snapshots, and waits as a call would.
func (r *Resolver) Confirm(ctx context.Context, skills []*Followed) {
	for p, done := range r.refreshOlder(skills, 0) {
		if done != nil {
			p.await(ctx, done)
		}
	}
}

// refreshOlder returns the refresh under way for each published skill, or nil if it needs none.
func (r *Resolver) refreshOlder(skills []*Followed, recent time.Duration) map[*published]<-chan struct{} {
	refreshes := map[*published]<-chan struct{}{}
	var due []*published
	for _, f := range skills {
		p := f.review()
		if _, seen := refreshes[p]; p == nil || seen {
			continue
		}
		var started bool
		if refreshes[p], started = p.refreshIfOlder(recent); started {
			due = append(due, p)
		}
	}
	if len(due) > 0 {
		r.refresh(due)
	}
	return refreshes
}

// refresh asks about skills together, in the background.
func (r *Resolver) refresh(skills []*published) {
	open := r.inBackground(func(ctx context.Context) {
		refs := make([]snapshot.Ref, len(skills))
		for i, p := range skills {
			refs[i] = p.ref
		}
		r.Refresher.RefreshAll(ctx, refs, func(i int, err error) { skills[i].endRefresh(err) }, *r.verifiers.Load()...)
	})
	for i := 0; !open && i < len(skills); i++ {
		skills[i].endRefresh(ErrClosed)
	}
}

// inBackground starts a job on the network, unless the resolver is closed.
func (r *Resolver) inBackground(job func(context.Context)) (started bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.work.Go(func() {
		ctx, cancel := context.WithTimeout(r.ctx, max(refreshTimeout, r.Settings.Refresh.Wait))
		defer cancel()
		job(ctx)
	})
	return true
}

// FollowHome takes up a home that was replaced, as when it is restored. It is for a guard to call now and then.
func (r *Resolver) FollowHome() {
	r.mu.Lock()
	inUse := len(r.published) > 0
	r.mu.Unlock()
	if !inUse {
		return
	}
	if epoch, err := r.epoch(); err == nil {
		_ = epoch.Follow() // the next time tries again, and refreshes go on regardless
	}
}

// now reads a monotonic clock, which a change of the date does not move.
func (r *Resolver) now() time.Duration { return time.Since(r.started) }

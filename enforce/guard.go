// Package enforce puts a decision in its setting: it keeps each skill's manifest
// fresh, counts sessions, asks for approval and records violations.
//
// It reads snapshots and never the network, for which it is handed a
// [Refresher], so a program that only enforces stays small and starts fast.
package enforce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
)

// ErrClosed is the cause of every denial by a guard that has been closed.
var ErrClosed = errors.New("the guard is closed")

// Config describes a [Guard].
type Config struct {
	Settings *config.Settings
	// Skills are folders, ids or ENS names. With none, the policy alone decides.
	Skills []string
	// AnySkill lets a call name any other skill, and lets the policy alone decide one that names none.
	AnySkill bool
	// Folders says where published ones of Skills are installed.
	Folders map[string]string
	// Policy is a file or folder to use in place of the home's policy.d.
	Policy string
	// Mode, if set, stands in place of the policy's.
	Mode policy.Mode
	// Private is as in [policy.Source].
	Private []string
	// Workspace is the folder that relative rules are about. The default is the current one.
	Workspace string
	// Default is the one of Skills that judges a call which names none.
	Default   string
	AgentID   string
	Refresher Refresher
	// Sessions counts calls in memory, unless there is a Counter.
	Sessions *Sessions
	Counter  Counter
	// Log records violations. Without one, the guard makes a dry run.
	Log *audit.Log
	// RecordAllowed notes allowed calls in the log too, whatever the mode.
	RecordAllowed bool
	// Verifies says that the caller evaluates require_verification. Otherwise such an allow asks, except in a dry run.
	Verifies bool
	// Approve answers an ask. Without it, or on [ErrPending], an ask stays one.
	Approve func(context.Context, Approval) (bool, error)
	// Handlers are called for each violation, once it is on disk.
	Handlers []func(Violation)
	// FailOpenUnsafe excuses an unreachable network.
	FailOpenUnsafe bool
	// Logger is told of failures, and of what a mode lets through.
	Logger *slog.Logger
}

// Guard judges calls. It is safe for concurrent use.
type Guard struct {
	watches  []*watch
	byName   map[string]*watch
	fallback *watch
	// demanded holds the skills that only calls have named. It is nil unless they may.
	demanded *demanded
	sessions *Sessions
	counter  Counter

	source   policy.Source
	place    policy.Place
	operator atomic.Pointer[operator]

	snapshots *snapshot.Store
	epoch     *snapshot.Epoch
	refresher Refresher
	refresh   config.Refresh
	failOpen  bool
	started   time.Time

	agentID       string
	log           *audit.Log
	recordAllowed bool
	approve       func(context.Context, Approval) (bool, error)
	handlers      []func(Violation)
	logger        *slog.Logger

	closed atomic.Bool
	mu     sync.Mutex // orders the start of background work with Close
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup
}

// New starts a guard, which runs until [Guard.Close]. It does not wait for the
// network: a skill that cannot be resolved is denied until it can.
func New(cfg Config) (*Guard, error) {
	place, err := policy.PlaceAt(cfg.Workspace, string(cfg.Settings.Home))
	if err != nil {
		return nil, err
	}
	source, err := PolicySource(cfg.Settings.Home, cfg.Policy)
	if err != nil {
		return nil, err
	}
	source.Mode, source.Private, source.NoEvidence = cfg.Mode, cfg.Private, cfg.Log != nil && !cfg.Verifies
	g := &Guard{
		source: source, place: place, recordAllowed: cfg.RecordAllowed,
		byName: map[string]*watch{}, sessions: cfg.Sessions, counter: cfg.Counter,
		snapshots: snapshot.NewStore(cfg.Settings), refresher: cfg.Refresher, refresh: cfg.Settings.Refresh,
		failOpen: cfg.FailOpenUnsafe, started: time.Now(),
		agentID: cfg.AgentID, log: cfg.Log, approve: cfg.Approve, handlers: cfg.Handlers,
		logger: cmp.Or(cfg.Logger, slog.Default()),
	}
	g.loadPolicy(source.Stamp())
	if err := g.addSkills(cfg); err != nil {
		return nil, err
	}
	if g.fallback = g.byName[cfg.Default]; len(cfg.Skills) == 0 {
		g.fallback = &watch{guard: g}
		g.fallback.standing.Store(&standing{})
		g.watches = []*watch{g.fallback}
	}
	if cfg.AnySkill {
		g.demanded = &demanded{parent: cfg.Settings.Network.Parent}
		if err := g.openEpoch(); err != nil {
			return nil, err
		}
	}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	g.look(g.recent())
	g.background(g.run)
	return g, nil
}

// PolicySource returns the policy at path or, if that is empty, the home's.
func PolicySource(home config.Home, path string) (policy.Source, error) {
	if path == "" {
		return policy.Source{Path: home.PolicyDir(), Optional: true}, nil
	}
	path, err := filepath.Abs(path)
	return policy.Source{Path: path}, err
}

// look refreshes every skill whose snapshot is older than recent. It returns
// each one's refresh, or nil.
func (g *Guard) look(recent time.Duration) []<-chan struct{} {
	watches := slices.Concat(g.watches, g.demanded.list())
	flights := make([]<-chan struct{}, len(watches))
	var due []*watch
	for i, w := range watches {
		var started bool
		if flights[i], started = w.look(recent); started {
			due = append(due, w)
		}
	}
	if len(due) > 0 {
		g.refreshAll(due)
	}
	return flights
}

// recent is how young a snapshot needs no look.
func (g *Guard) recent() time.Duration { return min(g.refresh.Interval, g.refresh.MaxAge) / 2 }

// Confirm asks the network about each skill now, however recent its snapshot,
// and waits as a call would. It returns why calls will be refused, and why a
// snapshot that still stands could not be confirmed.
func (g *Guard) Confirm(ctx context.Context) (refused, unconfirmed error) {
	for i, done := range g.look(0)[:len(g.watches)] {
		w := g.watches[i]
		if done != nil {
			w.await(ctx, done)
		}
		s := w.current(ctx)
		refused, unconfirmed = errors.Join(refused, s.err), errors.Join(unconfirmed, s.unconfirmed)
	}
	return refused, unconfirmed
}

// addSkills lets a call name a skill as the configuration does, by its full
// name, or by its id where no other skill has that.
func (g *Guard) addSkills(cfg Config) error {
	aliases := map[string][]*watch{}
	keys := map[string]uint64{}
	bySource := map[string]*watch{}
	for _, skill := range cfg.Skills {
		w, err := g.newWatch(skill, cfg.Settings.Network.Parent, cfg.Folders[skill])
		if err != nil {
			return err
		}
		source := cmp.Or(w.ref.String(), w.dir)
		if same := bySource[source]; same != nil {
			g.byName[skill] = same
			continue
		}
		bySource[source], g.byName[skill] = w, w
		g.watches = append(g.watches, w)

		// Versions of one skill share their session counts.
		name := w.name()
		if keys[name] == 0 {
			keys[name] = uint64(len(keys) + 1)
		}
		w.key = keys[name]
		for _, alias := range []string{name, w.standing.Load().skill.ID} {
			aliases[alias] = append(aliases[alias], w)
		}
	}
	for alias, watches := range aliases {
		if len(watches) == 1 && alias != "" && g.byName[alias] == nil {
			g.byName[alias] = watches[0]
		}
	}
	return nil
}

func (g *Guard) newWatch(skill, parent, folder string) (w *watch, err error) {
	w = &watch{guard: g, dir: skill}
	if !snapshot.IsFolder(skill) {
		if w.ref, err = snapshot.ParseRef(skill, parent); err != nil {
			return nil, err
		}
		if w.dir = folder; w.dir == "" {
			if w.dir, err = g.installedAt(w.ref.Name); err != nil {
				return nil, err
			}
		}
		if err := g.openEpoch(); err != nil {
			return nil, err
		}
	}
	if w.dir != "" {
		if w.dir, err = filepath.Abs(w.dir); err != nil {
			return nil, err
		}
	}
	w.standing.Store(&standing{inForce: inForce{skill: policy.Skill{ID: w.ref.SkillID()}, named: w.published()}})
	if !w.published() {
		w.store(w.load())
	}
	return w, nil
}

func (g *Guard) openEpoch() (err error) {
	if g.epoch == nil {
		if g.epoch, err = g.snapshots.Epoch(); err != nil {
			return fmt.Errorf("the home folder cannot be used: %w", err)
		}
	}
	return nil
}

// installedAt returns the folder in which a skill was added: the one in the
// workspace, or else the only one. Without it, the skill has no folder to read.
func (g *Guard) installedAt(name string) (string, error) {
	installs, err := g.snapshots.Installed(name)
	workspace, _ := filepath.EvalSymlinks(g.place.Workspace)
	for _, install := range installs {
		if relative, err := filepath.Rel(workspace, install.Dir); len(installs) == 1 || err == nil && filepath.IsLocal(relative) {
			return install.Dir, nil
		}
	}
	return "", err
}

// now reads a monotonic clock, which a change of the date does not move.
func (g *Guard) now() time.Duration { return time.Since(g.started) }

// background starts work that Close ends and waits for, unless it is too late.
func (g *Guard) background(work func(context.Context)) (started bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed.Load() {
		return false
	}
	g.work.Go(func() { work(g.ctx) })
	return true
}

func (g *Guard) run(ctx context.Context) {
	looks, sweeps, polls := time.NewTicker(g.refresh.Interval), time.NewTicker(sweepInterval), time.NewTicker(pollInterval)
	var stamp string
	for {
		select {
		case <-ctx.Done():
			return
		case <-polls.C:
			stamp = g.pollPolicy(stamp)
			if g.epoch != nil {
				_ = g.epoch.Follow() // the next poll tries again, and looks go on regardless
			}
		case <-sweeps.C:
			if g.demanded.sweep(); g.sessions != nil {
				g.sessions.sweep(g.now())
			}
		case <-looks.C:
			g.look(g.recent())
		}
	}
}

// Close stops the background work. From then on every call is denied.
func (g *Guard) Close() {
	g.mu.Lock()
	g.closed.Store(true)
	g.mu.Unlock()
	g.cancel()
	g.work.Wait()
}

// Package engine answers a call. Every way into ClawGuard translates a message into a
// call, hands it to an [Engine], and translates the answer back.
//
// A call passes these steps:
//
//	resolve   which skills are in force, whether each may run, and what it is held to (skills.go, inforce.go, terms.go)
//	describe  what the call would do, by the tables of hosts and MCP servers (judge.go)
//	judge     the protections, the operator's policy and each skill's declaration (judge.go, active.go)
//	settle    limits, the mode, and questions (decide.go, owner.go, question.go, advice.go), and a skill's code (code.go, confine.go)
//	record    the audit log (record.go), and which grants were used (usage.go)
//
// [Engine.Decide] is for a program that names its skills, and [Engine.DecideIn] for an
// agent's chat, in which skills come and go and the owner can be asked. An engine with no
// log makes a dry run.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

// ErrClosed is the cause of every denial by an engine that has been closed.
var ErrClosed = skill.ErrClosed

// Config describes an [Engine].
type Config struct {
	Settings *config.Settings
	// Skills are folders, ids or ENS names. With none, the policy alone decides.
	Skills []string
	// Default is the one of Skills that judges a call which names none.
	Default string
	// AnySkill lets a call name any other skill, and lets the policy alone decide one that names none.
	AnySkill bool
	// Folders says where published ones of Skills are installed.
	Folders map[string]string
	// Resolver checks skills. If it is nil, the engine makes one from Refresher and
	// FailOpenUnsafe, which are as in [skill.Config].
	Resolver       *skill.Resolver
	Refresher      skill.Refresher
	FailOpenUnsafe bool
	// StartsAtOnce has [Start] ask the team's hub in the background. Until that answers, the home's copy of
	// the team's policy stands, so it is only for an engine whose answers let nothing run.
	StartsAtOnce bool

	// Policy is a file or folder to use in place of the home's policy.d. The team's policy binds beside either.
	Policy string
	// Mode, if set, stands in place of the policy's. Private is as in [policy.Source].
	Mode    policy.Mode
	Private []string
	// Exceptions are added to the policy's, and Aliases to the places that are protected.
	Exceptions []string
	Aliases    []policy.Alias
	// Approved are the entries of the protected reach that the owner has said yes to.
	Approved []string
	// Admitted says that the skills are known to meet the policy's requirements.
	Admitted bool
	// Verifies says that the caller evaluates require_verification. Otherwise such an allow asks.
	Verifies bool
	// Confines says that the caller runs each allowed command in the sandbox.
	Confines bool
	// NoLint leaves the search for allow rules that have no effect to `clawguard policy lint`.
	// It is for an engine that is started for each command, since it judges a call for every such rule.
	NoLint bool
	// Workspace is the folder that relative rules are about, and UserHome the user's
	// home. The defaults are the current folder, and what the environment says.
	Workspace, UserHome string

	// Counter counts sessions' calls. The default keeps them in memory.
	Counter session.Counter
	// Session, if set, returns the skills that are active in a call's session, and why that is stopped, if it is.
	Session func(context.Context, *policy.Call) (active []string, stopped string, err error)
	// Approve answers an ask. Without it, or on [ErrPending], an ask stays one.
	Approve func(context.Context, Approval) (bool, error)

	// Log records violations, under AgentID. RecordAllowed notes allowed calls too, whatever the mode.
	Log           *audit.Log
	AgentID       string
	RecordAllowed bool
	// Handlers are called for each violation, once it is on disk.
	Handlers []func(Violation)
	// Logger is told of failures, and of what a mode lets through.
	Logger *slog.Logger

	// lasting is set by [Start]. Such an engine compiles all of its policy at once.
	lasting bool
}

// Engine judges calls. It is safe for concurrent use.
type Engine struct {
	cfg      Config
	resolver *skill.Resolver
	skills   namedSkills
	grants   grants.Store
	// grantsStamp is the state of the user's grants at the last poll.
	grantsStamp atomic.Pointer[string]

	source   policy.Source
	place    policy.Place
	operator atomic.Pointer[operator]
	// polled is the state of the policy's files at the last poll.
	polled string

	closed atomic.Bool
	stop   func()
}

// New returns an engine for a short job. It waits for no network but a team's hub: a skill that
// cannot be resolved is denied until it can. A policy that does not load denies every call.
func New(cfg Config) (e *Engine, err error) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	if cfg.Counter == nil {
		cfg.Counter = session.NewCounts(session.DefaultCapacity)
	}
	e = &Engine{cfg: cfg, resolver: cfg.Resolver, grants: grants.Store{Home: cfg.Settings.Home}, stop: func() {}}
	if e.resolver == nil {
		e.resolver = skill.NewResolver(skill.Config{Settings: cfg.Settings, Refresher: cfg.Refresher, FailOpenUnsafe: cfg.FailOpenUnsafe})
	}
	if e.place, err = PlaceAt(cfg.Settings.Home, cfg.Workspace, cfg.UserHome); err != nil {
		return nil, err
	}
	if e.source, err = PolicySource(cfg.Settings.Home, cfg.Policy); err != nil {
		return nil, err
	}
	e.source.Home = cfg.Settings.Home
	e.source.Mode, e.source.Private, e.source.NoEvidence = cfg.Mode, cfg.Private, !cfg.Verifies
	if !cfg.StartsAtOnce {
		e.resolver.FollowTeam()
	}
	e.loadPolicy()
	return e, e.followSkills()
}

// PlaceAt returns where calls are made. An empty workspace or home is the default one.
func PlaceAt(home config.Home, workspace, userHome string) (policy.Place, error) {
	place, err := policy.PlaceAt(workspace, string(home))
	place.Home = cmp.Or(userHome, place.Home)
	return place, err
}

// Start returns an engine that keeps its policy and its skills up to date, until [Engine.Close].
func Start(cfg Config) (*Engine, error) {
	cfg.lasting = true
	e, err := New(cfg)
	if err != nil {
		return nil, err
	}
	e.reportPolicy()
	e.pollGrants()
	e.resolver.Keep(e.skills.followed())
	ctx, cancel := context.WithCancel(context.Background())
	var work sync.WaitGroup
	work.Go(func() { e.keepUp(ctx) })
	work.Go(func() { e.keepConfirmed(ctx) })
	e.stop = func() {
		cancel()
		work.Wait()
	}
	return e, nil
}

func (e *Engine) keepUp(ctx context.Context) {
	polls, sweeps := time.Tick(policy.SettleTime), time.Tick(sweepInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-polls:
			if e.PollPolicy() {
				e.reportPolicy()
			}
			e.resolver.FollowHome()
			e.pollGrants()
		case <-sweeps:
			e.skills.sweep()
		}
	}
}

// keepConfirmed asks the team's hub first, as that one request confirms all of the team's skills.
func (e *Engine) keepConfirmed(ctx context.Context) {
	if e.cfg.StartsAtOnce {
		e.resolver.FollowTeam()
	}
	var looks <-chan time.Time
	if e.cfg.Settings.Refresh.Interval > skill.TeamInterval {
		looks = time.Tick(skill.TeamInterval)
	}
	for refreshes := time.Tick(e.cfg.Settings.Refresh.Interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-looks:
			e.resolver.FollowTeam()
			skill.Review(e.skills.followed())
		case <-refreshes:
			e.resolver.FollowTeam()
			e.resolver.Keep(e.skills.followed())
		}
	}
}

// pollGrants has each skill take up the user's grants again, if they have changed.
func (e *Engine) pollGrants() {
	if stamp, last := e.grants.Stamp(), e.grantsStamp.Load(); last == nil || stamp != *last {
		e.grantsStamp.Store(&stamp)
	}
}

// Close stops the background work. From then on every call is denied.
func (e *Engine) Close() {
	e.closed.Store(true)
	e.stop()
	e.resolver.Close()
}

// Package refresh does the network's work for the hook, which links no network
// code and starts `clawguard session refresh` in the background.
package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/holdings"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
)

// These bound the jobs of a refresh, so that one that hangs frees its lock.
const (
	confirmTimeout = 45 * time.Second
	shipTimeout    = 5 * time.Minute
)

// idleAtOnce is how many adopted skills that nobody is using are confirmed together.
const idleAtOnce = 32

// Job is one refresh of a home.
type Job struct {
	Client *registry.Client
	// Confirmed is told of each version that the network confirms.
	Confirmed func(snapshot.Ref)
	// Notef is told what a person should know, but is no failure.
	Notef func(format string, args ...any)
}

// Run confirms the installed and active skills, adopts those that the owner has said yes to, ships the audit log
// to the home's team and its network, and puts away old sessions.
func (j Job) Run(ctx context.Context) error {
	j = j.takingTurns()
	listed := sync.OnceValue(j.listPins)
	// The team's skills have a job and a lock of their own, so that a hub that hangs holds up no other skill.
	var following sync.WaitGroup
	var followed error
	if j.inTeam() {
		following.Go(func() {
			followed = j.alone(ctx, "follow", confirmTimeout, func(ctx context.Context) error { return j.confirmTeams(ctx, listed) })
		})
	}
	confirmed := j.alone(ctx, "refresh", confirmTimeout, func(ctx context.Context) error { return j.confirmOwn(ctx, listed()) })
	adopted := j.alone(ctx, "adopt", snapshot.AdoptingLimit, j.adoptAgreed)
	following.Wait()
	sent := j.sendToTeam(ctx)
	if j.inTeam() && followed == nil {
		followed = j.alone(ctx, "tell", confirmTimeout, j.tellTeam)
	}
	// Under another lock, so that a slow upload holds up no confirmation.
	shipped := j.alone(ctx, "ship", shipTimeout, j.shipAndClean)
	if sent == nil && j.inTeam() {
		// A violation that came just after this refresh was started has started no other.
		time.Sleep(hook.UntilNextRefresh(j.Client.Conn.Settings.Home))
		sent = j.sendToTeam(ctx)
	}
	return errors.Join(followed, confirmed, sent, adopted, shipped)
}

// takingTurns returns a job whose callbacks are never called at the same time.
func (j Job) takingTurns() Job {
	var mu sync.Mutex
	return Job{
		Client: j.Client,
		Confirmed: func(ref snapshot.Ref) {
			mu.Lock()
			defer mu.Unlock()
			j.Confirmed(ref)
		},
		Notef: func(format string, args ...any) {
			mu.Lock()
			defer mu.Unlock()
			j.Notef(format, args...)
		},
	}
}

func (j Job) inTeam() bool { return team.Home{Home: j.Client.Conn.Settings.Home}.Joined() }

// sendToTeam sends the violations that wait for the hub of the home's team.
func (j Job) sendToTeam(ctx context.Context) error {
	shipper := hubclient.Shipper{Member: j.Client.For("." + team.Parent).Conn.Hub, Warn: func(text string) { j.Notef("warning: %s", text) }}
	if backlog, err := shipper.Backlog(); err != nil || !backlog.Due {
		return err
	}
	return j.alone(ctx, "send", shipTimeout, shipper.Flush)
}

// tellTeam tells the hub which of the team's skills the machine has. No call depends on that, so a failure is only noted.
func (j Job) tellTeam(ctx context.Context) error {
	if err := holdings.NewReporter(j.Client).Flush(ctx); err != nil {
		j.Notef("warning: the hub has not been told which of the team's skills this machine has: %s", err)
	}
	return nil
}

// doing says what each job does, by its name.
var doing = map[string]string{
	"refresh": "checking your skills",
	"follow":  "checking your team's skills",
	"adopt":   "adopting the skills that you said yes to",
	"tell":    "telling the hub which skills this machine has",
	"send":    "sending violations to the hub",
	"ship":    "uploading the audit log",
}

// alone runs a job, unless another process is at it.
func (j Job) alone(ctx context.Context, name string, timeout time.Duration, job func(context.Context) error) error {
	unlock, err := durable.TryLock(j.Client.Conn.Settings.Home.Path("locks", "session-"+name+".lock"))
	if err != nil {
		return err
	} else if unlock == nil {
		j.Notef("Another process is already %s; try again in a moment.", doing[name])
		return nil
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return job(ctx)
}

// verifiers returns those whose badges the policy asks for.
func (j Job) verifiers() ([]string, error) {
	home := j.Client.Conn.Settings.Home
	place, err := policy.PlaceAt(".", string(home))
	if err != nil {
		return nil, err
	}
	operator, err := policy.Load(policy.InHome(home), place)
	if err != nil {
		return nil, err
	}
	return operator.Verifiers(), nil
}

func isTeams(ref snapshot.Ref) bool { return team.IsSkill(ref.Name) }

func isOwn(ref snapshot.Ref) bool { return !isTeams(ref) }

// confirmTeams looks at the hub, and refreshes those of the team's skills that the look has not confirmed.
func (j Job) confirmTeams(ctx context.Context, listed func() pins) error {
	asked := time.Now()
	unfollowed := j.Client.FollowTeam(ctx)
	refs, _ := listed().with(j.Client.Conn.Snapshots.TakeWanted(isTeams)) // confirmOwn reports what cannot be listed
	verifiers, unloaded := j.verifiers()
	refs = slices.DeleteFunc(slices.DeleteFunc(refs, isOwn), func(ref snapshot.Ref) bool {
		confirmed := j.Client.Conn.Snapshots.ConfirmedByTeam(ref, verifiers, asked)
		if confirmed {
			j.Confirmed(ref)
		}
		return confirmed
	})
	return errors.Join(unfollowed, unloaded, j.confirm(ctx, refs, verifiers))
}

// confirmOwn refreshes all the other skills that it can, whatever else cannot be read.
func (j Job) confirmOwn(ctx context.Context, listed pins) error {
	store := j.Client.Conn.Snapshots
	refs, idle := listed.with(store.TakeWanted(isOwn))
	if len(refs)+len(idle) == 0 {
		j.Notef("No published skill is installed or active.")
	}
	verifiers, unloaded := j.verifiers()
	if j.inTeam() { // confirmTeams may still be fetching the policy, and reports one that does not load
		refs, unloaded = slices.DeleteFunc(refs, isTeams), nil
	}
	failures := []error{listed.err, unloaded, j.confirm(ctx, refs, verifiers)}
	// There may be thousands of these, so what a hook has come to wait for goes ahead of each few.
	for few := range slices.Chunk(idle, idleAtOnce) {
		failures = append(failures, j.confirm(ctx, store.TakeWanted(isOwn), verifiers))
		var old []snapshot.Ref
		for _, ref := range few {
			if store.IsCurrent(ref, verifiers) {
				j.Confirmed(ref)
			} else {
				old = append(old, ref)
			}
		}
		failures = append(failures, j.confirm(ctx, old, verifiers))
	}
	return errors.Join(failures...)
}

// adoptAgreed pins each skill whose owner has said yes to the reach of its code.
func (j Job) adoptAgreed(ctx context.Context) error {
	agreed, _, _ := grants.Store{Home: j.Client.Conn.Settings.Home}.All() // `doctor` names a damaged file
	agreed = slices.DeleteFunc(agreed, func(one grants.Skill) bool { return !one.ToAdopt })
	if len(agreed) == 0 {
		return nil
	}
	return j.Client.Conn.Snapshots.WhileAdopting(func() (err error) {
		for _, one := range agreed {
			err = errors.Join(err, install.AdoptAgreed(ctx, j.Client, one))
		}
		return errors.Join(err, j.confirmOwn(ctx, j.listPins()))
	})
}

func (j Job) confirm(ctx context.Context, refs []snapshot.Ref, verifiers []string) error {
	failures := make([]error, len(refs))
	j.Client.RefreshAll(ctx, refs, func(i int, err error) { failures[i] = err }, verifiers...)
	for i, ref := range refs {
		if failures[i] != nil {
			failures[i] = fmt.Errorf("%s: %w", ref.Name, failures[i])
		} else {
			j.Confirmed(ref)
		}
	}
	return errors.Join(failures...)
}

// pins are the versions that a home uses. Listing them reads every session and every install's record.
type pins struct {
	active, installed []snapshot.Ref
	// err says what could not be listed.
	err error
}

func (j Job) listPins() (p pins) {
	sessions, unread := session.Files{Home: j.Client.Conn.Settings.Home}.List()
	for _, each := range sessions {
		for _, skill := range each.Skills {
			p.active = append(p.active, snapshot.Ref{Name: skill.Name, Hash: skill.Hash})
			if plugin := skill.Plugin; plugin != nil {
				p.active = append(p.active, snapshot.Ref{Name: plugin.Name, Hash: plugin.Hash})
			}
		}
	}
	installs, err := j.Client.Conn.Snapshots.Installs()
	for _, install := range snapshot.OnDisk(installs) {
		p.installed = append(p.installed, snapshot.Ref{Name: install.Name, Hash: install.Hash})
	}
	p.err = errors.Join(unread, err)
	return p
}

// with returns the pins, and those that a hook waits for, once each. The adopted skills that nobody is using come apart, as idle.
func (p pins) with(wanted []snapshot.Ref) (refs, idle []snapshot.Ref) {
	seen := map[snapshot.Ref]bool{}
	for i, ref := range slices.Concat(p.active, wanted, p.installed) {
		inUse := i < len(p.active)+len(wanted)
		switch {
		case ref.Hash.IsZero() || seen[ref]:
		case !inUse && snapshot.IsAdopted(ref.Name):
			idle = append(idle, ref)
		default:
			refs = append(refs, ref)
		}
		seen[ref] = true
	}
	return refs, idle
}

func (j Job) shipAndClean(ctx context.Context) error {
	settings := j.Client.Conn.Settings
	cleaned := errors.Join(session.Files{Home: settings.Home}.Clean(), hook.CleanTickets(settings.Home))
	err := anchor.NewShipper(audit.Open(settings.Home.AuditDir()), j.Client.Conn, settings).Flush(ctx)
	if errors.Is(err, anchor.ErrNoKey) || errors.Is(err, anchor.ErrCapped) {
		j.Notef("warning: %s", err)
	} else if err != nil {
		return errors.Join(cleaned, fmt.Errorf("shipping the audit log: %w", err))
	}
	return cleaned
}

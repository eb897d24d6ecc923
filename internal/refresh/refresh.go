// Package refresh does the network's work for the hook, which links no network
// code and starts `clawguard session refresh` in the background.
package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/network"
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
	confirmed := j.alone(ctx, "refresh", confirmTimeout, j.confirmPins)
	adopted := j.alone(ctx, "adopt", snapshot.AdoptingLimit, j.adoptAgreed)
	sent := j.sendToTeam(ctx)
	// Under another lock, so that a slow upload holds up no confirmation.
	shipped := j.alone(ctx, "ship", shipTimeout, j.shipAndClean)
	if home := j.Client.Conn.Settings.Home; sent == nil && (team.Home{Home: home}).Joined() {
		// A violation that came just after this refresh was started has started no other.
		time.Sleep(hook.UntilNextRefresh(home))
		sent = j.sendToTeam(ctx)
	}
	return errors.Join(confirmed, sent, adopted, shipped)
}

// sendToTeam sends the violations that wait for the hub of the home's team.
func (j Job) sendToTeam(ctx context.Context) error {
	shipper := hubclient.Shipper{Member: j.Client.For("." + team.Parent).Conn.Hub, Warn: func(text string) { j.Notef("warning: %s", text) }}
	if backlog, err := shipper.Backlog(); err != nil || !backlog.Due {
		return err
	}
	return j.alone(ctx, "send", shipTimeout, shipper.Flush)
}

// alone runs a job, unless another process is at it.
func (j Job) alone(ctx context.Context, name string, timeout time.Duration, job func(context.Context) error) error {
	unlock, err := durable.TryLock(j.Client.Conn.Settings.Home.Path("locks", "session-"+name+".lock"))
	if err != nil {
		return err
	} else if unlock == nil {
		j.Notef("Another process has the job to %s; try again in a moment.", name)
		return nil
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return job(ctx)
}

// confirmPins refreshes all that it can, whatever else cannot be read.
func (j Job) confirmPins(ctx context.Context) error {
	asked := time.Now()
	unfollowed := j.Client.FollowTeam(ctx)
	refs, idle, unlisted := pins(j.Client.Conn)
	home := j.Client.Conn.Settings.Home
	var verifiers []string
	place, unloaded := policy.PlaceAt(".", string(home))
	if unloaded == nil {
		var operator *policy.Policy
		if operator, unloaded = policy.Load(policy.InHome(home), place); unloaded == nil {
			verifiers = operator.Verifiers()
		}
	}
	if len(refs)+len(idle) == 0 {
		j.Notef("No published skill is installed or active.")
	}
	store := j.Client.Conn.Snapshots
	refs = slices.DeleteFunc(refs, func(ref snapshot.Ref) bool {
		confirmed := store.ConfirmedByTeam(ref, verifiers, asked)
		if confirmed {
			j.Confirmed(ref)
		}
		return confirmed
	})
	failures := []error{unfollowed, unlisted, unloaded, j.confirm(ctx, refs, verifiers)}
	// There may be thousands of these, so what a hook has come to wait for goes ahead of each few.
	for few := range slices.Chunk(idle, idleAtOnce) {
		failures = append(failures, j.confirm(ctx, store.TakeWanted(), verifiers))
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
		return errors.Join(err, j.confirmPins(ctx))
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

// pins lists, once each, those of the installed skills, the active ones, and those that a hook waits for.
// The adopted skills that nobody is using come apart, as idle.
func pins(conn *network.Conn) (refs, idle []snapshot.Ref, _ error) {
	seen := map[snapshot.Ref]bool{}
	add := func(ref snapshot.Ref) {
		if !ref.Hash.IsZero() && !seen[ref] {
			seen[ref], refs = true, append(refs, ref)
		}
	}
	sessions, unread := session.Files{Home: conn.Settings.Home}.List()
	for _, each := range sessions {
		for _, skill := range each.Skills {
			add(snapshot.Ref{Name: skill.Name, Hash: skill.Hash})
			if plugin := skill.Plugin; plugin != nil {
				add(snapshot.Ref{Name: plugin.Name, Hash: plugin.Hash})
			}
		}
	}
	for _, ref := range conn.Snapshots.TakeWanted() {
		add(ref)
	}
	installs, err := conn.Snapshots.Installs()
	for _, install := range snapshot.OnDisk(installs) {
		if ref := (snapshot.Ref{Name: install.Name, Hash: install.Hash}); !snapshot.IsAdopted(ref.Name) {
			add(ref)
		} else if !seen[ref] {
			seen[ref], idle = true, append(idle, ref)
		}
	}
	return refs, idle, errors.Join(unread, err)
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

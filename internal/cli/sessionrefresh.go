package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// These bound the two jobs of a refresh, so that one that hangs frees its lock.
const (
	confirmTimeout = 45 * time.Second
	shipTimeout    = 5 * time.Minute
)

func (a *app) sessionRefresh() *cobra.Command {
	return &cobra.Command{
		Use:   "refresh",
		Short: "Confirm the installed skills, ship the audit log, and put away old sessions",
		Long: `Confirm the installed and active skills with the network, ship the audit log within
its daily caps, and put away the sessions that have not been used for 30 days.
The hook starts this in the background. Run it by hand to see why it fails.`,
		Example: "  clawguard session refresh",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			confirmed := a.alone(ctx, s, "refresh", confirmTimeout, a.confirmPins)
			// Under another lock, so that a slow upload holds up no confirmation.
			return errors.Join(confirmed, a.alone(ctx, s, "ship", shipTimeout, a.shipAndClean))
		}),
	}
}

// alone runs a job, unless another process is at it.
func (a *app) alone(ctx context.Context, s connection, name string, timeout time.Duration, job func(context.Context, connection) error) error {
	unlock, err := durable.TryLock(s.settings.Home.Path("locks", "session-"+name+".lock"))
	if err != nil {
		return err
	} else if unlock == nil {
		a.notef("Another process has the job to %s; try again in a moment.", name)
		return nil
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return job(ctx, s)
}

// confirmPins refreshes all that it can, whatever else cannot be read.
func (a *app) confirmPins(ctx context.Context, s connection) error {
	refs, unlisted := pins(s)
	var verifiers []string
	place, unloaded := policy.PlaceAt(".", string(s.settings.Home))
	if unloaded == nil {
		var operator *policy.Policy
		if operator, unloaded = policy.Load(policy.Source{Path: s.settings.Home.PolicyDir(), Optional: true}, place); unloaded == nil {
			verifiers = operator.Verifiers()
		}
	}
	failures := make([]error, len(refs))
	s.RefreshAll(ctx, refs, func(i int, err error) { failures[i] = err }, verifiers...)
	for i, ref := range refs {
		switch {
		case failures[i] != nil:
			failures[i] = fmt.Errorf("%s: %w", ref.Name, failures[i])
		case a.json:
			a.object(map[string]any{"name": ref.Name, "manifestHash": ref.Hash})
		default:
			a.linef("Confirmed %s", ref.Name)
		}
	}
	if len(refs) == 0 {
		a.notef("No published skill is installed or active.")
	}
	return errors.Join(unlisted, unloaded, errors.Join(failures...))
}

// pins lists, once each, those of the installed skills, the active ones, and those that a hook waits for.
func pins(s connection) (refs []snapshot.Ref, _ error) {
	seen := map[snapshot.Ref]bool{}
	add := func(ref snapshot.Ref) {
		if !ref.Hash.IsZero() && !seen[ref] {
			seen[ref], refs = true, append(refs, ref)
		}
	}
	sessions, unread := session.Files{Home: s.settings.Home}.List()
	for _, each := range sessions {
		for _, skill := range each.Skills {
			add(snapshot.Ref{Name: skill.Name, Hash: skill.Hash})
		}
	}
	store := snapshot.NewStore(s.settings)
	for _, ref := range store.TakeWanted() {
		add(ref)
	}
	installs, err := store.Installs()
	for _, install := range snapshot.OnDisk(installs) {
		add(snapshot.Ref{Name: install.Name, Hash: install.Hash})
	}
	return refs, errors.Join(unread, err)
}

func (a *app) shipAndClean(ctx context.Context, s connection) error {
	cleaned := errors.Join(session.Files{Home: s.settings.Home}.Clean(), hook.CleanTickets(s.settings.Home))
	err := anchor.NewShipper(s.auditLog(), s, s.settings).Flush(ctx)
	if errors.Is(err, anchor.ErrNoKey) || errors.Is(err, anchor.ErrCapped) {
		a.notef("warning: %s", err)
	} else if err != nil {
		return errors.Join(cleaned, fmt.Errorf("shipping the audit log: %w", err))
	}
	return cleaned
}

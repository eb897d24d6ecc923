package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
)

// confirm completes an installed skill, once its pin is confirmed and its files match.
func (t *turn) confirm(ctx context.Context, a *Active, verifiers []string, skill *policy.Skill) error {
	if t.rehearsal != nil {
		return t.rehearsal.confirm(ctx, a, verifiers, skill)
	}
	err := t.complete(ctx, a, verifiers, skill)
	if err != nil && !errors.Is(err, snapshot.ErrRevoked) { // an update is no tampering
		if now, found, _ := t.snapshots.InstalledAt(a.Dir); found && !now.Linked && now.Name == a.Name && now.Hash != a.Hash {
			return snapshot.Refuse(snapshot.ErrNotFound, "version %d of %s has been installed since the skill was loaded; load it again", now.Version, a.Name)
		}
	}
	return err
}

func (t *turn) complete(ctx context.Context, a *Active, verifiers []string, skill *policy.Skill) error {
	snap, err := t.confirmed(ctx, snapshot.Ref{Name: a.Name, Hash: a.Hash}, verifiers)
	if err != nil {
		return err
	}
	m, err := t.snapshots.Manifest(a.Hash)
	if err != nil {
		t.Refresh()
		return err
	}
	if err := snapshot.RecheckCopy(a.Name, m, a.Dir, &a.Stamp); err != nil {
		return err
	}
	skill.Declaration, skill.Published, skill.Badges = &m.Declaration, true, snap.Badges
	return nil
}

// confirmed returns a fresh snapshot, and waits for the refresher if there is none.
func (t *turn) confirmed(ctx context.Context, ref snapshot.Ref, verifiers []string) (snapshot.Snapshot, error) {
	refresh := t.Settings.Refresh
	for giveUp := time.Now().Add(min(refresh.Wait, Deadline/2)); ; time.Sleep(10 * time.Millisecond) {
		snap, err := t.snapshots.Read(ref)
		age := t.snapshots.Age(snap.Look)
		asked := !slices.ContainsFunc(verifiers, func(verifier string) bool { _, asked := snap.Badges[verifier]; return !asked })
		if err != nil || age > refresh.Interval || !asked || snap.Refusal != nil {
			t.Refresh()
		}
		switch {
		case err == nil && snap.Refusal != nil && (age < refresh.MaxAge || time.Now().After(giveUp)):
			return snap, snap.Refusal
		case err == nil && age < refresh.MaxAge && asked:
			return snap, nil
		case errors.Is(err, durable.ErrNewerFormat):
			return snap, err
		case time.Now().After(giveUp) || ctx.Err() != nil:
			return snap, fmt.Errorf("%w: %s was not confirmed within %s; `clawguard session refresh` shows why", snapshot.ErrUnreachable, ref.Name, refresh.Wait)
		}
	}
}

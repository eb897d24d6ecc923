package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// confirm completes an installed skill, once its pin is confirmed and its files match.
func (t *turn) confirm(ctx context.Context, a *Active, verifiers []string, skill *policy.Skill) error {
	if t.rehearsal != nil {
		return t.rehearsal.confirm(ctx, a, verifiers, skill)
	}
	snap, err := t.confirmed(ctx, snapshot.Ref{Name: a.Name, Hash: a.Hash}, verifiers)
	if err != nil {
		return err
	}
	m, err := t.snapshots.Manifest(a.Hash)
	if err != nil {
		t.Refresh()
		return err
	}
	// The stamp is from before the check, so that an edit during it shows next time.
	if stamp := stampOf(a.Dir, m); stamp != a.Stamp {
		if err := snapshot.CheckCopy(a.Name, m, a.Dir); err != nil {
			return err
		}
		a.Stamp = stamp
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

// stampOf sums up the state of the pinned files and of their folders, which an
// added file changes.
func stampOf(dir string, m *manifest.Manifest) storage.Hash {
	sum, seen := sha256.New(), map[string]bool{}
	for _, file := range m.Files {
		for name := file.Path; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			stampFile(sum, filepath.Join(dir, name))
		}
	}
	return storage.Hash(sum.Sum(nil))
}

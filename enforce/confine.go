package enforce

import (
	"context"
	"errors"
	"sync"

	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// checkedCopy is the state of a skill's folder when it last matched a manifest.
type checkedCopy struct {
	sync.Mutex
	of, stamp storage.Hash
}

// Rules returns the rules in force for a call's skill, for a sandbox to apply. A
// published skill's folder must hold the published files. Asking again is cheap.
func (g *Guard) Rules(ctx context.Context, call *policy.Call) (*policy.Rules, error) {
	w, unknown := g.watchOf(call)
	if w == nil {
		return nil, errors.New(unknown.Why)
	}
	s := w.current(ctx)
	if s.err != nil || !w.published() || w.dir == "" {
		return s.rules, s.err
	}
	if install, _, err := g.snapshots.InstalledAt(w.dir); err != nil || install.Linked {
		return s.rules, err
	}
	m, err := g.snapshots.Manifest(s.hash)
	if err != nil {
		return nil, err
	}
	w.copy.Lock()
	defer w.copy.Unlock()
	if w.copy.of != s.hash {
		w.copy.of, w.copy.stamp = s.hash, storage.Hash{}
	}
	if err := snapshot.RecheckCopy(w.ref.String(), m, w.dir, &w.copy.stamp); err != nil {
		return nil, err
	}
	return s.rules, nil
}

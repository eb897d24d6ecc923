package enforce

import (
	"context"
	"errors"

	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
)

// Rules returns the rules in force for a call's skill, for a sandbox to apply. A
// published skill's folder must hold the published files.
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
	if err := snapshot.CheckCopy(w.ref.String(), m, w.dir); err != nil {
		return nil, err
	}
	return s.rules, nil
}

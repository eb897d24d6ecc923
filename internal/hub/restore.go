package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/team"
)

// Restore gives a hub of either form all that it lacks of a backup, and removes nothing. If it is
// interrupted, running it again finishes the job. A home that is in no team gets the backup's membership.
func Restore(ctx context.Context, o Options, dir string) (Copied, error) {
	from, file, err := readBackup(dir)
	if err != nil {
		return Copied{}, err
	}
	ledger := fleet.ReadFileLedger(filepath.Join(dir, ledgerName))
	defer ledger.Close()
	from.ledger = ledger
	copied, err := from.restoreTo(ctx, o)
	if home := (team.Home{Home: o.Home}); err == nil && file.Membership != nil && !home.Joined() {
		copied.Member = file.Membership.Member
		err = home.WriteMembership(*file.Membership)
	}
	return copied, err
}

// Move copies the home's embedded hub, which must be stopped, to the engines, and keeps it from starting again.
func Move(ctx context.Context, o Options) (Copied, error) {
	if err := errors.Join(o.Engines.check(), o.needEmbedded()); err != nil {
		return Copied{}, err
	}
	embedded, err := OpenEmbedded(ctx, o.Home.Path("hub"))
	if err != nil {
		return Copied{}, err
	}
	defer embedded.Close() //nolint:errcheck // it was only read
	from, err := contentsOf(ctx, newHistory(embedded, o.Logger))
	if err != nil {
		return Copied{}, err
	}
	copied, err := from.restoreTo(ctx, o)
	if err != nil {
		return copied, err
	}
	return copied, durable.WriteFile(o.Home.Path("hub", movedName), fmt.Appendln(nil, time.Now().UTC().Format(time.RFC3339)))
}

// restoreTo anchors the history last, since a replica starts as soon as there is one.
func (from contents) restoreTo(ctx context.Context, o Options) (Copied, error) {
	copied := Copied{Team: from.state.Name, Changes: len(from.state.History)}
	b, err := o.open(ctx)
	if err != nil {
		return copied, err
	}
	defer b.Close() //nolint:errcheck // all that was written is on disk
	to := newHistory(b, o.Logger)
	anchored, err := to.lengthIfLike(from.state)
	if err != nil {
		return copied, err
	}
	if copied.Files, err = from.copyFiles(ctx, b.Files, b.Private, false); err != nil {
		return copied, err
	}
	if err := restoreLedger(ctx, from.ledger, b.ledger()); err != nil {
		return copied, err
	}
	if from.certificate != nil {
		if _, err := b.keepCertificate(ctx, from.certificate); err != nil {
			return copied, err
		}
	}
	for _, c := range from.state.History[min(anchored, copied.Changes):] {
		if err := errors.Join(ctx.Err(), to.anchor(c)); err != nil {
			return copied, fmt.Errorf("change %d of %d: %w; running the command again goes on from there", c.Number, copied.Changes, err)
		}
	}
	_, err = to.since(time.Now())
	return copied, err
}

// lengthIfLike returns how many changes are anchored, unless they part from a state's. It reads no file, as those may be lost.
func (h *history) lengthIfLike(state *team.State) (int, error) {
	newest, err := h.records(0, 0)
	if err != nil || newest[0].Versions == 0 {
		return 0, err
	}
	shared := min(int(newest[0].Versions), len(state.History))
	last, err := h.records(shared, shared)
	if err == nil && last[0].Manifest.SHA256 != state.HashAt(shared) {
		err = errors.New("that hub holds another history, and is left as it is; use a new home for an embedded hub, or a new account for replicas")
	}
	return int(newest[0].Versions), err
}

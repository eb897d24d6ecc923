package anchor

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/onchain"
)

// relist makes batches.jsonl and shipping.json agree again, whichever was lost
// or edited. A batch keeps the bounds that the list or storage still tells,
// since an anchor may name it. Any others are left to be cut afresh.
func (r *round) relist(ctx context.Context) error {
	dir, uploaded := r.log.Dir(), r.progress.Last
	var length int64
	if info, err := os.Stat(filepath.Join(dir, ledgerFile)); err == nil {
		length = info.Size()
	}
	if !r.thorough && length == r.progress.Ledger {
		return nil
	}
	lines, err := readLedger(dir)
	if err != nil {
		return err
	}
	var list []shipment
	var last shipment
	for _, line := range lines {
		if line.End.Size <= last.End.Size {
			continue
		}
		if line.End.Size > uploaded.End.Size || line != line.after(last) {
			made, _, err := r.cut(ctx, last, line.End.Offset-last.End.Offset)
			if err != nil {
				return err
			}
			if made.Ref != line.Ref && made.Check != line.Check {
				break
			}
			line = made
		}
		list, last = append(list, line), line
	}
	if last.End.Size < uploaded.End.Size {
		tree := onchain.Tree{Size: uploaded.End.Size, Root: uploaded.Checkpoint.Root}
		if err := checkPrefix(ctx, r.log, tree); err != nil {
			return err
		}
		newest := onchain.Anchor{AuditLog: onchain.AuditLog{Key: uploaded.Checkpoint.ID}, Tree: tree, Batch: uploaded.Ref}
		stored, err := r.recut(ctx, last, newest)
		if err != nil {
			return err
		}
		list = append(list, stored...)
	}
	return r.progress.replace(dir, list)
}

// adopt brings a list of batches that is behind the chain, as one from a backup
// may be, up to date from storage. If storage cannot tell, they are cut afresh.
func (r *round) adopt(ctx context.Context, anchored onchain.Anchor) error {
	stored, err := r.recut(ctx, r.progress.Last, anchored)
	for _, batch := range stored {
		r.progress.Pending = batch
		if err := r.progress.commitPending(r.log.Dir()); err != nil {
			return err
		}
	}
	return err
}

// recut returns the stored batches after previous, up to newest, as far as the
// tree reproduces them.
func (r *round) recut(ctx context.Context, previous shipment, newest onchain.Anchor) (stored []shipment, _ error) {
	links, err := walkBack(ctx, r.store, newest, previous.End.Size)
	if isLost(err) {
		return nil, nil
	}
	for _, link := range slices.Backward(links) {
		if previous, _, err = r.cut(ctx, previous, link.leafBytes); err != nil || previous.Ref != link.ref {
			break
		}
		stored = append(stored, previous)
	}
	return stored, err
}

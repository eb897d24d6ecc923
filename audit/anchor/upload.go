package anchor

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// storeTimeout bounds one request, so that a hung store frees the lock.
const storeTimeout = 5 * time.Minute

// upload sees to it that storage holds at least the first size records.
func (r *round) upload(ctx context.Context, size int64) (err error) {
	// After a change of network, a new batch would otherwise link to nothing.
	if !r.thorough {
		err = r.checkStored(ctx, r.progress.Last)
	}
	if r.thorough || isLost(err) {
		err = r.restore(ctx)
	}
	for err == nil && r.progress.Last.End.Size < size {
		err = r.uploadNext(ctx)
	}
	return err
}

// checkStored returns nil if storage holds the batch whole. This home made its root from
// the bytes that have its SHA-256, so the root, which costs ten times as much, is not made again.
func (r *round) checkStored(ctx context.Context, batch shipment) error {
	if batch.End.Size == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	body, err := r.store.Open(ctx, batch.Ref)
	if err != nil {
		return err
	}
	defer body.Close()
	sum := sha256.New()
	if _, err = io.Copy(sum, io.LimitReader(body, batch.Ref.Size+1)); err == nil && storage.Hash(sum.Sum(nil)) != batch.Ref.SHA256 {
		return fmt.Errorf("%w: %s is not the batch that was uploaded", storage.ErrTampered, batch.Ref.Root)
	}
	return err
}

func isLost(err error) bool {
	return errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrTampered)
}

func (r *round) uploadNext(ctx context.Context) error {
	if pending := r.progress.Pending; pending != (shipment{}) {
		// An upload whose answer was lost may have arrived.
		err := r.checkStored(ctx, pending)
		if isLost(err) {
			err = r.putAgain(ctx, r.progress.Last, pending)
		}
		if err != nil {
			return err
		}
		return r.progress.commitPending(r.log.Dir())
	}
	// A batch that no day's allowance covers would wait for ever.
	limit := r.batchBytes
	if r.budget.capped {
		limit = min(limit, r.settings.Audit.DailyBytes/2)
	}
	batch, data, err := r.cut(ctx, r.progress.Last, limit)
	if err != nil {
		return err
	}
	if _, err := r.budget.reserve(spending{Batches: 1, Bytes: batch.Ref.Size}); err != nil {
		return err
	}
	r.progress.Pending = batch
	if err := r.progress.write(r.log.Dir()); err != nil {
		return err
	}
	if err := r.put(ctx, batch, data); err != nil {
		return err
	}
	return r.progress.commitPending(r.log.Dir())
}

// restore puts back every uploaded batch that the store has lost or damaged,
// oldest first, from the local tree.
func (r *round) restore(ctx context.Context) error {
	batches, unlisted := shipments(r.log.Dir())
	var previous shipment
	for _, batch := range batches {
		err := r.checkStored(ctx, batch)
		if isLost(err) {
			if _, err = r.budget.reserve(spending{Batches: 1, Bytes: batch.Ref.Size}); err == nil {
				err = r.putAgain(ctx, previous, batch)
			}
			if err == nil {
				r.status.Restored++
			}
		}
		if err != nil {
			return err
		}
		previous = batch
	}
	return unlisted
}

// checkReadable checks that storage holds every batch that an anchor leads to. Those
// in the list have been looked for already.
func (r *round) checkReadable(ctx context.Context, anchored onchain.Anchor) error {
	if anchored.Batch == r.progress.Last.Ref {
		return nil
	}
	_, err := walkBack(ctx, r.store, anchored, 0)
	if isLost(err) {
		return fmt.Errorf("auditors cannot read the log: its anchor leads to a batch that is neither in storage nor listed in %s; "+
			"restore that file from a backup, or sync after the next violation, which anchors the batches as they are now (%w)",
			filepath.Join(r.log.Dir(), ledgerFile), storage.ErrNotFound)
	}
	return err
}

// cut makes the batch that follows previous, with up to limit bytes of leaves.
func (r *round) cut(ctx context.Context, previous shipment, limit int64) (shipment, []byte, error) {
	span, err := r.log.Span(ctx, previous.End, limit)
	if err != nil {
		return shipment{}, nil, err
	}
	if previous.End.Size > 0 && span.Before != previous.Checkpoint {
		return shipment{}, nil, fmt.Errorf("%w: the first %d records in %s are not those that were uploaded; restore it from a backup",
			audit.ErrDamaged, previous.End.Size, r.log.Dir())
	}
	data := encodeBatch(span, previous)
	return shipment{Format: format, End: span.End, Checkpoint: span.Checkpoint, Ref: storage.RefOf(data)}.after(previous), data, nil
}

// putAgain uploads a batch whose bounds are already fixed.
func (r *round) putAgain(ctx context.Context, previous, batch shipment) error {
	made, data, err := r.cut(ctx, previous, batch.End.Offset-previous.End.Offset)
	if err != nil {
		return err
	}
	if made != batch {
		return fmt.Errorf("%w: %s no longer gives the batch %s; restore it from a backup", audit.ErrDamaged, r.log.Dir(), batch.Ref.Root)
	}
	return r.put(ctx, batch, data)
}

func (r *round) put(ctx context.Context, batch shipment, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	refs, err := r.store.Put(ctx, data)
	if err == nil && (len(refs) != 1 || refs[0] != batch.Ref) {
		err = errors.New("the store gave it another name")
	}
	if err != nil {
		return fmt.Errorf("uploading the audit batch %s (its records are safe in %s): %w", batch.Ref.Root, r.log.Dir(), err)
	}
	return nil
}

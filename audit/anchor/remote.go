package anchor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/merkle"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

const (
	// maxBatches bounds a reader's memory, which is 80 bytes a batch.
	maxBatches  = 1_000_000
	followEvery = 2 * time.Second
)

// Report describes a log that passed verification.
type Report struct {
	// Log is the public id. It and Owner are zero for a log that has no owner.
	Log   storage.Hash   `json:"log,omitzero"`
	Owner common.Address `json:"owner,omitzero"`
	// Records is how many were checked, and Anchored how many of them the chain covers.
	Records  int64 `json:"records"`
	Anchored int64 `json:"anchored"`
	// Lost is how many of them only hold the place of what was lost before it was sealed.
	Lost int64 `json:"lost,omitempty"`
	// Anchors is how many anchors the records were held against. They are all
	// that were made, unless AnchorsMissing says that the endpoint withheld some.
	Anchors        int  `json:"anchors"`
	AnchorsMissing bool `json:"anchorsMissing"`
}

// Remote is a log as the network holds it. Reading it takes no key and no local
// file, and trusts only the chain's endpoint. What does not fit an anchor is
// [audit.ErrDamaged]; a batch that storage lacks is [storage.ErrNotFound].
type Remote struct {
	Network Network
	// Log is the public id.
	Log storage.Hash
}

// Verify checks every stored record against every anchor.
func (r Remote) Verify(ctx context.Context) (Report, error) {
	reader := reader{Remote: r}
	err := reader.advance(ctx, func(_ []byte, record audit.Record) bool {
		if record.Outcome == audit.Lost {
			reader.report.Lost++
		}
		return true
	})
	return reader.report, err
}

// List yields the anchored records, redacted, each once its batch is checked. An
// error ends the listing. With follow it waits for more, until ctx ends.
func (r Remote) List(ctx context.Context, filter audit.Filter, follow bool) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		reader, more := reader{Remote: r}, true
		for {
			err := reader.advance(ctx, func(_ []byte, record audit.Record) bool {
				more = !filter.Match(record) || yield(record, nil)
				return more
			})
			if err != nil && (!follow || ctx.Err() == nil) {
				yield(audit.Record{}, err)
			}
			if err != nil || !more || !follow {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(followEvery):
			}
		}
	}
}

// Prove proves that a record is under the newest anchor.
func (r Remote) Prove(ctx context.Context, sequence int64) (Proof, error) {
	reader := reader{Remote: r, hasher: merkle.Hasher{Target: sequence}}
	proof := audit.Proof{Format: format, Index: sequence}
	if err := reader.advance(ctx, func(leaf []byte, record audit.Record) bool {
		if record.Sequence == sequence {
			proof.Leaf = string(leaf)
		}
		return true
	}); err != nil {
		return Proof{}, err
	}
	if proof.Leaf == "" {
		return Proof{}, fmt.Errorf("there is no record %d among %d; they are numbered from 0", sequence, reader.anchor.Size)
	}
	proof.Log, proof.Hashes, proof.Checkpoint = reader.anchor.Key, reader.hasher.Path(), reader.signed
	_, _, err := proof.Check()
	return Proof{Proof: proof, Owner: reader.anchor.Owner}, err
}

// reader is a place in a remote log.
type reader struct {
	Remote
	anchor onchain.Anchor
	signed string // the checkpoint of the last batch read
	hasher merkle.Hasher
	report Report
	// earlier are the anchored trees not yet reached, and agreed is the size of
	// the last that was.
	earlier []onchain.Tree
	agreed  int64
}

// advance visits the records up to the newest anchor, until visit returns false.
func (r *reader) advance(ctx context.Context, visit func(leaf []byte, record audit.Record) bool) error {
	store, registry, err := r.Network.AuditReader(ctx)
	if err == nil && registry != nil {
		r.anchor, err = registry.Anchor(ctx, r.Log)
	}
	switch {
	case err != nil:
		return err
	case r.anchor.Size == 0:
		return fmt.Errorf("no audit log %s is anchored on this network; check the id, the network and the registry's address", r.Log)
	case r.anchor.Size <= r.hasher.Size():
		return nil
	}
	history, whole, err := registry.History(ctx, r.anchor)
	if err != nil {
		return err
	}
	r.report = Report{Log: r.Log, Owner: r.anchor.Owner, Records: r.anchor.Size, Anchored: r.anchor.Size, Anchors: len(history), AnchorsMissing: !whole}
	r.earlier = slices.DeleteFunc(history, func(t onchain.Tree) bool { return t.Size <= r.hasher.Size() })
	links, err := walkBack(ctx, store, r.anchor, r.hasher.Size())
	if err != nil {
		return err
	}
	for _, link := range slices.Backward(links) {
		batch, err := fetchBatch(ctx, store, r.anchor.Key, link.ref)
		if err != nil {
			return fmt.Errorf("the batch from record %d: %w", r.hasher.Size(), err)
		}
		first := r.hasher.Size()
		if err := r.hash(batch); err != nil {
			return err
		}
		for i, leaf := range batch.leaves[first-batch.First:] {
			record, err := parseAt(leaf, first+int64(i))
			if err != nil {
				return err
			}
			record.StorageRoot = link.ref.Root
			if !visit(leaf, record) {
				return nil
			}
		}
	}
	return nil
}

// hash adds a batch's new leaves, and checks each root that they reach.
func (r *reader) hash(batch storedBatch) error {
	for _, leaf := range batch.leaves[r.hasher.Size()-batch.First:] {
		r.hasher.Add(leaf)
		if len(r.earlier) == 0 || r.earlier[0].Size != r.hasher.Size() {
			continue
		}
		if r.earlier[0].Root != r.hasher.Root() {
			return fmt.Errorf("%w: records %d to %d are not those that were anchored", audit.ErrDamaged, r.agreed, r.hasher.Size()-1)
		}
		r.agreed, r.earlier = r.hasher.Size(), r.earlier[1:]
	}
	if r.hasher.Root() != batch.tree.Root {
		return fmt.Errorf("%w: records %d to %d are not those that were signed", audit.ErrDamaged, batch.First, r.hasher.Size()-1)
	}
	r.signed = batch.Checkpoint
	return nil
}

func parseAt(leaf []byte, sequence int64) (audit.Record, error) {
	record, err := audit.ParseLeaf(leaf)
	switch {
	case errors.Is(err, durable.ErrNewerFormat):
	case err != nil:
		err = fmt.Errorf("%w: record %d cannot be read: %w", audit.ErrDamaged, sequence, err)
	case record.Sequence != sequence:
		err = fmt.Errorf("%w: record %d was removed or reordered: record %d is in its place", audit.ErrDamaged, sequence, record.Sequence)
	}
	return record, err
}

// link is a batch that was seen on the way back.
type link struct {
	ref       storage.Ref
	leafBytes int64
}

// walkBack lists the batches from the anchored one back to the one that holds
// the record from, newest first. Each must end where the next starts and hold
// at least one record, so the walk ends.
func walkBack(ctx context.Context, store storage.Store, anchored onchain.Anchor, from int64) (links []link, _ error) {
	for ref, end := anchored.Batch, anchored.Size; end > from; {
		if len(links) == maxBatches {
			return nil, fmt.Errorf("the log has more than %d batches, which is the most that can be read", maxBatches)
		}
		batch, err := fetchBatch(ctx, store, anchored.Key, ref)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the batch that ends with record %d: %w", end-1, err)
		case batch.tree.Size != end:
			return nil, fmt.Errorf("%w: the batch %s should end with record %d, but ends with %d", audit.ErrDamaged, ref.Root, end-1, batch.tree.Size-1)
		case len(links) == 0 && batch.tree.Root != anchored.Root:
			return nil, fmt.Errorf("%w: the batch that ends with record %d does not have the anchored root", audit.ErrDamaged, end-1)
		}
		links = append(links, link{ref, batch.leafBytes})
		ref, end = batch.Previous, batch.First
	}
	return links, nil
}

func fetchBatch(ctx context.Context, store storage.Store, key storage.Hash, ref storage.Ref) (storedBatch, error) {
	if ref.Size > maxBatchBytes+maxHeaderBytes {
		return storedBatch{}, fmt.Errorf("%w: %s is said to have %d bytes, more than any batch", audit.ErrDamaged, ref.Root, ref.Size)
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	data, err := storage.Fetch(ctx, store, ref)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return storedBatch{}, fmt.Errorf("%w; check the storage settings, or have the log's owner restore it with `clawguard audit sync`", err)
	case errors.Is(err, storage.ErrTampered):
		return storedBatch{}, fmt.Errorf("%w: %w", audit.ErrDamaged, err)
	case err != nil:
		return storedBatch{}, err
	}
	batch, err := parseBatch(key, data)
	if err != nil && !errors.Is(err, durable.ErrNewerFormat) {
		err = fmt.Errorf("%w: %w", audit.ErrDamaged, err)
	}
	return batch, err
}

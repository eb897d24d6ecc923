package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
	"golang.org/x/mod/sumdb/tlog"
)

// ErrBadProof means that a [Proof] does not prove what it says.
var ErrBadProof = errors.New("the proof does not hold")

// Proof shows that a log holds one record. It is stored as JSON, and all of it
// may be made public.
type Proof struct {
	Format int `json:"format"`
	// Log is the id of the log that signed Checkpoint.
	Log storage.Hash `json:"log"`
	// Index is the record's sequence, and Leaf its exact text in the tree.
	Index int64  `json:"index"`
	Leaf  string `json:"leaf"`
	// Hashes is the RFC 6962 audit path, from the leaf up.
	Hashes []storage.Hash `json:"hashes"`
	// Checkpoint is a signed [Checkpoint].
	Checkpoint string `json:"checkpoint"`
}

// Check returns the record, and the checkpoint that the proof places it under.
// Anyone can start a log, so compare the checkpoint's ID with the one you expect.
func (p Proof) Check() (Record, Checkpoint, error) {
	if p.Format > format {
		return Record{}, Checkpoint{}, fmt.Errorf("the proof has format %d: %w", p.Format, durable.ErrNewerFormat)
	}
	if p.Format != format {
		return Record{}, Checkpoint{}, fmt.Errorf("%w: it names no known format", ErrBadProof)
	}
	checkpoint, err := OpenCheckpoint(p.Log, p.Checkpoint)
	if err != nil {
		return Record{}, Checkpoint{}, fmt.Errorf("%w: %w", ErrBadProof, err)
	}
	path := make(tlog.RecordProof, len(p.Hashes))
	for i, hash := range p.Hashes {
		path[i] = tlog.Hash(hash)
	}
	if checkpoint.Size > maxSize ||
		tlog.CheckRecord(path, checkpoint.Size, tlog.Hash(checkpoint.Root), p.Index, tlog.RecordHash([]byte(p.Leaf))) != nil {
		return Record{}, Checkpoint{}, fmt.Errorf("%w: its leaf is not record %d of the %d that were signed", ErrBadProof, p.Index, checkpoint.Size)
	}
	record, err := ParseLeaf([]byte(p.Leaf))
	if err != nil {
		return Record{}, Checkpoint{}, fmt.Errorf("reading the proof's leaf: %w", err)
	}
	if record.Sequence != p.Index {
		return Record{}, Checkpoint{}, fmt.Errorf("%w: leaf %d calls itself record %d", ErrBadProof, p.Index, record.Sequence)
	}
	return record, checkpoint, nil
}

// maxSize is the largest tree whose arithmetic does not overflow in tlog.
const maxSize = 1 << 62

func noSuchRecord(sequence, size int64) error {
	return fmt.Errorf("there is no record %d among %d; they are numbered from 0", sequence, size)
}

// Prove seals the log, and proves that a record is in the tree of the given
// size. A size of 0 means all that is sealed. A log that cannot be written
// proves the records that it had sealed.
func (l *Log) Prove(ctx context.Context, sequence, size int64) (Proof, error) {
	end, err := l.Seal(ctx)
	if durable.Forbidden(err) {
		return l.proveReadOnly(sequence, size, err)
	} else if err != nil {
		return Proof{}, err
	}
	size = cmp.Or(size, end.Size)
	if size < 0 || size > end.Size {
		return Proof{}, fmt.Errorf("there is no tree of %d records: %s has sealed %d", size, l.dir, end.Size)
	}
	if sequence < 0 || sequence >= size {
		return Proof{}, noSuchRecord(sequence, size)
	}
	t, err := l.openTree(ctx)
	if err != nil {
		return Proof{}, err
	}
	defer t.close()
	proof, err := t.prove(sequence, size)
	if errors.Is(err, ErrDamaged) && t.rehash(ctx) == nil { // only the hashes were damaged
		return t.prove(sequence, size)
	}
	return proof, err
}

// proveReadOnly is Prove for a log that cannot be written. It returns forbidden
// for a record that would first have to be sealed.
func (l *Log) proveReadOnly(sequence, size int64, forbidden error) (Proof, error) {
	if all, err := l.Size(); err == nil && sequence >= all {
		return Proof{}, noSuchRecord(sequence, all)
	}
	t := &tree{unlock: func() {}}
	defer t.close()
	err := t.open(l, os.O_RDONLY, l.readKeys)
	size = cmp.Or(size, t.Size)
	if err != nil || sequence < 0 || sequence >= size || size > t.Size {
		return Proof{}, forbidden
	}
	return t.prove(sequence, size)
}

// prove signs a smaller tree only once it is shown to start the signed one.
func (t *tree) prove(sequence, size int64) (Proof, error) {
	root, rootErr := tlog.TreeHash(size, t.hashes)
	grown, grownErr := tlog.ProveTree(t.Size, size, t.hashes)
	path, pathErr := tlog.ProveRecord(size, sequence, t.hashes)
	lines := newLines(t.leaves, seek(t.leaves, t.Offset, sequence), t.Offset)
	for lines.scan() {
		if sequenceOf(lines.raw) == sequence {
			break
		}
	}
	if err := errors.Join(rootErr, grownErr, pathErr, lines.err); err != nil {
		return Proof{}, err
	}
	if tlog.CheckTree(grown, t.Size, tlog.Hash(t.Root), size, root) != nil ||
		tlog.CheckRecord(path, size, root, sequence, tlog.RecordHash(lines.leaf())) != nil {
		return Proof{}, damagedAt(t.leaves.Name(), sequence)
	}
	proof := Proof{Format: format, Log: t.ID, Index: sequence, Leaf: string(lines.leaf()), Hashes: make([]storage.Hash, len(path))}
	for i, hash := range path {
		proof.Hashes[i] = storage.Hash(hash)
	}
	var err error
	proof.Checkpoint, err = t.keys.sign(Checkpoint{ID: t.ID, Size: size, Root: storage.Hash(root)})
	return proof, err
}

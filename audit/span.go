package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/storage"
	"golang.org/x/mod/sumdb/tlog"
)

// Span is a run of sealed leaves. All of it may be made public.
type Span struct {
	// Leaves holds one leaf a line.
	Leaves []byte
	// End is the place after the last leaf.
	End Position
	// Before is the tree up to the first leaf.
	Before Checkpoint
	// Checkpoint is the tree up to End, and Signed is its signed form.
	Checkpoint Checkpoint
	Signed     string
}

// Span returns the sealed leaves after from, as many as fit in limit bytes and
// at least one. It checks them against the signed root first, so that nothing
// but what [Log.Seal] redacted can be handed out.
func (l *Log) Span(ctx context.Context, from Position, limit int64) (Span, error) {
	t, err := l.openTree(ctx)
	if err != nil {
		return Span{}, err
	}
	defer t.close()
	return l.checkedSpan(ctx, t, from, limit)
}

// checkedSpan repairs the stored hashes if they are at fault.
func (l *Log) checkedSpan(ctx context.Context, t *tree, from Position, limit int64) (Span, error) {
	if from.Size >= t.Size {
		return Span{}, fmt.Errorf("%w: record %d is wanted, but %s has sealed only %d", ErrDamaged, from.Size, l.dir, t.Size)
	}
	span, err := t.span(from, limit)
	if !errors.Is(err, ErrDamaged) {
		return span, err
	}
	if err := l.repairHashes(ctx, t); err != nil {
		return Span{}, err
	}
	return t.span(from, limit)
}

func (t *tree) span(from Position, limit int64) (Span, error) {
	var leaves bytes.Buffer
	// The root at the span's end is computed from the very bytes handed out.
	grown := newHashes(t.hashes.file, from.Size)
	before, err := grown.root()
	if err != nil {
		return Span{}, err
	}
	lines := newLines(t.leaves, from.Offset, t.Offset)
	for grown.size < t.Size && lines.scan() {
		if leaves.Len() > 0 && int64(leaves.Len()+len(lines.raw)) > limit {
			break
		}
		leaves.Write(lines.raw)
		if err := grown.add(lines.leaf()); err != nil {
			return Span{}, err
		}
	}
	root, err := grown.root()
	if err := errors.Join(lines.err, err); err != nil {
		return Span{}, err
	}
	if leaves.Len() == 0 {
		return Span{}, damagedAt(t.leaves.Name(), from.Size)
	}
	proof, err := tlog.ProveTree(t.Size, grown.size, t.hashes)
	if err != nil {
		return Span{}, err
	}
	if tlog.CheckTree(proof, t.Size, tlog.Hash(t.Root), grown.size, root) != nil {
		return Span{}, fmt.Errorf("%w: %s does not fit the signed root", ErrDamaged, t.hashes.file.Name())
	}
	span := Span{
		Leaves:     leaves.Bytes(),
		End:        Position{Size: grown.size, Offset: from.Offset + int64(leaves.Len())},
		Before:     Checkpoint{ID: t.ID, Size: from.Size, Root: storage.Hash(before)},
		Checkpoint: Checkpoint{ID: t.ID, Size: grown.size, Root: storage.Hash(root)},
	}
	span.Signed, err = t.keys.sign(span.Checkpoint)
	return span, err
}

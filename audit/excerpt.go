package audit

import (
	"bytes"
	"cmp"
	"context"
	"math/bits"
	"os"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/clawguard/clawguard/storage"
)

// Excerpt is a [Span] with its records in clear, so it must never be made public.
type Excerpt struct {
	Span
	// Peaks are the roots of the full subtrees before the first leaf, largest
	// first. With them, a reader who has no earlier leaf can compute both roots.
	Peaks []storage.Hash
	// Clear holds each leaf's record as JSON, or nil if the journal lacks it or differs from the leaf.
	Clear [][]byte
}

// Excerpt returns the sealed records from first up to end, as many as fit in limit bytes and at least one.
func (l *Log) Excerpt(ctx context.Context, first, end, limit int64) (Excerpt, error) {
	t, err := l.openTree(ctx)
	if err != nil {
		return Excerpt{}, err
	}
	defer t.close()
	if first < 0 || first >= min(end, t.Size) {
		return Excerpt{}, noSuchRecord(first, min(end, t.Size))
	}
	j, err := l.openJournal(journalFile, os.O_RDONLY)
	if err != nil {
		return Excerpt{}, err
	}
	defer j.file.Close()

	from := Position{Size: first, Offset: seek(t.leaves, t.Offset, first)}
	lines := newLines(t.leaves, from.Offset, t.Offset)
	for lines.scan() && sequenceOf(lines.raw) != first {
		from.Offset += int64(len(lines.raw))
	}
	var e Excerpt
	var leafBytes, allBytes int64
	next := func() int64 { return first + int64(len(e.Clear)) }
	// take adds the current leaf, and reports whether another may follow.
	take := func(record []byte) bool {
		allBytes += int64(len(lines.raw) + len(record))
		if len(e.Clear) > 0 && allBytes > limit {
			return false
		}
		e.Clear, leafBytes = append(e.Clear, record), leafBytes+int64(len(lines.raw))
		return next() < end && lines.scan()
	}
	more, redactor := true, newRedactor(t.keys)
	unread := j.each(seek(j.file, j.end, first), first, Filter{}, func(written entry) bool {
		for more && next() < written.Sequence {
			more = take(nil)
		}
		if sealed := redactor.redact(written); more && bytes.Equal(sealed.appendLeaf(nil), lines.leaf()) {
			more = take(written.appendLeaf(nil))
		}
		return more
	})
	for more {
		more = take(nil)
	}
	if err := cmp.Or(unread, lines.err); err != nil {
		return Excerpt{}, err
	}
	if e.Span, err = l.checkedSpan(ctx, t, from, leafBytes); err != nil {
		return Excerpt{}, err
	}
	e.Peaks, err = t.peaks(first)
	return e, err
}

// peaks returns the roots of the full subtrees that make up the tree of a size.
func (t *tree) peaks(size int64) (peaks []storage.Hash, _ error) {
	var indexes []int64
	for covered := int64(0); covered < size; {
		level := bits.Len64(uint64(size-covered)) - 1
		indexes = append(indexes, tlog.StoredHashIndex(level, covered>>level))
		covered += 1 << level
	}
	stored, err := t.hashes.ReadHashes(indexes)
	for _, hash := range stored {
		peaks = append(peaks, storage.Hash(hash))
	}
	return peaks, err
}

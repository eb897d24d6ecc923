package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"math/bits"
	"os"

	"github.com/clawguard/clawguard/internal/merkle"
	"golang.org/x/mod/sumdb/tlog"
)

// locate names the first wrong leaf of a tree that lacks the signed root. It
// returns fallback if neither the stored hashes nor the journal can tell.
func (v *verifier) locate(ctx context.Context, fallback *Damage) error {
	suspect := v.firstHashMismatch(ctx)
	if k, err := v.log.readKeys(v.sealed); suspect < 0 && err == nil {
		suspect = firstJournalMismatch(ctx, v.journal, k, newLines(v.leaves, 0, v.length))
	}
	lines := newLines(v.leaves, 0, v.length)
	for sequence := range v.sealed.Size {
		more := lines.scan()
		switch err := cmp.Or(lines.err, ctx.Err()); {
		case err != nil:
			return err
		case !more || len(lines.raw) < maxLine && !bytes.HasSuffix(lines.raw, []byte("\n")):
			return v.inTree(sequence, cutShort, "")
		case sequenceOf(lines.raw) != sequence:
			return v.inTree(sequence, misplaced(lines, sequence), "")
		case sequence == suspect:
			return v.inTree(sequence, altered, "")
		}
	}
	return fallback
}

// firstHashMismatch returns the first leaf whose hash is not the stored one, or -1 if
// the stored ones do not have the signed root either.
func (v *verifier) firstHashMismatch(ctx context.Context) int64 {
	file, err := os.Open(v.log.path(hashesFile))
	if err != nil {
		return -1
	}
	defer file.Close()
	stored, lines := bufio.NewReader(file), newLines(v.leaves, 0, v.length)
	var tree merkle.Hasher
	var hash tlog.Hash
	suspect := int64(-1)
	for tree.Size() < v.sealed.Size && ctx.Err() == nil {
		if _, err := io.ReadFull(stored, hash[:]); err != nil {
			return -1
		}
		if suspect < 0 && (!lines.scan() || tlog.RecordHash(lines.leaf()) != hash) {
			suspect = tree.Size()
		}
		tree.AddHash(hash)
		// The subtrees that the leaf completes follow it. A short file fails the next read.
		_, _ = stored.Discard(tlog.HashSize * bits.TrailingZeros64(uint64(tree.Size())))
	}
	if tree.Root() != v.sealed.Root {
		return -1
	}
	return suspect
}

// firstJournalMismatch returns the first of the leaves that the journal contradicts, or -1.
func firstJournalMismatch(ctx context.Context, j journal, k keys, lines *lines) int64 {
	redactor := newRedactor(k)
	read, suspect := int64(0), int64(-1)
	_ = j.each(0, 0, Filter{}, func(e entry) bool { // an unreadable journal names no suspect
		for ; read <= e.Sequence; read++ {
			if !lines.scan() {
				return false
			}
		}
		if record := redactor.redact(e); !bytes.Equal(record.appendLeaf(nil), lines.leaf()) {
			suspect = e.Sequence
		}
		return suspect < 0 && ctx.Err() == nil
	})
	return suspect
}

// misplaced says why the current line does not have the wanted sequence. It
// reads on to find out.
func misplaced(lines *lines, want int64) string {
	got := sequenceOf(lines.raw)
	lines.scan()
	following := sequenceOf(lines.raw)
	switch {
	case got < 0:
		return altered
	case got < want && following == want+1: // it stands where the wanted one did
		return altered
	case got < want:
		return duplicated
	}
	for more := true; more; more = lines.scan() {
		if sequenceOf(lines.raw) == want {
			return reordered
		}
	}
	if following == want+1 {
		return altered
	}
	return removed
}

func (l *Log) damagedHead(detail string) *Damage {
	return &Damage{File: l.path(headFile), Line: 1, What: altered, Detail: detail}
}

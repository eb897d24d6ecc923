package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/clawguard/clawguard/internal/merkle"
)

// minLeaf is below the length of the shortest leaf.
const minLeaf = 64

// afterLastLeaf returns the sequence after the last one in tree.jsonl, signed or
// not, or 0 if that cannot be read.
func (l *Log) afterLastLeaf() (next int64) {
	file, err := os.Open(l.path(treeFile))
	if err != nil {
		return 0
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	for lines := newLines(file, max(0, size-2*maxLine), size); lines.scan(); {
		if sequence := sequenceOf(lines.raw); sequence < size/minLeaf && wholeLine(lines.raw) {
			next = max(next, sequence+1)
		}
	}
	return next
}

// endsAtHead reports whether tree.jsonl ends just where the head says.
func (t *tree) endsAtHead() bool {
	var end [2]byte
	n, _ := t.leaves.ReadAt(end[:], max(0, t.Offset-1))
	return t.Offset == 0 && n == 0 || t.Offset > 0 && string(end[:n]) == "\n"
}

// normalize undoes what an editor does to line breaks and to the start of tree.jsonl,
// so that offsets hold again. It changes nothing unless the leaves have the
// signed root.
func (t *tree) normalize(ctx context.Context) error {
	path := t.leaves.Name()
	scratch, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	defer scratch.Close()
	out, lines := bufio.NewWriterSize(scratch, maxLine), newLines(t.leaves, 0, math.MaxInt64)
	var signed merkle.Hasher
	var offset int64
	for ctx.Err() == nil && lines.scan() {
		if !wholeLine(lines.raw) {
			continue
		}
		leaf := lines.leaf()
		if signed.Size() < t.Size {
			signed.Add(leaf)
			offset += int64(len(leaf)) + 1
		}
		_, _ = out.Write(leaf) // Flush reports a failure
		_ = out.WriteByte('\n')
	}
	switch err := cmp.Or(lines.err, ctx.Err()); {
	case err != nil:
		return err
	case signed.Size() < t.Size:
		return damaged(path, "was cut short")
	case t.Size > 0 && signed.Root() != t.Root:
		return t.wrongRoot()
	}
	if err := errors.Join(out.Flush(), scratch.Sync(), scratch.Close()); err != nil {
		return err
	}
	t.leaves.Close()
	if err := os.Rename(scratch.Name(), path); err != nil {
		return err
	}
	t.Offset = offset
	t.leaves, err = os.OpenFile(path, os.O_RDWR, 0)
	return err
}

// adoptUnsigned moves the head, in memory, over the leaves that follow it. They are from
// a seal that crashed, or the head is an old one and they may be anchored. So
// each must be what the journal gives or, if that lacks it, have its stored hash.
func (t *tree) adoptUnsigned(ctx context.Context, j journal, from int64) error {
	var unread error
	next, stop := iter.Pull(func(yield func(entry) bool) { unread = j.each(from, t.Size, Filter{}, yield) })
	defer stop()
	e, more := next()
	redactor, lines := newRedactor(t.keys), newLines(t.leaves, t.Offset, math.MaxInt64)
	stored := newHashes(t.hashes.file, 1<<50) // reads all from the file
	for contiguous := true; ctx.Err() == nil && lines.scan(); {
		sequence := sequenceOf(lines.raw)
		contiguous = contiguous && sequence == t.Size
		if sequence < 0 {
			continue
		}
		for more && e.Sequence < sequence {
			e, more = next()
		}
		record, written := lostRecord(sequence), more && e.Sequence == sequence
		if written {
			record = redactor.redact(e)
		}
		sound := bytes.Equal(record.appendLeaf(nil), lines.leaf())
		if !sound && !written && contiguous {
			hash, err := stored.ReadHashes([]int64{tlog.StoredHashIndex(0, sequence)})
			sound = err == nil && hash[0] == tlog.RecordHash(lines.leaf())
		}
		if !sound {
			return cmp.Or(unread, damaged(t.leaves.Name(), fmt.Sprintf("holds a record %d that neither %s nor %s vouches for", sequence, headFile, journalFile)))
		}
		if contiguous {
			if err := t.hashes.store(lines.leaf()); err != nil {
				return err
			}
			t.Size, t.Offset = t.Size+1, t.Offset+int64(len(lines.raw))
		}
	}
	return cmp.Or(unread, lines.err, ctx.Err())
}

// checkJournal checks that no line of the journal differs from its sealed leaf.
func (t *tree) checkJournal(ctx context.Context, j journal) error {
	sequence := firstJournalMismatch(ctx, j, t.keys, newLines(t.leaves, 0, t.Offset))
	if sequence < 0 {
		return ctx.Err()
	}
	return cmp.Or(t.rehash(ctx), fmt.Errorf("%w: record %d in %s is not the one that was sealed; restore that file from a backup, or move it aside",
		ErrDamaged, sequence, j.file.Name()))
}

// repairHashes is [tree.rehash], whose error names the first damaged record.
func (l *Log) repairHashes(ctx context.Context, t *tree) error {
	err := t.rehash(ctx)
	if err == nil {
		return nil
	}
	_, named := l.Verify(ctx)
	return cmp.Or(named, err)
}

// Recheck compares every leaf with the signed root and with the journal,
// where [Log.Seal] looks only at what is new. It repairs the stored hashes.
func (l *Log) Recheck(ctx context.Context) error {
	t, err := l.openTree(ctx)
	if err != nil {
		return err
	}
	defer t.close()
	if t.Size == 0 {
		return nil
	}
	if err := l.repairHashes(ctx, t); err != nil {
		return err
	}
	j, err := l.openJournal(journalFile, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer j.file.Close()
	return t.checkJournal(ctx, j)
}

package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/merkle"
	"github.com/clawguard/clawguard/storage"
)

// Verified describes a log that passed [Log.Verify].
type Verified struct {
	// ID is zero if the log has no keys yet.
	ID storage.Hash `json:"id"`
	// Records is how many records there are, and Sealed how many are in the tree.
	Records int64 `json:"records"`
	Sealed  int64 `json:"sealed"`
	// Lost is how many of the sealed ones only hold the place of what was [Lost].
	Lost int64 `json:"lost,omitempty"`
}

// Verify checks the leaves against the signed head and each trusted checkpoint,
// and the clear records against the leaves and their own checks. It returns a
// [*Damage] for the first place that fails. It streams the log, takes no lock and
// changes nothing, so others may write meanwhile.
//
// Whoever holds the folder holds its key, and can sign a rewritten log. Only
// checkpoints kept elsewhere expose that; read them before the call.
func (l *Log) Verify(ctx context.Context, trusted ...Checkpoint) (Verified, error) {
	// Each file is looked at before those that are written ahead of it.
	v := verifier{log: l}
	var err error
	if v.leaves, err = os.Open(l.path(treeFile)); err == nil {
		defer v.leaves.Close()
		v.length, err = v.leaves.Seek(0, io.SeekEnd)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return Verified{}, durable.Explain(err)
	}
	if v.view, err = l.openView(); errors.Is(err, durable.ErrDamaged) {
		return Verified{}, l.damagedHead("it cannot be read")
	} else if err != nil {
		return Verified{}, err
	}
	defer v.close()
	if v.leaves == nil { // the first seal may have ended meanwhile
		v.leaves, _ = os.Open(l.path(treeFile))
		defer v.leaves.Close()
	}
	if v.leaves != nil {
		v.length = max(v.length, v.sealed.Offset)
	}

	if err := v.checkTree(ctx, trusted); err != nil {
		return Verified{}, err
	}
	k, err := l.readKeys(v.sealed)
	if err == nil {
		v.sealed.ID = k.id()
	} else if !errors.Is(err, os.ErrNotExist) || v.length > 0 && v.journal.end > 0 { // the tree alone needs no keys
		return Verified{}, err
	}
	if err := v.checkJournal(ctx, k); err != nil {
		return Verified{}, err
	}
	if err := v.checkRepeats(ctx); err != nil {
		return Verified{}, err
	}
	return Verified{ID: v.sealed.ID, Records: v.size(), Sealed: v.sealed.Size, Lost: v.lost}, nil
}

type verifier struct {
	view
	log    *Log
	leaves *os.File // nil if there is none
	length int64
	lost   int64
}

func (v *verifier) checkTree(ctx context.Context, trusted []Checkpoint) error {
	signed := Checkpoint{ID: v.sealed.ID, Size: v.sealed.Size, Root: v.sealed.Root}
	if v.sealed != (head{}) {
		if opened, err := OpenCheckpoint(signed.ID, v.sealed.Checkpoint); err != nil || opened != signed {
			return v.log.damagedHead("it is not what the log signed")
		}
	}
	trusted = slices.DeleteFunc(slices.Clone(trusted), func(c Checkpoint) bool { return c.Size <= 0 })
	slices.SortFunc(trusted, func(a, b Checkpoint) int { return cmp.Compare(a.Size, b.Size) })

	var tree merkle.Hasher
	var offset, vouched int64
	var rewritten *Damage
	var hidden error
	latest, _ := v.log.readTimes(signed.Size) // a listing ignores them likewise
	lines := newLines(v.leaves, 0, v.length)
	for tree.Size() < signed.Size && lines.scan() {
		if err := ctx.Err(); err != nil {
			return err
		}
		leaf := lines.leaf()
		if block := tree.Size() / v.log.blockSize; hidden == nil && block < int64(len(latest)) && latestIn(leaf) > latest[block] {
			hidden = damaged(v.log.path(timesFile), fmt.Sprintf("hides record %d from a listing by time", tree.Size()))
		}
		tree.Add(leaf)
		offset += int64(len(leaf)) + 1
		if bytes.Contains(leaf, []byte(`"outcome":"`+Lost+`"`)) { // no text can pass for it, since its quotes are escaped
			v.lost++
		}
		for ; rewritten == nil && len(trusted) > 0 && trusted[0].Size == tree.Size(); trusted = trusted[1:] {
			if c := trusted[0]; c.ID != signed.ID {
				rewritten = v.inTree(0, altered, fmt.Sprintf("this is the log %s, but a trusted checkpoint is of %s", signed.ID, c.ID))
			} else if c.Root != tree.Root() {
				rewritten = v.inTree(min(vouched, c.Size-1), altered, fmt.Sprintf("it or another up to record %d: they differ from a trusted checkpoint", c.Size-1))
			}
			vouched = tree.Size()
		}
	}
	switch {
	case lines.err != nil:
		return lines.err
	case signed.Size > 0 && tree.Root() != signed.Root:
		return v.locate(ctx, cmp.Or(rewritten, v.inTree(vouched, altered, "it or a later one: they do not have the signed root")))
	case offset != v.sealed.Offset:
		return v.log.damagedHead("its offset is not the length of the leaves")
	case rewritten != nil:
		return rewritten
	case len(trusted) > 0:
		return v.inTree(signed.Size, cutShort, fmt.Sprintf("a trusted checkpoint covers %d records", trusted[len(trusted)-1].Size))
	case hidden != nil:
		return hidden
	}
	// An unfinished seal leaves more leaves. They must be those of the journal.
	for next := signed.Size; lines.scan() && wholeLine(lines.raw); next++ {
		if sequenceOf(lines.raw) != next {
			return v.inTree(next, misplaced(lines, next), "")
		}
		if next >= v.numbered() {
			return v.inTree(next, altered, "no such record was written")
		}
	}
	return lines.err
}

func (v *verifier) inTree(sequence int64, what, detail string) *Damage {
	return &Damage{File: v.log.path(treeFile), Line: sequence + 1, Sequence: sequence, What: what, Detail: detail}
}

// walk checks that a journal's lines are sound and in order, and visits each. It
// returns the place after the last.
func walk(ctx context.Context, j journal, visit func(entry) error) (Damage, error) {
	at := Damage{File: j.file.Name(), Line: 1, What: altered}
	lines := newLines(j.file, 0, j.end)
	for begun := false; lines.scan(); at.Line++ {
		if len(lines.text()) == 0 {
			continue
		}
		e, err := parseEntry(lines.text())
		if !begun && bytes.Contains(lines.raw, []byte(firstKey)) {
			at.Sequence = max(0, sequenceOf(lines.raw))
		}
		begun = true
		switch {
		case errors.Is(err, errBadCheck):
			at.Detail = err.Error()
			return at, &at
		case err != nil:
			return at, fmt.Errorf("line %d of %s: %w", at.Line, at.File, err)
		case e.Sequence != at.Sequence:
			at.What = misplaced(lines, at.Sequence)
			return at, &at
		}
		if err := visit(e); errors.Is(err, errLeafMismatch) {
			at.Detail = err.Error()
			return at, &at
		} else if err := cmp.Or(err, ctx.Err()); err != nil {
			return at, err
		}
		at.Sequence++
	}
	return at, lines.err
}

var errLeafMismatch = errors.New("it is not the record in the tree")

func (v *verifier) checkJournal(ctx context.Context, k keys) error {
	j := v.journal
	// A journal may be deleted whole, but only once all of it is sealed.
	unsealed := &Damage{File: v.log.path(journalFile), Line: 1, Sequence: v.sealed.Size, What: cutShort}
	if j.end == 0 && v.numbered() > v.sealed.Size {
		return unsealed
	} else if j.end == 0 {
		return nil
	}
	redactor := newRedactor(k)
	leaves := newLines(v.leaves, 0, v.length)
	var read int64
	var want []byte
	end, err := walk(ctx, j, func(e entry) error {
		if e.First && e.Sequence > v.sealed.Size {
			unsealed.What = removed
			return unsealed
		}
		for ; read <= e.Sequence; read++ {
			if !leaves.scan() || !wholeLine(leaves.raw) {
				return leaves.err
			}
		}
		record := redactor.redact(e)
		switch want = record.appendLeaf(want[:0]); {
		case bytes.Equal(want, leaves.leaf()):
			return nil
		case e.Sequence >= v.sealed.Size:
			return v.inTree(e.Sequence, altered, "it is not the record in the journal")
		}
		return errLeafMismatch
	})
	if err == nil && j.next < v.numbered() {
		end.What = cutShort
		return &end
	}
	return err
}

func (v *verifier) checkRepeats(ctx context.Context) error {
	r := v.repeats
	var held int64
	end := Damage{File: v.log.path(repeatsFile), Line: 1}
	if r.file != nil {
		var err error
		if end, err = walk(ctx, r.journal, func(e entry) error {
			held += e.Violations()
			return nil
		}); err != nil {
			return err
		}
	}
	// Had they been moved since the meter was read, the journal would be longer.
	if v.journal.next == v.meter.get(meterNext) && held < v.meter.get(meterPending) {
		end.What = cutShort
		return &end
	}
	return nil
}

package audit

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
	"golang.org/x/mod/sumdb/tlog"
)

// Position is a place between two leaves of the tree. The zero value is its start.
type Position struct {
	// Size is the number of leaves before it.
	Size int64 `json:"size"`
	// Offset is their length in tree.jsonl, which holds one leaf a line.
	Offset int64 `json:"offset"`
}

// head is the content of tree.json. Writing it commits a seal: the next one
// takes up any leaves beyond it (see [tree.adoptUnsigned]).
type head struct {
	Position
	ID   storage.Hash `json:"id"`
	Root storage.Hash `json:"root"`
	// Checkpoint is the signed form of ID, Size and Root.
	Checkpoint string `json:"checkpoint"`
	// Fingerprint is that of the digest key.
	Fingerprint storage.Hash `json:"fingerprint"`
	// Journal is the journal's length at the seal. It only saves reading.
	Journal int64 `json:"journal"`
}

func (l *Log) readHead() (head, error) {
	var h head
	if err := durable.ReadJSON(l.path(headFile), format, &h); err != nil && !errors.Is(err, os.ErrNotExist) {
		return head{}, durable.IfDamaged(err, remedy(headFile))
	}
	return h, nil
}

// Seal adds every violation appended so far to the tree, redacted, signs the
// new root, and returns the tree's end. That ends the counting of any pending
// record. On an empty log it creates nothing.
func (l *Log) Seal(ctx context.Context) (Position, error) { return l.seal(ctx, true) }

// SealPaced is [Log.Seal] for a caller that may seal after every violation. It
// leaves pending records to go on counting if that would defeat the folding.
func (l *Log) SealPaced(ctx context.Context) (Position, error) { return l.seal(ctx, false) }

func (l *Log) seal(ctx context.Context, all bool) (Position, error) {
	if size, err := l.Size(); err != nil || size == 0 && l.afterLastLeaf() == 0 {
		return Position{}, err
	}
	t, err := l.openTree(ctx)
	if err != nil {
		return Position{}, err
	}
	defer t.close()
	j, err := l.syncedJournal(all)
	if err != nil {
		return Position{}, durable.Explain(err)
	}
	defer j.file.Close()
	if j.next > t.Size || j.end != t.Journal || !t.endsAtHead() {
		if err := t.grow(ctx, j); err != nil {
			return Position{}, fmt.Errorf("sealing the audit log: %w", durable.Explain(err))
		}
		if err := durable.WriteJSON(l.path(headFile), format, t.head); err != nil {
			return t.Position, err
		}
	}
	l.noteTimes(ctx, t)
	return t.Position, nil
}

// syncedJournal moves the repeats, opens the journal between two commits, so
// that no line up to its end can be taken back, and syncs the lines of a writer
// that was killed. Its next counts any lines that are missing from its end.
func (l *Log) syncedJournal(all bool) (j journal, err error) {
	err = l.write(all, func(w *writer) error {
		if err := w.flushEarly(); err != nil {
			return err
		}
		next := w.next()
		j, w.journal = w.journal, journal{}
		j.next = next
		return nil
	})
	if j.file == nil {
		return j, err
	}
	if err := j.file.Sync(); err != nil {
		j.file.Close()
		return journal{}, err
	}
	return j, nil
}

// tree is the open tree, under its lock.
type tree struct {
	head
	keys   keys
	leaves *os.File
	hashes *hashes
	unlock func()
}

func (l *Log) openTree(ctx context.Context) (*tree, error) {
	unlock, err := durable.Lock(ctx, l.path(treeLock))
	if err != nil {
		return nil, err
	}
	t := &tree{unlock: unlock}
	if err = t.open(l, os.O_RDWR|os.O_CREATE, l.ensureKeys); err == nil {
		err = t.check(ctx)
	}
	if err != nil {
		t.close()
		return nil, durable.Explain(err)
	}
	return t, nil
}

func (t *tree) open(l *Log, flag int, readKeys func(head) (keys, error)) (err error) {
	if t.head, err = l.readHead(); err != nil {
		return err
	}
	if t.keys, err = readKeys(t.head); err != nil {
		return err
	}
	if t.leaves, err = os.OpenFile(l.path(treeFile), flag, 0o600); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path(hashesFile), flag, 0o600)
	if err == nil {
		t.hashes = newHashes(file, t.Size)
	}
	return err
}

func (t *tree) close() {
	t.leaves.Close()
	if t.hashes != nil {
		t.hashes.file.Close()
	}
	t.unlock()
}

// check makes sure that growing the tree extends the root that was signed.
func (t *tree) check(ctx context.Context) error {
	if !t.endsAtHead() {
		if err := t.normalize(ctx); err != nil {
			return err
		}
	}
	if t.Size == 0 {
		return nil
	}
	if root, err := t.hashes.root(); err != nil || root == tlog.Hash(t.Root) {
		return err
	}
	return t.rehash(ctx)
}

// rehash makes the stored hashes again from the leaves. It keeps the old ones
// unless the leaves give the signed root, since then they show which leaf changed.
func (t *tree) rehash(ctx context.Context) error {
	scratch, err := os.OpenFile(t.hashes.file.Name()+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	defer scratch.Close()
	fresh := newHashes(scratch, 0)
	lines := newLines(t.leaves, 0, t.Offset)
	for lines.scan() {
		if err := errors.Join(ctx.Err(), fresh.store(lines.leaf())); err != nil {
			return err
		}
	}
	root, err := fresh.root()
	if err := errors.Join(lines.err, err, fresh.flush()); err != nil {
		return err
	}
	if root != tlog.Hash(t.Root) {
		return t.wrongRoot()
	}
	_, err = io.Copy(io.NewOffsetWriter(t.hashes.file, 0), scratch)
	return err
}

func (t *tree) wrongRoot() error {
	return damaged(t.leaves.Name(), "does not have the root that was signed")
}

// grow adds the journal's new entries, and moves the head in memory.
func (t *tree) grow(ctx context.Context, j journal) error {
	from := t.resumeAt(j)
	if from == 0 {
		if err := t.checkJournal(ctx, j); err != nil {
			return err
		}
	}
	if err := t.adoptUnsigned(ctx, j, from); err != nil {
		return err
	}
	if err := t.leaves.Truncate(t.Offset); err != nil {
		return err
	}
	out := bufio.NewWriterSize(io.NewOffsetWriter(t.leaves, t.Offset), maxLine)
	var failed error
	var line []byte
	add := func(record Record) {
		line = append(record.appendLeaf(line[:0]), '\n')
		n, err := out.Write(line)
		failed = errors.Join(failed, err, t.hashes.store(line[:len(line)-1]), ctx.Err())
		t.Size++
		t.Offset += int64(n)
	}
	fillTo := func(end int64) {
		for failed == nil && t.Size < end {
			add(lostRecord(t.Size))
		}
	}

	if err := newRedactor(t.keys).each(j, from, t.Size, func(record Record) bool {
		fillTo(record.Sequence)
		add(record)
		return failed == nil
	}); err != nil {
		return err
	}
	fillTo(j.next)
	root, err := t.hashes.root()
	if err := errors.Join(failed, err); err != nil {
		return err
	}
	if err := cmp.Or(out.Flush(), t.hashes.flush(), t.leaves.Sync(), t.hashes.file.Sync()); err != nil {
		return err
	}
	t.ID, t.Fingerprint, t.Root, t.Journal = t.keys.id(), t.keys.fingerprint(), storage.Hash(root), j.end
	t.Checkpoint, err = t.keys.sign(Checkpoint{ID: t.ID, Size: t.Size, Root: t.Root})
	return err
}

// resumeAt returns where the last seal stopped, or 0 if the journal has been
// edited or replaced since.
func (t *tree) resumeAt(j journal) int64 {
	before, err := readTail(j.file, min(t.Journal, j.end))
	if err != nil || before.next != t.Size {
		return 0
	}
	return before.end
}

package fleet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"github.com/clawguard/clawguard/internal/durable"
)

// listBucket holds the entries by their index. Each table is a bucket of its own name.
var listBucket = []byte(".list")

// FileLedger is a [Ledger] in a bbolt file.
type FileLedger struct {
	path     string
	readOnly bool

	mu     sync.Mutex
	db     *bbolt.DB // nil until it is used
	closed bool
}

// NewFileLedger does no I/O. The file's folder must exist.
func NewFileLedger(path string) *FileLedger { return &FileLedger{path: path} }

// ReadFileLedger is [NewFileLedger] for a file that must exist, and is only read.
func ReadFileLedger(path string) *FileLedger { return &FileLedger{path: path, readOnly: true} }

// CopyTo makes a new file of the ledger, unless that has none yet. Another process may be using it, whose commits wait meanwhile.
func (l *FileLedger) CopyTo(path string) error {
	unlock, err := l.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return durable.CopyFile(path, l.path, math.MaxInt64)
}

// lock is held while the file changes.
func (l *FileLedger) lock() (unlock func(), _ error) { return durable.LockPromptly(l.path + ".lock") }

// Close is final.
func (l *FileLedger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}

func (l *FileLedger) open() (_ *bbolt.DB, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, fs.ErrClosed
	}
	if l.db != nil {
		return l.db, nil
	}
	if _, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) && !l.readOnly {
		if err := l.create(); err != nil {
			return nil, err
		}
	}
	l.db, err = bbolt.Open(l.path, 0o600, &bbolt.Options{Timeout: time.Second, NoStatistics: true, ReadOnly: l.readOnly})
	if errors.Is(err, bbolterrors.ErrInvalid) || errors.Is(err, bbolterrors.ErrChecksum) {
		err = l.damaged(err)
	}
	return l.db, err
}

// create gives the file its name only once it is whole, so that a crash leaves none that cannot be opened.
func (l *FileLedger) create() error {
	draft := l.path + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	db, err := bbolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	return errors.Join(db.Close(), os.Rename(draft, l.path), durable.SyncDir(filepath.Dir(l.path)))
}

func (l *FileLedger) damaged(how any) error {
	return durable.IfDamaged(durable.Damaged(l.path, how), "stop the hub, delete the file, and run `clawguard hub restore` with a sound backup")
}

// use runs a job in a transaction. bbolt panics at a damaged page, and faults in a file that was cut short.
func (l *FileLedger) use(transact func(*bbolt.DB, func(*bbolt.Tx) error) error, job func(*bbolt.Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = l.damaged(cause)
		}
	}()
	db, err := l.open()
	if err != nil {
		return durable.Explain(err)
	}
	return durable.Explain(transact(db, job))
}

// view calls read with a bucket, unless there is none of that name yet.
func (l *FileLedger) view(name []byte, read func(*bbolt.Bucket) error) error {
	return l.use((*bbolt.DB).View, func(tx *bbolt.Tx) error {
		if bucket := tx.Bucket(name); bucket != nil {
			return read(bucket)
		}
		return nil
	})
}

// Get implements [Ledger].
func (l *FileLedger) Get(_ context.Context, table string, keys ...string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	return values, l.view([]byte(table), func(bucket *bbolt.Bucket) error {
		for i, key := range keys {
			values[i] = bytes.Clone(bucket.Get([]byte(key)))
		}
		return nil
	})
}

// Each implements [Ledger].
func (l *FileLedger) Each(_ context.Context, table string, visit func(string, []byte) error) error {
	return l.view([]byte(table), func(bucket *bbolt.Bucket) error {
		return bucket.ForEach(func(key, value []byte) error { return visit(string(key), bytes.Clone(value)) })
	})
}

func entryKey(index uint64) []byte { return binary.BigEndian.AppendUint64(nil, index) }

// Entries implements [Ledger].
func (l *FileLedger) Entries(_ context.Context, from, most int64) (entries [][]byte, length int64, err error) {
	err = l.view(listBucket, func(list *bbolt.Bucket) error {
		length = int64(list.Sequence())
		cursor := list.Cursor()
		for key, entry := cursor.Seek(entryKey(uint64(from))); key != nil && int64(len(entries)) < most; key, entry = cursor.Next() {
			entries = append(entries, bytes.Clone(entry))
		}
		return nil
	})
	return entries, length, err
}

// Commit implements [Ledger].
func (l *FileLedger) Commit(_ context.Context, writes []Write, entries ...[]byte) error {
	unlock, err := l.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return l.use((*bbolt.DB).Update, func(tx *bbolt.Tx) error {
		for _, w := range writes {
			if err := w.apply(tx); err != nil {
				return err
			}
		}
		list, err := tx.CreateBucketIfNotExists(listBucket)
		for ; err == nil && len(entries) > 0; entries = entries[1:] {
			err = errors.Join(list.Put(entryKey(list.Sequence()), entries[0]), list.SetSequence(list.Sequence()+1))
		}
		return err
	})
}

func (w Write) apply(tx *bbolt.Tx) error {
	table, err := tx.CreateBucketIfNotExists([]byte(w.Table))
	switch {
	case err != nil:
		return err
	case !w.Always && !bytes.Equal(table.Get([]byte(w.Key)), w.Old):
		return ErrChanged
	case w.New == nil:
		return table.Delete([]byte(w.Key))
	}
	return table.Put([]byte(w.Key), w.New)
}

package audit

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

// The files of a log. Each format is defined beside the code that writes it.
const (
	journalFile     = "violations.jsonl"
	journalLock     = "violations.lock"
	repeatsFile     = "repeats.jsonl"
	meterName       = "flood.bin"
	allowedFile     = "allowed.jsonl"
	allowedOldFile  = "allowed.1.jsonl"
	allowedLock     = "allowed.lock"
	treeFile        = "tree.jsonl"
	hashesFile      = "tree.hashes"
	headFile        = "tree.json"
	timesFile       = "times.json"
	treeLock        = "tree.lock"
	keysFile        = "keys.json"
	format          = 1
	maxAllowedBytes = 16 << 20
)

var (
	// ErrDamaged means that the log's files no longer hold what was written.
	ErrDamaged = errors.New("the audit log is damaged")
	// errUnrecorded is every failure of [Log.Append].
	errUnrecorded = errors.New("a violation could not be recorded")
)

// Log is the audit log in one folder.
type Log struct {
	dir        string
	allowed    allowedCalls
	now        func() time.Time
	dailyBytes int64
	blockSize  int64

	writing sync.Mutex // held while a group is committed
	joining sync.Mutex // guards next
	next    *group
}

// group is the violations that share one write and one fsync.
type group struct {
	drafts []draft
	done   chan struct{}
	err    error
}

// Open returns the log in dir. It touches no file: the first write makes the
// folder.
func Open(dir string) *Log {
	return &Log{dir: dir, now: time.Now, dailyBytes: maxDailyBytes, blockSize: blockSize, allowed: allowedCalls{dir: dir, limit: maxAllowedBytes}}
}

// Dir returns the log's folder.
func (l *Log) Dir() string { return l.dir }

func (l *Log) path(name string) string { return filepath.Join(l.dir, name) }

// Append records a violation, and returns once it would survive a power cut.
// After an error the log is whole, and a later call may succeed.
//
// In a flood, past 100 alike in a minute or 600 MB in a day, the violation is just
// as durable, but shares a counted record with others.
func (l *Log) Append(event Event) error {
	violation := event.entry().draft()

	l.joining.Lock()
	leads := l.next == nil
	if leads {
		l.next = &group{done: make(chan struct{})}
	}
	g := l.next
	g.drafts = append(g.drafts, violation)
	l.joining.Unlock()

	if !leads {
		<-g.done
		return g.err
	}

	l.writing.Lock()
	defer l.writing.Unlock()
	defer close(g.done)
	// The callers that the last group released are given time to join this one, for as long as they come.
	for joined, open := 1, true; open; {
		runtime.Gosched()
		l.joining.Lock()
		open, joined = len(g.drafts) > joined, len(g.drafts)
		if !open {
			l.next = nil
		}
		l.joining.Unlock()
	}
	if err := l.commit(g.drafts); err != nil {
		g.err = fmt.Errorf("%w: %w", errUnrecorded, durable.Explain(err))
	}
	return g.err
}

// Observe notes an allowed call in a private file of bounded size. It does not
// wait for the disk, and leaves any failure for [Log.Close] to report.
func (l *Log) Observe(event Event) {
	call := event.entry().Record
	call.Outcome = Allowed
	l.allowed.write(call)
}

// Close ends the noting of allowed calls, and returns the first failure to note
// one. Append holds no file open, so a violation that races with Close is kept.
func (l *Log) Close() error { return l.allowed.close() }

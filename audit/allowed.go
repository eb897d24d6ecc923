package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/clawguard/clawguard/internal/durable"
)

// allowedCalls writes allowed.jsonl: one [Record] a line, in clear, with the
// outcome "allowed" and the sequence 0. At the limit the file replaces
// allowed.1.jsonl.
type allowedCalls struct {
	dir   string
	limit int64

	mu     sync.Mutex
	file   *os.File
	closed bool
	err    error // the first failure
}

func (a *allowedCalls) write(call Record) {
	line, _ := json.Marshal(call) // text and integers always encode
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	if err := a.append(append(line, '\n')); err != nil {
		a.release()
		if a.err == nil {
			a.err = fmt.Errorf("noting an allowed call: %w", durable.Explain(err))
		}
	}
}

func (a *allowedCalls) append(line []byte) error {
	if a.file != nil {
		size, err := a.file.Seek(0, io.SeekEnd)
		if err == nil && size >= a.limit {
			a.release() // another process may have rotated it already
		}
	}
	if a.file == nil {
		if err := a.open(); err != nil {
			return err
		}
	}
	_, err := a.file.Write(line)
	return err
}

// open rotates a full file, and ends any torn line so that it spoils no other.
func (a *allowedCalls) open() error {
	unlock, err := durable.LockPromptly(filepath.Join(a.dir, allowedLock))
	if err != nil {
		return err
	}
	defer unlock()
	path := filepath.Join(a.dir, allowedFile)
	if info, err := os.Stat(path); err == nil && info.Size() >= a.limit {
		if err := os.Rename(path, filepath.Join(a.dir, allowedOldFile)); err != nil {
			return err
		}
	}
	if a.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	size, err := a.file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return err
	}
	var last [1]byte
	if _, err = a.file.ReadAt(last[:], size-1); err == nil && last[0] != '\n' {
		_, err = a.file.WriteString("\n")
	}
	return err
}

func (a *allowedCalls) release() {
	_ = a.file.Close() // nothing is buffered, and the file may be nil
	a.file = nil
}

func (a *allowedCalls) close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	a.release()
	return a.err
}

// Observed yields the allowed calls that are still kept, oldest first. It
// passes over torn lines.
func (l *Log) Observed(filter Filter) iter.Seq2[Record, error] {
	return listing(filter, func(visit func(Record) bool) error {
		for _, name := range []string{allowedOldFile, allowedFile} {
			if more, err := eachAllowed(l.path(name), visit); !more {
				return err
			}
		}
		return nil
	})
}

func eachAllowed(path string, visit func(Record) bool) (more bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	lines := newLines(file, 0, math.MaxInt64)
	for lines.scan() {
		call, err := ParseLeaf(lines.text())
		if errors.Is(err, durable.ErrNewerFormat) {
			return false, fmt.Errorf("%s: %w", path, err)
		}
		call.Redacted = false
		if err == nil && !visit(call) {
			return false, nil
		}
	}
	return lines.err == nil, lines.err
}

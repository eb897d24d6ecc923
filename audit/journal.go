package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// tail describes the end of the journal.
type tail struct {
	end          int64 // the length, less any torn line
	next         int64 // the sequence after the last line's
	unterminated bool  // the last line is whole but for its line break
	fold, part   int64 // those of the last sound line
}

// readTail looks back from size to the last sound line. A damaged line after it
// may once have been acknowledged, so it keeps its sequence. A final fragment
// with no line break never was.
func readTail(journal io.ReaderAt, size int64) (tail, error) {
	for window := int64(2048); ; window *= 8 {
		start := max(0, size-window)
		data := make([]byte, size-start)
		n, err := journal.ReadAt(data, start)
		if err != nil && !errors.Is(err, io.EOF) { // a writer may have dropped a torn line
			return tail{}, err
		}
		if t, found, err := findTail(data[:n], start); found || err != nil {
			return t, err
		}
	}
}

// findTail is readTail within data, which starts at the given offset.
func findTail(data []byte, offset int64) (t tail, found bool, err error) {
	t.end = offset + int64(len(data))
	for final := true; ; final = false {
		lineBreak := bytes.LastIndexByte(data, '\n')
		if lineBreak < 0 && offset > 0 {
			return tail{}, false, nil
		}
		line := trim(data[lineBreak+1:])
		switch e, err := parseEntry(line); {
		case err == nil:
			return tail{end: t.end, next: t.next + e.Sequence + 1, unterminated: final, fold: e.Fold, part: e.Part}, true, nil
		case !errors.Is(err, errBadCheck):
			return tail{}, false, err
		case final:
			t.end = offset + int64(lineBreak) + 1
		case len(line) > 0:
			t.next++
		}
		if lineBreak < 0 {
			return t, true, nil
		}
		data = data[:lineBreak]
	}
}

// journal is the open journal, as it stood at one moment. Its file is nil if
// there is none.
type journal struct {
	file *os.File
	size int64
	tail
}

func (l *Log) openJournal(name string, flag int) (journal, error) {
	file, err := os.OpenFile(l.path(name), flag, 0o600)
	if errors.Is(err, os.ErrNotExist) && flag&os.O_CREATE == 0 {
		return journal{}, nil
	}
	if err != nil {
		return journal{}, err
	}
	j := journal{file: file}
	if j.size, err = file.Seek(0, io.SeekEnd); err == nil {
		j.tail, err = readTail(file, j.size)
	}
	if err != nil {
		file.Close()
		return journal{}, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return j, nil
}

// append numbers the drafts from next and makes them durable, all or none. The
// caller holds the lock.
func (j *journal) append(drafts []draft, next int64) error {
	if j.end < j.size {
		if err := j.file.Truncate(j.end); err != nil {
			return err
		}
	}
	lines := make([]byte, 0, 512*len(drafts))
	if j.unterminated {
		lines = append(lines, '\n')
	}
	for i, d := range drafts {
		lines = d.appendLine(lines, next+int64(i))
	}
	_, err := j.file.WriteAt(lines, j.end)
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.file.Truncate(j.end))
	}
	j.end += int64(len(lines))
	j.size, j.next, j.unterminated = j.end, next+int64(len(drafts)), false
	return nil
}

// each calls visit with the sound lines from the given offset on, in rising
// order of sequence from next, until it returns false. Of a line that the filter
// cannot pick, it may read only the sequence and the time.
func (j journal) each(offset, next int64, filter Filter, visit func(entry) bool) error {
	skim := filter.skimmer()
	lines := newLines(j.file, offset, j.end)
	for lines.scan() {
		if sequence := sequenceOf(lines.raw); sequence >= 0 && sequence < next {
			continue
		}
		e, err := skim(lines.text())
		if errors.Is(err, errBadCheck) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", j.file.Name(), err)
		}
		if !visit(e) {
			return nil
		}
		next = e.Sequence + 1
	}
	return lines.err
}

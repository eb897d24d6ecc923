package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

// change is one line of the file sessions-N, as JSON. The last one for a key counts,
// and one with no value removes it. A change is on the disk before the head counts
// it, so whatever lies past [head.Length] was never acknowledged, and is written over.
type change struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
	// Expires is a minute of [head.Clock].
	Expires uint32 `json:"expires"`
}

// journalSlack is by how much a journal may outgrow three times its table before it is rewritten.
const journalSlack = 1 << 20

func (l *Local) journalPath(n uint32) string {
	return filepath.Join(l.dir, fmt.Sprint("sessions-", n))
}

// inStep reports whether the table of sessions holds just what a head says. It needs l.memory.
func (l *Local) inStep(h head) bool {
	h.Clock = l.applied.Clock
	return h == l.applied
}

// catchUp brings the table of sessions up to the disk, and returns the head. It needs the folder's lock.
func (l *Local) catchUp() (head, error) {
	h, err := l.readHead()
	if err != nil {
		return h, err
	}
	l.memory.Lock()
	defer l.memory.Unlock()
	if l.inStep(h) {
		return h, nil
	}
	from, sessions := l.applied, l.tables[Sessions]
	if h.Journal != from.Journal || h.Length <= from.Length {
		from, sessions = head{}, &table{}
	}
	changes, err := l.readJournal(from, h)
	if err != nil {
		return h, err
	}
	for _, c := range changes {
		sessions.set(string(c.Key), entry{c.Value, minutes(c.Expires)})
	}
	l.applied, l.tables[Sessions] = h, sessions
	return h, nil
}

func (l *Local) readJournal(from, to head) (changes []change, err error) {
	if to.Length == 0 {
		return nil, nil
	}
	file, err := os.Open(l.journalPath(to.Journal))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, to.Length-from.Length)
	if err := readAt(file, data, from.Length); err != nil {
		return nil, err
	}
	if crc32.Update(from.Sum, crc32.IEEETable, data) != to.Sum {
		return nil, damaged(file, "it fails its check")
	}
	for line := range bytes.Lines(data) {
		var c change
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, damaged(file, err.Error())
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// swapSession is [Local.Swap] for the table that is kept. It returns once the change is on the disk.
func (l *Local) swapSession(key string, old, next []byte, life time.Duration) (swapped bool, err error) {
	err = l.locked(func() error {
		h, err := l.catchUp()
		if err != nil {
			return err
		}
		l.memory.Lock()
		sessions, now := l.at(Sessions)
		swapped, err = sessions.admits(key, old, next, now)
		l.memory.Unlock()
		if !swapped || old == nil && next == nil {
			return err
		}
		var lines []byte
		last := h.Journal
		if h.Length > 3*int64(sessions.size)+journalSlack {
			h.Journal, h.Sum, h.Length = last+1, 0, 0
			for key, e := range sessions.entries { // only a holder of the folder's lock changes them
				lines = change{[]byte(key), e.value, uint32(e.expires / time.Minute)}.appendTo(lines) //nolint:gosec // it came from one
			}
		}
		if err := l.extend(h, change{[]byte(key), next, after(l.clock.Load(), life)}.appendTo(lines)); err != nil {
			return err
		}
		if h.Journal != last {
			_ = os.Remove(l.journalPath(last)) // nothing reads it any more
		}
		_, err = l.catchUp()
		return err
	})
	return swapped && err == nil, err
}

func (c change) appendTo(lines []byte) []byte {
	line, _ := json.Marshal(c) // bytes and numbers always encode
	return append(append(lines, line...), '\n')
}

// extend adds lines to a head's journal, and then to the head.
func (l *Local) extend(h head, lines []byte) error {
	file, err := os.OpenFile(l.journalPath(h.Journal), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(lines, h.Length)
	if err = errors.Join(cmp.Or(err, file.Sync()), file.Close()); err == nil && h.Length == 0 {
		err = durable.SyncDir(l.dir)
	}
	if err != nil {
		return err
	}
	h.Length, h.Sum = h.Length+int64(len(lines)), crc32.Update(h.Sum, crc32.IEEETable, lines)
	return l.writeHead(h)
}

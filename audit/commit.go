package audit

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

// writer is the journal and the repeats, under their lock. It remembers nothing
// from one use to the next, so other processes may do anything in between.
type writer struct {
	log     *Log
	now     time.Time
	journal journal
	repeats repeats
	meter   *meter
}

// write calls use with a writer whose repeats are moved to the journal if they are due, or if moveAll is set.
func (l *Log) write(moveAll bool, use func(*writer) error) error {
	unlock, err := durable.LockPromptly(l.path(journalLock))
	if err != nil {
		return err
	}
	defer unlock()
	w := &writer{log: l, now: l.now()}
	defer func() {
		w.journal.file.Close()
		w.repeats.file.Close()
	}()
	if w.journal, err = l.openJournal(journalFile, os.O_RDWR); err != nil {
		return err
	}
	if w.repeats, err = l.openRepeats(os.O_RDWR); err != nil {
		return err
	}
	if w.journal.fold != 0 && w.repeats.next == 0 {
		// Whoever deleted the repeats may have been killed before that was durable.
		if err := durable.SyncDir(l.dir); err != nil {
			return err
		}
	}
	meterFile, _ := os.OpenFile(l.path(meterName), os.O_RDWR|os.O_CREATE, 0o600) // no cause to lose a violation
	defer meterFile.Close()
	w.meter = readMeter(meterFile)
	day := w.now.Unix() / (24 * 60 * 60)
	if day > w.meter.get(meterDay) { // a clock that goes back refills nothing
		w.meter.set(meterSpent, 0)
	}
	w.meter.set(meterDay, day)
	if err := w.flushRepeats(moveAll); err != nil {
		return err
	}
	if err := use(w); err != nil {
		return err
	}
	w.meter.write(meterFile)
	return nil
}

// commit makes the drafts durable: as records of their own, or among the repeats.
func (l *Log) commit(drafts []draft) error {
	return l.write(false, func(w *writer) error {
		separate := make([]draft, 0, len(drafts))
		var folded []draft
		for _, d := range drafts {
			switch {
			case w.meter.get(meterSpent) >= l.dailyBytes:
				folded = append(folded, append(d, coarseKey...))
			case w.meter.floods(d.fingerprint(), w.now):
				folded = append(folded, d)
			default:
				separate = append(separate, d)
			}
		}
		if len(separate) > 0 {
			if err := w.record(separate); err != nil {
				return err
			}
		}
		if len(folded) > 0 {
			return w.repeat(folded)
		}
		return nil
	})
}

// next returns the first sequence that no file knows to be taken, so that a
// journal that was deleted or cut short leaves a gap. An unreadable head is for
// Seal to report: it is no cause to lose a violation.
func (w *writer) next() int64 {
	sealed, err := w.log.readHead()
	next := max(w.journal.next, sealed.Size, w.meter.get(meterNext))
	if err != nil || w.journal.next == 0 || w.journal.next != w.meter.get(meterNext) {
		next = max(next, w.log.afterLastLeaf())
	}
	return next
}

// record numbers the drafts and adds them to the journal, all or none.
func (w *writer) record(drafts []draft) (err error) {
	j, dir := &w.journal, w.log.dir
	if j.file == nil {
		if *j, err = w.log.openJournal(journalFile, os.O_RDWR|os.O_CREATE); err != nil {
			return err
		}
	}
	next := w.next()
	before := j.end
	if before == 0 {
		if err := errors.Join(durable.SyncDir(dir), durable.SyncDir(filepath.Dir(dir))); err != nil {
			return err
		}
		if next > 0 {
			drafts[0] = append(drafts[0], firstKey...)
		}
	}
	if err := j.append(drafts, next); err != nil {
		return err
	}
	w.meter.add(meterSpent, j.end-before)
	w.meter.set(meterNext, j.next)
	if w.repeats.next == 0 {
		w.meter.set(meterPending, 0)
	}
	return nil
}

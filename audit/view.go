package audit

import (
	"os"

	"github.com/clawguard/clawguard/internal/durable"
)

// view is the log as a reader finds it, without a lock. It holds once every
// violation that was acknowledged before it was opened.
type view struct {
	meter   *meter
	sealed  head
	journal journal
	repeats repeats
	// pending is the counted records that will follow the journal's.
	pending []entry
}

func (l *Log) openView() (v view, err error) {
	defer func() {
		if err = durable.Explain(err); err != nil {
			v.close()
		}
	}()
	// Each file is looked at before those that are written ahead of it.
	file, _ := os.Open(l.path(meterName)) // without it, less is known of the unsealed end
	v.meter = readMeter(file)
	file.Close()
	if v.sealed, err = l.readHead(); err != nil {
		return v, err
	}
	if v.repeats, err = l.openRepeats(os.O_RDONLY); err != nil {
		return v, err
	}
	if v.journal, err = l.openJournal(journalFile, os.O_RDONLY); err != nil || v.repeats.next == 0 {
		return v, err
	}
	again, err := l.openRepeats(os.O_RDONLY)
	if err != nil {
		return v, err
	}
	again.file.Close()
	if again.fold != v.repeats.fold { // they were moved meanwhile, so the journal has them now
		v.close()
		v.repeats = repeats{}
		v.journal, err = l.openJournal(journalFile, os.O_RDONLY)
		return v, err
	}
	v.pending, err = v.repeats.unmoved(v.journal, v.meter)
	for i := range v.pending {
		v.pending[i].Sequence, v.pending[i].Pending = v.numbered()+int64(i), true
	}
	return v, err
}

func (v view) close() {
	v.journal.file.Close()
	v.repeats.file.Close()
}

// numbered returns how many records have their sequence for good.
func (v view) numbered() int64 { return max(v.journal.next, v.sealed.Size, v.meter.get(meterNext)) }

func (v view) size() int64 { return v.numbered() + int64(len(v.pending)) }

// Size returns how many records the log holds, sealed, pending or neither. Its
// cost does not grow with the log, and it creates nothing.
func (l *Log) Size() (int64, error) {
	v, err := l.openView()
	if err != nil {
		return 0, err
	}
	defer v.close()
	return v.size(), nil
}

// Checkpoint returns the newest that was signed, or the zero value. It creates nothing.
func (l *Log) Checkpoint() (Checkpoint, error) {
	h, err := l.readHead()
	return Checkpoint{ID: h.ID, Size: h.Size, Root: h.Root}, err
}

// Sealed returns how many records are under the signed root.
func (l *Log) Sealed() (int64, error) {
	h, err := l.readHead()
	return h.Size, err
}

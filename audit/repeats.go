package audit

import (
	"errors"
	"os"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

const (
	// foldEvery is how long repeats gather before a writer moves them.
	foldEvery = time.Minute
	// compactAt is the number of lines at which repeats are folded in place.
	compactAt = 1024
	// coarseKinds is how many records share out the coarse violations of one
	// fold by skill, agent and reason. The rest are told apart only by outcome.
	coarseKinds = 32
)

// repeats is repeats.jsonl, where the violations of a flood wait to be counted.
// It has the journal's format and lock, and is synced like it. Its sequences
// count its own lines, and every line has the same Fold: the nanosecond at which
// the file was begun.
//
// Moving it appends its counted records to the journal, syncs that, and deletes
// the file. No other line is written until that is done. So if the journal's
// last line has this Fold, a move was interrupted, and Part says how far it got.
type repeats struct{ journal }

func (l *Log) openRepeats(flag int) (repeats, error) {
	j, err := l.openJournal(repeatsFile, flag)
	return repeats{j}, err
}

// id is never 0, even if every line is damaged.
func (r repeats) id() int64 { return max(r.fold, 1) }

func (r repeats) due(now time.Time) bool {
	return r.next > 0 && now.Sub(time.Unix(0, r.fold)).Abs() >= foldEvery
}

// counted folds the lines, in order of first appearance. One [Lost] record
// stands for any that are damaged, or that the meter knows of and the file lacks.
func (r repeats) counted(m *meter) (records []entry, err error) {
	if r.next == 0 {
		return nil, nil
	}
	places := map[entry]int{}
	var sound, coarse, missing int64
	if m.get(meterFold) == r.id() {
		missing = m.get(meterPending)
	}
	err = r.each(0, 0, Filter{}, func(e entry) bool {
		sound, missing = sound+1, missing-e.Violations()
		e.Fold = r.id()
		kind := e
		kind.Sequence, kind.Timestamp, kind.Count, kind.LastTimestamp = 0, 0, 0, 0
		if e.Coarse {
			kind = entry{Record: Record{Coarse: true, Outcome: e.Outcome, SkillID: e.SkillID, AgentID: e.AgentID, Reason: e.Reason}}
			if _, known := places[kind]; !known {
				coarse++
				if coarse > coarseKinds {
					kind.SkillID, kind.AgentID, kind.Reason = "", "", ""
				}
			}
		}
		if place, known := places[kind]; known {
			records[place].absorb(e)
		} else {
			places[kind], records = len(records), append(records, e)
		}
		return true
	})
	if sound < r.next || missing > 0 {
		records = append(records, entry{Record: lostRepeats(missing), Fold: r.id()})
	}
	return records, err
}

func lostRepeats(count int64) Record {
	lost := lostRecord(0)
	if count > 1 {
		lost.Count = count
	}
	return lost
}

// absorb counts other into e, and empties the fields in which they differ.
func (e *entry) absorb(other entry) {
	e.Count = e.Violations() + other.Violations()
	e.LastTimestamp = max(e.Timestamp, e.LastTimestamp, other.Timestamp, other.LastTimestamp)
	e.Timestamp = min(e.Timestamp, other.Timestamp)
	e.Public &= other.Public
	keepShared(&e.SkillID, other.SkillID)
	keepShared(&e.BlockedTool, other.BlockedTool)
	keepShared(&e.AgentID, other.AgentID)
	keepShared(&e.SessionID, other.SessionID)
	keepShared(&e.Reason, other.Reason)
	keepShared(&e.Resource, other.Resource)
	keepShared(&e.StateHash, other.StateHash)
	keepShared(&e.Rule, other.Rule)
	keepShared(&e.Mode, other.Mode)
	keepShared(&e.ManifestHash, other.ManifestHash)
}

func keepShared[T comparable](field *T, other T) {
	if *field != other {
		*field = *new(T)
	}
}

// unmoved returns the counted records that the journal does not have yet.
func (r repeats) unmoved(j journal, m *meter) ([]entry, error) {
	records, err := r.counted(m)
	for i := range records {
		records[i].Part = int64(i + 1)
	}
	if j.fold == r.id() {
		records = records[min(j.part, int64(len(records))):]
	}
	return records, err
}

// flushRepeats moves the repeats to the journal if all is set or their time has come,
// and otherwise keeps their file short.
func (w *writer) flushRepeats(all bool) error {
	r := w.repeats
	if r.next == 0 {
		// Had they been moved since the meter was written, the journal would be longer.
		if missing := w.meter.get(meterPending); missing > 0 && w.journal.next == w.meter.get(meterNext) {
			return w.record([]draft{entry{Record: lostRepeats(missing)}.draft()})
		}
		return nil
	}
	move := all || r.due(w.now) || w.journal.fold == r.id()
	if !move && r.next < compactAt {
		return nil
	}
	records, err := r.unmoved(w.journal, w.meter)
	if err != nil {
		return err
	}
	r.file.Close()
	w.repeats = repeats{}
	if !move && len(records) <= compactAt/2 {
		var lines []byte
		for i, e := range records {
			e.Part = 0
			lines = e.draft().appendLine(lines, int64(i))
		}
		if err := durable.WriteFile(r.file.Name(), lines); err != nil {
			return err
		}
		w.repeats, err = w.log.openRepeats(os.O_RDWR)
		return err
	}
	drafts := make([]draft, len(records))
	for i, e := range records {
		drafts[i] = e.draft()
	}
	if err := w.record(drafts); err != nil { // with none, it syncs what a killed writer left
		return err
	}
	w.journal.fold = r.id()
	return errors.Join(os.Remove(r.file.Name()), durable.SyncDir(w.log.dir))
}

// flushEarly moves the repeats before their time, unless that would defeat the
// folding: it was done too often in this minute, or the day's bytes are spent.
func (w *writer) flushEarly() error {
	w.meter.start(meterMinute, w.now.Unix()/60, meterEarly)
	if w.repeats.next == 0 || w.meter.get(meterEarly) >= earlyMoves || w.meter.get(meterSpent) >= w.log.dailyBytes {
		return nil
	}
	w.meter.add(meterEarly, 1)
	return w.flushRepeats(true)
}

// repeat makes the drafts durable among the repeats.
func (w *writer) repeat(drafts []draft) (err error) {
	if w.repeats.file == nil {
		if w.repeats, err = w.log.openRepeats(os.O_RDWR | os.O_CREATE); err != nil {
			return err
		}
	}
	r := &w.repeats
	if r.next == 0 {
		if r.fold = w.now.UnixNano(); r.fold == w.journal.fold { // a coarse clock
			r.fold--
		}
	}
	for i, d := range drafts {
		drafts[i] = appendNumber(d, `,"fold":`, r.id())
	}
	// A writer that compacted the file may have been killed before it synced the name.
	if err := durable.SyncDir(w.log.dir); err != nil {
		return err
	}
	if err := r.append(drafts, r.next); err != nil {
		return err
	}
	w.meter.start(meterFold, r.id(), meterPending)
	w.meter.add(meterPending, int64(len(drafts)))
	return nil
}

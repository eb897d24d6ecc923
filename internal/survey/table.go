package survey

import (
	"context"
	"hash/maphash"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/audit"
)

const (
	// maxRecords is how many of a log's newest records a table holds, at 40 bytes each.
	maxRecords = 5_000_000
	// maxSpelled is how many names a table keeps the text of. Callers choose them, so there may be any number.
	maxSpelled = 10_000
)

// name stands for a skill, an agent or a reason within one table.
type name uint32

const (
	// unknown is the skill and the agent of a lost record.
	unknown name = iota
	// none is the empty text.
	none
	// absent is a name that no record has.
	absent name = math.MaxUint32
)

// names numbers texts in order of appearance.
type names struct {
	seed    maphash.Seed
	numbers map[uint64]name
	// texts holds the first maxSpelled. The others are known by their hash, so they can be counted and filtered.
	texts []string
}

func newNames() names {
	seed := maphash.MakeSeed()
	return names{seed, map[uint64]name{maphash.String(seed, ""): none}, []string{unknown: "", none: ""}}
}

// count is one more than the greatest number.
func (n *names) count() int { return len(n.numbers) + 1 }

func (n *names) find(text string) name {
	if number, known := n.numbers[maphash.String(n.seed, text)]; known {
		return number
	}
	return absent
}

func (n *names) add(text string) name {
	number := n.find(text)
	if number == absent {
		number = name(n.count())
		n.numbers[maphash.String(n.seed, text)] = number
		if len(n.texts) < maxSpelled {
			n.texts = append(n.texts, strings.Clone(text)) // or it would keep its whole line
		}
	}
	return number
}

// state is what a record counts as.
type state uint8

const (
	blocked state = iota
	ran
	// redacted is a sealed record whose clear line was erased or altered.
	redacted
	lost
	stateCount
)

// row is what filters, totals and the chart need of a record. Its times are in milliseconds.
type row struct {
	first, last          int64
	skill, agent, reason name
	count                uint32
	state                state
}

// source is a log as it is now: the records from first up to end.
type source struct {
	first, end int64
	// list yields them from a sequence on, and then those that still count a flood.
	list func(from int64) iter.Seq2[audit.Record, error]
	// one is list for a reader who wants only the first record.
	one func(sequence int64) iter.Seq2[audit.Record, error]
}

// table has a row for each record of one log, from the sequence first on.
type table struct {
	first int64
	rows  []row
	// counting is the records of the last rows, which still count a flood and so may change.
	counting []audit.Record

	skills, agents, reasons names
	read                    digest
}

func newTable() *table {
	return &table{skills: newNames(), agents: newNames(), reasons: newNames(), read: digest{seed: maphash.MakeSeed()}}
}

// digest sums up the final records that a table has read, so that the log can be compared with them without a second table.
type digest struct {
	seed      maphash.Seed
	from, end int64
	sum       uint64
}

func (d *digest) add(r audit.Record) {
	if d.end == 0 {
		d.from = r.Sequence
	}
	d.end, d.sum = r.Sequence+1, d.sum+maphash.Comparable(d.seed, r)
}

// matches reports whether the log still holds those records.
func (d digest) matches(ctx context.Context, log source) bool {
	again := digest{seed: d.seed}
	for record, err := range log.list(d.from) {
		if err != nil || ctx.Err() != nil || record.Sequence >= d.end {
			break
		}
		again.add(record)
	}
	return again == d
}

// next returns the sequence after the last row that is final.
func (t *table) next() int64 { return t.first + int64(len(t.rows)-len(t.counting)) }

// follow reads the records that the log has gained. After an error the table holds those before it.
func (t *table) follow(ctx context.Context, log source, now time.Time) error {
	t.rows, t.counting = t.rows[:len(t.rows)-len(t.counting)], nil
	if first := max(log.first, log.end-maxRecords); first > t.first {
		t.first, t.rows = first, t.rows[min(first-t.first, int64(len(t.rows))):]
	}
	t.rows = slices.Grow(t.rows, int(max(0, log.end-t.next())))
	for record, err := range log.list(t.next()) {
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case record.Pending:
			t.counting = append(t.counting, record)
		case record.Sequence > log.end+maxRecords: // a forged sequence leaves a gap of any length
			return nil
		case record.Sequence != t.next(): // a copy dropped its oldest records meanwhile
			t.first, t.rows = record.Sequence, nil
		}
		if !record.Pending {
			t.read.add(record)
		}
		t.add(t.rowOf(record), now)
	}
	return nil
}

func (t *table) rowOf(r audit.Record) row {
	made := row{first: r.Timestamp, last: max(r.Timestamp, r.LastTimestamp), reason: t.reasons.add(r.Reason), count: uint32(min(r.Violations(), math.MaxUint32))}
	switch {
	case r.Outcome == audit.Lost:
		made.state = lost
		return made
	case r.Redacted:
		made.state = redacted
	case r.Outcome == audit.Ran:
		made.state = ran
	}
	made.skill, made.agent = t.skills.add(r.SkillID), t.agents.add(r.AgentID)
	return made
}

// add appends a row. A lost record has no time, so it is given the latest that it can
// have had: that of the next record or, until there is one, the present.
func (t *table) add(r row, now time.Time) {
	if r.state == lost {
		r.first, r.last = now.UnixMilli(), now.UnixMilli()
	}
	for i := len(t.rows) - 1; r.state != lost && i >= 0 && t.rows[i].state == lost; i-- {
		t.rows[i].first, t.rows[i].last = r.first, r.first
	}
	t.rows = append(t.rows, r)
}

// record reads a row's record from the log, and reports whether it is still what the row says.
func (t *table) record(log source, index int) (_ audit.Record, same bool, _ error) {
	if final := len(t.rows) - len(t.counting); index >= final {
		return t.counting[index-final], true, nil
	}
	sequence, kept := t.first+int64(index), t.rows[index]
	for record, err := range log.one(sequence) {
		found := t.rowOf(record)
		if found.state == lost {
			found.first, found.last = kept.first, kept.last
		}
		if err == nil && record.Sequence == sequence {
			return record, found == kept, nil
		}
		return audit.Record{}, false, err
	}
	return audit.Record{}, false, nil
}

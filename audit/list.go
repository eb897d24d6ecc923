package audit

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"os"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

// Filter picks records. A zero field matches them all.
type Filter struct {
	SkillID string
	AgentID string
	Reason  string
	// Since and Until are both inclusive, to the millisecond. Most of the sealed
	// records before Since are not read.
	Since time.Time
	Until time.Time
	// From is the first sequence. The records before it are not read. Pending
	// records, whose sequence may yet grow, are picked whatever it is.
	From int64
}

// Match reports whether the filter picks the record.
func (f Filter) Match(r Record) bool {
	return (r.Sequence >= f.From || r.Pending) &&
		(f.SkillID == "" || cut(f.SkillID, maxName) == r.SkillID) &&
		(f.AgentID == "" || cut(f.AgentID, maxName) == r.AgentID) &&
		(f.Reason == "" || f.Reason == r.Reason) &&
		(f.Since.IsZero() || max(r.Timestamp, r.LastTimestamp) >= f.Since.UnixMilli()) &&
		(f.Until.IsZero() || r.Timestamp <= f.Until.UnixMilli())
}

// skimmer returns [parseEntry], less the decoding of lines that are too old or lack a wanted value.
func (f Filter) skimmer() func(line []byte) (entry, error) {
	var wanted [][]byte
	for key, value := range map[string]string{`,"skillId":`: f.SkillID, `,"agentId":`: f.AgentID, `,"reason":`: f.Reason} {
		if value != "" {
			wanted = append(wanted, appendText(nil, key, cut(value, maxName)))
		}
	}
	return func(line []byte) (entry, error) {
		var r Record
		unwanted := slices.ContainsFunc(wanted, func(field []byte) bool { return !bytes.Contains(line, field) })
		if !unwanted && !f.Since.IsZero() {
			r.Timestamp = latestIn(line)
			unwanted = r.Timestamp < f.Since.UnixMilli()
		}
		if unwanted {
			if r.Sequence = sequenceOf(line); r.Sequence >= 0 && durable.PassesCheck(line) {
				return entry{Record: r}, nil
			}
		}
		return parseEntry(line)
	}
}

// List yields the violations in order of sequence, with their clear names. One
// that the journal no longer has comes from the tree, redacted, or else as
// [Lost]. Pending records come last. An error ends the listing. List takes no
// lock and creates nothing.
func (l *Log) List(filter Filter) iter.Seq2[Record, error] {
	return listing(filter, func(visit func(Record) bool) error {
		v, err := l.openView()
		if err != nil {
			return err
		}
		defer v.close()
		return l.eachRecent(v, filter.From, filter, visit)
	})
}

// Back returns a [Filter.From] with which [Log.List] yields at least n records, or
// all that there are. It reads back only as far as it must.
func (l *Log) Back(n int64, filter Filter) (int64, error) {
	size, err := l.Size()
	// Pending records are yielded from any sequence, and may yet move.
	for span := max(n, 1); err == nil && span < size; span *= 16 {
		found := int64(0)
		filter.From = size - span
		for record, err := range l.List(filter) {
			if err != nil {
				return 0, err
			} else if !record.Pending {
				found++
			}
		}
		if found >= n {
			return size - span, nil
		}
	}
	return 0, err
}

func listing(filter Filter, each func(visit func(Record) bool) error) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if err := each(func(r Record) bool { return !filter.Match(r) || yield(r, nil) }); err != nil {
			yield(Record{}, err)
		}
	}
}

// eachViolation visits the records from next on. Those that the filter does not pick
// may lack all but their sequence and time.
func (l *Log) eachViolation(v view, next int64, filter Filter, visit func(Record) bool) (err error) {
	j := v.journal
	gaps := gapFiller{path: l.path(treeFile), sealed: v.sealed.Position}
	defer func() { gaps.file.Close() }()

	more := true
	fillTo := func(end int64) {
		for ; more && next < end; next++ {
			var record Record
			record, err = gaps.record(next)
			more = err == nil && visit(record)
		}
	}
	if err := j.each(seek(j.file, j.end, next), next, filter, func(e entry) bool {
		fillTo(e.Sequence)
		more = more && visit(e.Record)
		next++
		return more
	}); err != nil {
		return err
	}
	fillTo(v.numbered())
	for _, e := range v.pending {
		more = more && visit(e.Record)
	}
	return err
}

// gapFiller finds the records that the journal lacks, in rising order.
type gapFiller struct {
	path   string
	sealed Position
	file   *os.File
	lines  *lines
	read   int64
}

func (g *gapFiller) record(sequence int64) (_ Record, err error) {
	if sequence >= g.sealed.Size {
		return lostRecord(sequence), nil
	}
	if g.file == nil {
		if g.file, err = os.Open(g.path); err != nil {
			return Record{}, err
		}
		start := seek(g.file, g.sealed.Offset, sequence)
		if first := newLines(g.file, start, math.MaxInt64); start > 0 && first.scan() {
			g.read = sequenceOf(first.raw)
		}
		g.lines = newLines(g.file, start, math.MaxInt64)
	}
	for ; g.read <= sequence; g.read++ {
		if !g.lines.scan() {
			return Record{}, errors.Join(g.lines.err, damagedAt(g.path, g.read))
		}
	}
	record, err := ParseLeaf(g.lines.leaf())
	if err != nil || record.Sequence != sequence {
		return Record{}, errors.Join(err, damagedAt(g.path, sequence))
	}
	return record, nil
}

func damagedAt(path string, sequence int64) error {
	return &Damage{File: path, Line: sequence + 1, Sequence: sequence, What: altered}
}

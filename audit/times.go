package audit

import (
	"context"
	"errors"
	"math"
	"os"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

// blockSize is how many records share one entry of times.json. A listing reads that many in about 15 ms.
const blockSize = 1 << 14

// times is the content of times.json, with which a listing skips old records. The
// clock may have gone back or forward, so each block of sealed records has a time of its own.
//
// The file is derived from tree.jsonl. One that is missing, damaged or of another tree
// is ignored, and the next seal makes it again.
type times struct {
	// Latest holds the greatest time in each whole block.
	Latest []int64 `json:"latest"`
	// Root is that of the tree which those blocks make up.
	Root storage.Hash `json:"root"`
}

// latestIn returns the greatest time in an entry or a leaf.
func latestIn(line []byte) int64 {
	return max(numberAfter(line, `"timestamp":`), numberAfter(line, `"lastTimestamp":`))
}

// readTimes returns the greatest time in each of the first blocks of a tree. Beside an error it returns none.
func (l *Log) readTimes(sealed int64) ([]int64, error) {
	var noted times
	if err := durable.ReadJSON(l.path(timesFile), format, &noted); err != nil {
		return nil, err
	}
	size := l.blockSize * int64(len(noted.Latest))
	if size > sealed {
		return nil, nil
	}
	file, err := os.Open(l.path(hashesFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if root, err := newHashes(file, size).root(); err != nil || root != tlog.Hash(noted.Root) {
		return nil, err
	}
	return noted.Latest, nil
}

// noteTimes adds the tree's new whole blocks to times.json. A failure only makes listings slower.
func (l *Log) noteTimes(ctx context.Context, t *tree) {
	end := t.Size - t.Size%l.blockSize
	if end == 0 {
		return
	}
	latest, err := l.readTimes(t.Size)
	next := l.blockSize * int64(len(latest))
	if next == end || errors.Is(err, durable.ErrNewerFormat) {
		return
	}
	lines := newLines(t.leaves, seek(t.leaves, t.Offset, next), t.Offset)
	for next < end && lines.scan() {
		if sequenceOf(lines.raw) != next {
			continue
		}
		if next%l.blockSize == 0 {
			if ctx.Err() != nil {
				return
			}
			latest = append(latest, 0)
		}
		block := &latest[len(latest)-1]
		*block = max(*block, latestIn(lines.raw))
		next++
	}
	if root, err := newHashes(t.hashes.file, end).root(); err == nil && next == end {
		_ = durable.WriteJSON(l.path(timesFile), format, times{latest, storage.Hash(root)})
	}
}

// run is the records from one sequence up to another.
type run struct{ from, end int64 }

// runs returns the parts of the log, from next on, that may hold a record
// which is recent enough for the filter. The last one has no end.
func (l *Log) runs(v view, next int64, filter Filter) []run {
	runs := []run{{next, math.MaxInt64}}
	if filter.Since.UnixMilli() <= 0 {
		return runs
	}
	latest, _ := l.readTimes(v.sealed.Size) // without them, all is read
	for block := max(next, 0) / l.blockSize; block < int64(len(latest)); block++ {
		if latest[block] >= filter.Since.UnixMilli() {
			continue
		}
		last, start := &runs[len(runs)-1], block*l.blockSize
		if last.from >= start {
			last.from = start + l.blockSize
		} else {
			last.end = start
			runs = append(runs, run{start + l.blockSize, math.MaxInt64})
		}
	}
	return runs
}

// eachRecent is [Log.eachViolation], less the blocks that are too old for the filter.
// It notices no damage in those.
func (l *Log) eachRecent(v view, next int64, filter Filter, visit func(Record) bool) error {
	more := true
	for _, part := range l.runs(v, next, filter) {
		err := l.eachViolation(v, part.from, filter, func(r Record) bool {
			if r.Sequence >= part.end {
				return false
			}
			more = visit(r)
			return more
		})
		if err != nil || !more {
			return err
		}
	}
	return nil
}

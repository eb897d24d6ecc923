package teamview

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

const (
	// LongestPeriod is how far back violations are counted by the minute. Older ones count only for all time.
	LongestPeriod = 30 * 24 * time.Hour
	// mostFaults is how many are kept in words.
	mostFaults = 20
)

// Counts are the team's violations since some time, from the batches that have passed their checks.
type Counts struct {
	// Members has those with the most first.
	Members []Count `json:"members"`
	// Read of the hub's Files have been counted. Checked is when the first was, and Complete when the hub last had no more.
	Read     int64     `json:"read"`
	Files    int64     `json:"files"`
	Checked  time.Time `json:"checked"`
	Complete time.Time `json:"complete,omitzero"`
	// Reading says that the hub is still being asked for more, and Problem why that last failed.
	Reading bool   `json:"reading"`
	Problem string `json:"problem"`
	// Faults name the files and batches that are left out, and MoreFaults counts the rest of them.
	Faults     []string `json:"faults"`
	MoreFaults int      `json:"moreFaults"`
}

// Count is one member's.
type Count struct {
	Member     string `json:"member"`
	Violations int64  `json:"violations"`
	// Last is the time of their newest, in milliseconds.
	Last int64 `json:"last"`
}

// tally counts each of the hub's files once.
type tally struct {
	team    storage.Hash
	reading task

	mu      sync.Mutex
	counts  Counts // without its members
	members map[string]*memberTally
	// counted holds the runs of each stream that have been counted, since a batch that was lost is sent, and listed, again.
	counted map[string][]run
	// lostPlace says that the hub's list of files is no longer the one that was being read.
	lostPlace bool
}

type memberTally struct {
	last int64
	// byMinute is by a record's last minute since 1970, or 0 for one that was older than [LongestPeriod].
	byMinute map[int64]int64
}

// run is the sequences from first up to, but not including, end.
type run struct{ first, end int64 }

// Since returns the start of a period that ends now, at the start of a minute. It is zero for 0, which means all time.
func Since(period time.Duration) time.Time {
	if period == 0 {
		return time.Time{}
	}
	return time.Now().Add(-period).Truncate(time.Minute)
}

// Count reads the batches that have arrived since the last call or, with afresh, all again. It reads nothing from a hub that
// has lied, and starts afresh only with one that answers. since comes from [Since]. It needs an admin's key.
func (w *Watcher) Count(ctx context.Context, seen *Team, since time.Time, afresh bool) Counts {
	t, state := w.tally.Load(), seen.State
	if t == nil || t.team != state.ID() || seen.Unconfirmed == nil && (afresh || t.hasLostPlace()) {
		t = &tally{team: state.ID(), counts: Counts{Checked: time.Now()}, members: map[string]*memberTally{}, counted: map[string][]run{}}
		w.tally.Store(t)
	}
	if _, refused := errors.AsType[*snapshot.Refusal](seen.Unconfirmed); refused {
		return t.since(since)
	}
	running := t.reading.run(ctx, w.Patience, func(ctx context.Context) {
		for more := !t.hasLostPlace(); more && w.tally.Load() == t; {
			more = t.readPage(ctx, w.Member, state)
		}
	})
	counts := t.since(since)
	counts.Reading = running > 0
	return counts
}

func (t *tally) hasLostPlace() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lostPlace
}

// readPage counts a page only once it is whole, so one that fails can be read again. One call runs at a time.
func (t *tally) readPage(ctx context.Context, self *hubclient.Member, state *team.State) (more bool) {
	var batches []*teamlog.Batch
	var faults []string
	page, err := self.Batches(ctx, state, t.counts.Read, func(b *teamlog.Batch, _ time.Time) { batches = append(batches, b) }, func(fault string) { faults = append(faults, fault) })
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		if ctx.Err() == nil { // else the task's time is up, and the next goes on from here
			t.counts.Problem, t.lostPlace = err.Error(), errors.Is(err, snapshot.ErrTampered)
		}
		return false
	}
	for _, batch := range batches {
		t.add(batch)
	}
	kept := min(len(faults), mostFaults-len(t.counts.Faults))
	t.counts.Faults, t.counts.MoreFaults = append(t.counts.Faults, faults[:kept]...), t.counts.MoreFaults+len(faults)-kept
	t.counts.Read, t.counts.Files, t.counts.Problem = page.End, page.Files, ""
	if page.End >= page.Files {
		t.counts.Complete = time.Now()
	}
	return page.End < page.Files
}

func (t *tally) add(batch *teamlog.Batch) {
	member := t.members[batch.Member]
	if member == nil {
		member = &memberTally{byMinute: map[int64]int64{}}
		t.members[batch.Member] = member
	}
	id, oldest := batch.ID(), Since(LongestPeriod).UnixMilli()
	runs := t.counted[id]
	for i, record := range batch.Records {
		if sequence := batch.First + int64(i); slices.ContainsFunc(runs, func(r run) bool { return r.first <= sequence && sequence < r.end }) {
			continue
		}
		last, minute := max(record.Timestamp, record.LastTimestamp), int64(0) // as a filter by time reads it
		if last >= oldest {
			minute = last / time.Minute.Milliseconds()
		}
		member.byMinute[minute] += record.Violations()
		member.last = max(member.last, last)
	}
	if last := len(runs) - 1; last >= 0 && runs[last].end == batch.First {
		runs[last].end = batch.After.Size
	} else {
		t.counted[id] = append(runs, run{batch.First, batch.After.Size})
	}
}

func (t *tally) since(since time.Time) Counts {
	t.mu.Lock()
	defer t.mu.Unlock()
	counts, first := t.counts, max(0, since.UnixMilli()/time.Minute.Milliseconds())
	for name, member := range t.members {
		count := Count{Member: name, Last: member.last}
		for minute, violations := range member.byMinute {
			if minute >= first {
				count.Violations += violations
			}
		}
		if count.Violations > 0 {
			counts.Members = append(counts.Members, count)
		}
	}
	slices.SortFunc(counts.Members, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Violations, a.Violations), cmp.Compare(a.Member, b.Member))
	})
	return counts
}

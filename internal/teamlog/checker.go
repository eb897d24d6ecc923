package teamlog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/merkle"
	"github.com/clawguard/clawguard/storage"
)

// Checker finds what is missing or doubled among batches, which it may be given in any order.
type Checker struct {
	streams map[string]*checked
	// unmet holds the streams of an earlier check, by id, until a batch shows that they still start so.
	unmet map[string]*Summary
}

// NewChecker returns one that also holds the team's streams to what an earlier check found.
func NewChecker(team storage.Hash, earlier []*Summary) *Checker {
	c := &Checker{streams: map[string]*checked{}, unmet: map[string]*Summary{}}
	for _, s := range earlier {
		if s != nil && s.Team == team {
			c.unmet[s.ID()] = s
		}
	}
	return c
}

type checked struct {
	Summary
	// runs are the stretches that its batches cover.
	runs []run
}

type run struct{ before, after Tree }

// Add takes the next batch, which the hub took at a moment.
func (c *Checker) Add(b *Batch, taken time.Time) {
	id := b.ID()
	if earlier := c.unmet[id]; earlier != nil && b.passes(earlier.Tree) {
		delete(c.unmet, id)
	}
	s := cmp.Or(c.streams[id], new(checked))
	c.streams[id] = s
	s.Add(b, taken)
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].after == b.Before {
		s.runs[last].after = b.After
	} else {
		s.runs = append(s.runs, run{b.Before, b.After})
	}
}

// Result returns the streams, and what is wrong with them.
func (c *Checker) Result() (streams []*Summary, faults []string) {
	for _, id := range slices.Sorted(maps.Keys(c.streams)) {
		s := c.streams[id]
		streams = append(streams, &s.Summary)
		fault := func(how string, first, end int64) {
			faults = append(faults, fmt.Sprintf("records %d to %d of %s on %q %s", first, end-1, s.Member, s.Machine, how))
		}
		slices.SortFunc(s.runs, func(a, b run) int { return cmp.Compare(a.before.Size, b.before.Size) })
		reached := Tree{Size: s.Start}
		for i, r := range s.runs {
			switch {
			case r.before.Size > reached.Size:
				fault("are missing; `clawguard audit sync` there sends them again", reached.Size, r.before.Size)
			case r.before.Size < reached.Size:
				fault("are there twice", r.before.Size, min(reached.Size, r.after.Size))
			case i > 0 && r.before != reached:
				fault("do not follow those before them", r.before.Size, r.after.Size)
			}
			if r.after.Size > reached.Size {
				reached = r.after
			}
		}
	}
	return streams, faults
}

// Changed says which streams no longer hold what the earlier check found.
func (c *Checker) Changed() (faults []string) {
	for _, id := range slices.Sorted(maps.Keys(c.unmet)) {
		s := c.unmet[id]
		faults = append(faults, fmt.Sprintf("the hub no longer has the log of %s on %q as it was, up to record %d", s.Member, s.Machine, s.Size-1))
	}
	return faults
}

// passes reports whether the log is that tree after one of the batch's records.
func (b *Batch) passes(want Tree) bool {
	if want.Size <= b.First || want.Size > b.After.Size {
		return false
	}
	tree, _ := merkle.Resume(b.First, b.Peaks) // Open has counted them
	for _, leaf := range b.Leaves[:want.Size-b.First] {
		tree.Add(leaf)
	}
	return tree.Root() == want.Root
}

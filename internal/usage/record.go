package usage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// Precision is how much earlier than the truth a record's last times may be. Until then, a use that is known is not written again.
	Precision = time.Hour
	// Others is the target that stands for all those of an entry for which there is no room.
	Others = "…"

	// maxTargets is how many targets of one entry are named, and maxNamed how many of all entries.
	maxTargets = 16
	maxNamed   = 256
	// maxEntries is how many entries a record has room for.
	maxEntries = 1024
	// A target that has not been used for staleAfter makes room for a new one.
	staleAfter      = 24 * time.Hour
	maxTargetLength = 300
)

// Record is what is known of one version of a skill. A time is zero for what has never happened.
type Record struct {
	grants.Version `json:",inline"`
	// Since is when it was first seen to run, and Ran when last.
	Since time.Time `json:"since"`
	Ran   time.Time `json:"ran"`
	// Unconfined is when it last ran a program outside the sandbox, and Lost when a note of it last could not be stored.
	Unconfined time.Time `json:"unconfined,omitzero"`
	Lost       time.Time `json:"lost,omitzero"`
	// Held says when it first ran with each entry.
	Held map[string]time.Time `json:"held,omitempty"`
	Uses []Use                `json:"uses,omitempty"`
}

// Use is one entry's use on one target.
type Use struct {
	policy.Used `json:",inline"`
	First       time.Time `json:"first"`
	Last        time.Time `json:"last"`
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

// add takes in a note, and reports whether that has changed the record.
func (r *Record) add(n Note, now time.Time) (changed bool) {
	renew := func(last *time.Time) {
		if now.Sub(*last).Abs() >= Precision {
			*last, changed = now, true
		}
	}
	renew(&r.Ran)
	if n.Unconfined {
		renew(&r.Unconfined)
	}
	for _, entry := range n.Held {
		if _, known := r.Held[entry]; !known && len(r.Held) < maxEntries {
			r.hold(entry, now)
			changed = true
		}
	}
	for _, used := range n.Used {
		used.Target = strings.ToValidUTF8(fmt.Sprintf("%.*s", maxTargetLength, used.Target), "\uFFFD")
		if at := r.placeFor(used, now); at >= 0 {
			renew(&r.Uses[at].Last)
		} else {
			n.lost = true
		}
	}
	if n.lost {
		renew(&r.Lost)
	}
	return changed
}

func (r *Record) hold(entry string, since time.Time) {
	if r.Held == nil {
		r.Held = map[string]time.Time{}
	}
	r.Held[entry] = earlier(r.Held[entry], since)
}

func (r *Record) index(used policy.Used) int {
	return slices.IndexFunc(r.Uses, func(u Use) bool { return u.Used == used })
}

// placeFor returns the index of the use that stands for one, which it makes if need be, or -1 if the record is full.
func (r *Record) placeFor(used policy.Used, now time.Time) int {
	if at := r.index(used); at >= 0 {
		return at
	}
	named, oldest := 0, -1
	for i, u := range r.Uses {
		if u.Entry != used.Entry || u.Target == Others {
			continue
		}
		if named++; oldest < 0 || u.Last.Before(r.Uses[oldest].Last) {
			oldest = i
		}
	}
	others := policy.Used{Entry: used.Entry, Target: Others}
	switch hasRoom := named < maxTargets && len(r.Uses) < maxNamed; {
	case hasRoom:
	case r.index(others) >= 0 && oldest >= 0 && now.Sub(r.Uses[oldest].Last) > staleAfter:
		at := r.index(others)
		r.Uses[at].First = earlier(r.Uses[at].First, r.Uses[oldest].First)
		r.Uses = slices.Delete(r.Uses, oldest, oldest+1)
	case r.index(others) >= 0:
		return r.index(others)
	case len(r.Uses) < maxNamed+maxEntries:
		used = others
	default:
		return -1
	}
	r.Uses = append(r.Uses, Use{Used: used, First: now})
	return len(r.Uses) - 1
}

// join takes in another record of the same skill.
func (r *Record) join(other Record) {
	r.Since, r.Ran = earlier(r.Since, other.Since), later(r.Ran, other.Ran)
	r.Unconfined, r.Lost = later(r.Unconfined, other.Unconfined), later(r.Lost, other.Lost)
	for entry, since := range other.Held {
		r.hold(entry, since)
	}
	for _, u := range other.Uses {
		if at := r.index(u.Used); at >= 0 {
			r.Uses[at].First, r.Uses[at].Last = earlier(r.Uses[at].First, u.First), later(r.Uses[at].Last, u.Last)
		} else {
			r.Uses = append(r.Uses, u)
		}
	}
}

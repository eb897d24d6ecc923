package console

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/fleet"
)

const (
	// maxRows is how many records a survey keeps, so that paging seldom reads the log again.
	maxRows = 40 * pageSize
	// maxTallied is how many skills, agents or reasons are told apart, and maxOffered how many are sent.
	maxTallied = 10_000
	maxOffered = 100
	maxBars    = 62
	day        = 24 * time.Hour
)

// period is how far back a survey looks, where 0 is all the way, and the time that one bar covers.
type period struct{ length, bar time.Duration }

var periods = map[string]period{
	"1h": {time.Hour, time.Minute}, "24h": {day, 30 * time.Minute}, "7d": {7 * day, 3 * time.Hour},
	"30d": {30 * day, 12 * time.Hour}, "all": {0, time.Hour},
}

// selection is what the page's filters say.
type selection struct {
	period
	skill, agent, reason string
}

// place orders records, the newest first. The zero value comes before them all.
type place struct {
	time, sequence int64
	log            string
}

const placeFormat = "%d %d %q"

func placeOf(v *fleet.Violation) place { return place{v.Timestamp, v.Sequence + 1, v.Log} }

func (p place) compare(q place) int {
	if p == (place{}) || q == (place{}) {
		return cmp.Compare(p.sequence, q.sequence)
	}
	return cmp.Or(cmp.Compare(q.time, p.time), cmp.Compare(q.sequence, p.sequence), cmp.Compare(q.log, p.log))
}

type bar struct {
	Blocked int64 `json:"blocked"`
	Ran     int64 `json:"ran"`
}

type share struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// tally counts violations by name.
type tally map[string]int64

func (t tally) add(name string, count int64) {
	if name != "" && (len(t) < maxTallied || t[name] > 0) {
		t[name] += count
	}
}

func (t tally) largest() (shares []share) {
	for name, count := range t {
		shares = append(shares, share{name, count})
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name)) })
	return slices.Clone(shares[:min(len(shares), maxOffered)])
}

// survey is one pass over the logs. Its times are in milliseconds.
type survey struct {
	Time int64 `json:"time"`
	// Total and Ran count violations. Each list of shares obeys every filter but its own.
	Total   int64   `json:"total"`
	Ran     int64   `json:"ran"`
	Skills  []share `json:"skills"`
	Agents  []share `json:"agents"`
	Reasons []share `json:"reasons"`
	// Bars follow each other from Start, and each covers Step.
	Start   int64  `json:"start"`
	Step    int64  `json:"step"`
	Bars    []bar  `json:"bars"`
	Problem string `json:"problem"`

	// rows are the newest records past after, and more says that others follow them.
	after place
	rows  []row
	more  bool
}

type row struct {
	place
	violation fleet.Violation
}

// since returns the start of the period that ends now.
func (p period) since(now time.Time) time.Time {
	if p.length == 0 {
		return time.Time{}
	}
	return now.Add(-p.length)
}

// newSurvey reads the period's records, in memory that does not grow with their number.
func newSurvey(ctx context.Context, records iter.Seq2[fleet.Violation, error], pick selection, after place, now time.Time) *survey {
	s := &survey{Time: now.UnixMilli(), Step: pick.bar.Milliseconds(), after: after}
	skills, agents, reasons, bars := tally{}, tally{}, tally{}, map[int64]bar{}
	since := pick.since(now).UnixMilli()
	for v, err := range records {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			s.Problem = err.Error()
			break
		}
		count := v.Violations()
		skill, agent, reason := cmp.Or(pick.skill, v.SkillID) == v.SkillID, cmp.Or(pick.agent, v.AgentID) == v.AgentID, cmp.Or(pick.reason, v.Reason) == v.Reason
		if agent && reason {
			skills.add(v.SkillID, count)
		}
		if skill && reason {
			agents.add(v.AgentID, count)
		}
		if skill && agent {
			reasons.add(v.Reason, count)
		}
		if !skill || !agent || !reason {
			continue
		}
		at := min(max(v.Timestamp, since), s.Time) / s.Step
		b := bars[at]
		s.Total += count
		if v.Outcome == audit.Ran {
			s.Ran, b.Ran = s.Ran+count, b.Ran+count
		} else {
			b.Blocked += count
		}
		if v.Timestamp > 0 { // a lost record has no time
			bars[at] = b
		}
		if p := placeOf(&v); after.compare(p) < 0 {
			s.rows = append(s.rows, row{p, v})
		}
		if len(s.rows) == 8*maxRows {
			s.keepNewest()
		}
	}
	s.keepNewest()
	s.rows = slices.Clone(s.rows)
	slices.Reverse(s.rows)
	s.Skills, s.Agents, s.Reasons = skills.largest(), agents.largest(), reasons.largest()
	s.chart(bars, now.Add(-cmp.Or(pick.length, day)).UnixMilli())
	return s
}

// keepNewest drops all but maxRows rows. It leaves the newest last, as the logs nearly have them.
func (s *survey) keepNewest() {
	slices.SortFunc(s.rows, func(a, b row) int { return b.compare(a.place) })
	if extra := len(s.rows) - maxRows; extra > 0 {
		s.rows, s.more = slices.Delete(s.rows, 0, extra), true
	}
}

// chart lays bars out from start, or from an earlier one, and joins neighbours until they fit.
func (s *survey) chart(bars map[int64]bar, start int64) {
	first := slices.Min(slices.AppendSeq([]int64{start / s.Step}, maps.Keys(bars)))
	last := s.Time / s.Step
	joined := (last-first)/maxBars + 1
	s.Start, s.Step, s.Bars = first*s.Step, joined*s.Step, make([]bar, (last-first)/joined+1)
	for at, b := range bars {
		into := &s.Bars[(at-first)/joined]
		into.Blocked, into.Ran = into.Blocked+b.Blocked, into.Ran+b.Ran
	}
}

// page returns the records past a place, and where the next page starts, if there
// is one. It is not ok if this survey did not keep them all.
func (s *survey) page(after place) (records []fleet.Violation, next string, ok bool) {
	first, found := slices.BinarySearchFunc(s.rows, after, row.compare)
	if found {
		first++
	}
	rest := s.rows[first:]
	for _, r := range rest[:min(len(rest), pageSize)] {
		records = append(records, r.violation)
	}
	if len(rest) > pageSize {
		last := rest[pageSize-1]
		next = fmt.Sprintf(placeFormat, last.time, last.sequence, last.log)
	}
	return records, next, s.after.compare(after) <= 0 && (next != "" || !s.more)
}

// logs are this home's and, in a fleet, every replica's.
func (c *console) logs() fleet.Logs {
	return fleet.Logs{Home: anchor.Local{Log: c.Engine.Log, Network: c.registry().Conn, Home: c.Settings.Home}, Redis: c.Redis}
}

func (c *console) violations(r *http.Request) (any, error) {
	query := r.URL.Query()
	span, known := periods[cmp.Or(query.Get("period"), "24h")]
	if !known {
		return nil, invalid("the period must be one of %s", slices.Sorted(maps.Keys(periods)))
	}
	var after place
	if text := query.Get("after"); text != "" {
		if _, err := fmt.Sscanf(text, placeFormat, &after.time, &after.sequence, &after.log); err != nil || after.sequence <= 0 {
			return nil, invalid("%.200q does not name a page", text)
		}
	}
	pick := selection{span, query.Get("skill"), query.Get("agent"), query.Get("reason")}
	s := c.surveys.get(r, pick, func(s *survey) bool {
		_, _, ok := s.page(after)
		return ok
	}, func() *survey {
		now := time.Now()
		return newSurvey(r.Context(), c.logs().List(r.Context(), audit.Filter{Since: span.since(now)}), pick, after, now)
	})
	records, next, _ := s.page(after)
	return map[string]any{"survey": s, "records": records, "next": next}, nil
}

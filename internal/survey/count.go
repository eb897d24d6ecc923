package survey

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// maxOffered is how many skills, agents or reasons a survey names.
	maxOffered = 100
	maxBars    = 62
)

// Counts are violations by what became of them.
type Counts struct {
	Blocked int64 `json:"blocked"`
	Ran     int64 `json:"ran"`
	// Damaged are those whose lines were erased, altered or lost.
	Damaged int64 `json:"damaged"`
}

func (c *Counts) add(other Counts) {
	c.Blocked += other.Blocked
	c.Ran += other.Ran
	c.Damaged += other.Damaged
}

func (c *Counts) addRow(r *row) {
	switch r.state {
	case blocked:
		c.Blocked += int64(r.count)
	case ran:
		c.Ran += int64(r.count)
	case redacted, lost:
		c.Damaged += int64(r.count)
	}
}

// Share is how many violations have one name. An empty name stands for those that have none.
type Share struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// Shares are the most frequent names, and Others counts the violations that those leave out.
type Shares struct {
	Named  []Share `json:"named"`
	Others int64   `json:"others"`
}

// tally counts violations by name, across tables.
type tally struct {
	named  map[string]int64
	others int64
}

// add takes the counts of one table, by the number of each name.
func (t *tally) add(names *names, counts []int64) {
	if t.named == nil {
		t.named = map[string]int64{}
	}
	for number, count := range counts {
		if name(number) == unknown || number >= len(names.texts) {
			t.others += count
		} else if count > 0 {
			t.named[names.texts[number]] += count
		}
	}
}

func (t *tally) shares() Shares {
	var all []Share
	for name, count := range t.named {
		all = append(all, Share{name, count})
	}
	slices.SortFunc(all, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name)) })
	shares := Shares{all[:min(len(all), maxOffered)], t.others}
	for _, left := range all[len(shares.Named):] {
		shares.Others += left.Count
	}
	return shares
}

// place is where a row is: in which of a survey's logs, and at which index of its table.
type place struct {
	time       int64
	index, log int
}

func newestFirst(p, q place) int {
	return cmp.Or(cmp.Compare(q.time, p.time), cmp.Compare(q.index, p.index), cmp.Compare(q.log, p.log))
}

// newest keeps the first wanted of the places that it is offered, in the order of [newestFirst].
type newest struct {
	wanted int
	places []place
	// full says that places starts with wanted sorted ones.
	full    bool
	offered int
}

func (n *newest) offer(p place) {
	n.offered++
	if n.full && p.time < n.places[n.wanted-1].time {
		return
	}
	n.places = append(n.places, p)
	if len(n.places) > 2*n.wanted {
		n.sort()
		n.full = true
	}
}

func (n *newest) sort() {
	slices.SortFunc(n.places, newestFirst)
	n.places = n.places[:min(len(n.places), n.wanted)]
}

// counter answers a query in one pass over each table. Its times are in milliseconds.
type counter struct {
	query            Query
	since, now, step int64

	counts                  Counts
	skills, agents, reasons tally
	bars                    map[int64]*Counts
	newest                  newest
	// seen says which states the tables hold, whatever the query.
	seen [stateCount]bool
}

func newCounter(q Query, now time.Time) *counter {
	c := &counter{query: q, now: now.UnixMilli(), step: q.Period.Bar.Milliseconds(), bars: map[int64]*Counts{}, newest: newest{wanted: q.Page * PageSize}}
	if q.Period.Length > 0 {
		c.since = now.Add(-q.Period.Length).UnixMilli()
	}
	return c
}

// picked returns the number of the name that a filter wants, and whether any will do.
func picked(names *names, want *string) (_ name, all bool) {
	if want == nil {
		return absent, true
	}
	return names.find(*want), false
}

func (c *counter) count(t *table, log int) {
	skills, agents, reasons := make([]int64, t.skills.count()), make([]int64, t.agents.count()), make([]int64, t.reasons.count())
	wantedSkill, anySkill := picked(&t.skills, c.query.Skill)
	wantedAgent, anyAgent := picked(&t.agents, c.query.Agent)
	wantedReason, anyReason := picked(&t.reasons, c.query.Reason)
	var bar *Counts
	var barStart int64
	for index := len(t.rows) - 1; index >= 0; index-- { // the newest come first, so the rest are soon turned away
		r := &t.rows[index]
		c.seen[r.state] = true
		if c.since != 0 && r.last < c.since || c.query.Damaged && r.state < redacted {
			continue
		}
		skill, agent, reason := anySkill || r.skill == wantedSkill, anyAgent || r.agent == wantedAgent, anyReason || r.reason == wantedReason
		if agent && reason {
			skills[r.skill] += int64(r.count)
		}
		if skill && reason {
			agents[r.agent] += int64(r.count)
		}
		if skill && agent {
			reasons[r.reason] += int64(r.count)
		}
		if !skill || !agent || !reason {
			continue
		}
		c.counts.addRow(r)
		if at := min(max(r.first, c.since), c.now); bar == nil || at < barStart || at >= barStart+c.step {
			barStart = at - at%c.step
			bar = c.bar(at / c.step)
		}
		bar.addRow(r)
		if c.query.Until == 0 || r.first <= c.query.Until {
			c.newest.offer(place{r.first, index, log})
		}
	}
	c.skills.add(&t.skills, skills)
	c.agents.add(&t.agents, agents)
	c.reasons.add(&t.reasons, reasons)
}

func (c *counter) bar(number int64) *Counts {
	if c.bars[number] == nil {
		c.bars[number] = new(Counts)
	}
	return c.bars[number]
}

// Chart is violations over time. The bars follow each other from Start, and each covers Step.
type Chart struct {
	Start int64    `json:"start"`
	Step  int64    `json:"step"`
	Bars  []Counts `json:"bars"`
}

// chart lays the bars out over the period, or over a day at least, and joins neighbours until they fit.
func (c *counter) chart() Chart {
	start := c.now - cmp.Or(c.query.Period.Length, 24*time.Hour).Milliseconds()
	first := slices.Min(slices.AppendSeq([]int64{start / c.step}, maps.Keys(c.bars)))
	last := c.now / c.step
	joined := (last-first)/maxBars + 1
	bars := make([]Counts, (last-first)/joined+1)
	for number, bar := range c.bars {
		bars[(number-first)/joined].add(*bar)
	}
	return Chart{first * c.step, joined * c.step, bars}
}

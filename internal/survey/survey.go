// Package survey counts, charts and pages the violations of a home and of its fleet.
//
// A [Surveyor] reads each log once, into a compact table, and then follows its end.
// It notices a log that was altered behind it in three ways: the log has shrunk or has
// another key; a record on the page, which is read afresh each time, differs from its
// row; or the home's log is read whole again, which takes at most a twentieth of the time.
//
// Like `audit list`, it holds each line to its own check and to its place in the log.
// It does not hash the tree: that is for [audit.Log.Verify].
package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/storage"
)

const (
	// PageSize is how many records a page holds.
	PageSize = 25
	// MaxPage is the greatest page that can be asked for.
	MaxPage = 1_000_000

	// restFactor is how many times longer the log rests than it took to read.
	restFactor = 20
	// lookEvery is how often the chain is asked, and lookLife how long its answer is shown.
	lookEvery = time.Second
	lookLife  = 10 * time.Second
	// briefly is how long a survey waits for work that it can do without, and patiently for the rest.
	briefly   = 20 * time.Millisecond
	patiently = 10 * time.Minute
	// idleLife is how long the tables are kept after a survey.
	idleLife = 15 * time.Minute
)

// Period is how far back a survey looks, where 0 is all the way, and the time that one bar covers.
type Period struct{ Length, Bar time.Duration }

// Query picks violations.
type Query struct {
	Period Period
	// Skill, Agent and Reason pick any if they are nil, and the records that have none if they are empty.
	Skill, Agent, Reason *string
	// Damaged picks only the records that are redacted or lost.
	Damaged bool
	// Page counts from 1 up to [MaxPage]. One past the end stands for the last.
	Page int
	// Until, unless it is 0, keeps later records off the pages, so that new ones move no row. They are still counted.
	Until int64
	// Fresh asks that the logs be read whole, and the chain be asked, before the answer.
	Fresh bool
}

// Survey is the answer to a [Query]. Its times are in milliseconds.
type Survey struct {
	// Time is when the logs' ends were read, and Checked when the home's log was last read whole.
	Time    int64  `json:"time"`
	Checked int64  `json:"checked"`
	Total   int64  `json:"total"`
	Counts  Counts `json:"counts"`
	// Each list of shares obeys every filter but its own.
	Skills  Shares `json:"skills"`
	Agents  Shares `json:"agents"`
	Reasons Shares `json:"reasons"`
	Chart   Chart  `json:"chart"`

	// Records are those of one of the Pages, the newest first. Until is for the query of another page.
	Records []fleet.Violation `json:"records"`
	Page    int               `json:"page"`
	Pages   int               `json:"pages"`
	Until   int64             `json:"until"`

	// Warnings tell of damage anywhere in the logs, whatever the query picks.
	Warnings []string `json:"warnings"`
	// Omitted is how many old records are in no figure, as a copy or a table keeps only the newest.
	Omitted int64 `json:"omitted"`
	// Problem is why some records could not be read, and ChainProblem why the home's anchor could not.
	Problem      string `json:"problem"`
	ChainProblem string `json:"chainProblem"`
}

// Surveyor answers queries about the same logs, one at a time.
type Surveyor struct {
	logs fleet.Logs
	now  func() time.Time

	mu   sync.Mutex
	idle *time.Timer
	// own is the table of the home's log, which has this key. The log was last read whole at checked, and is again at due.
	own          *table
	key          storage.Hash
	checked, due time.Time
	reading      job[reading]
	copies       map[storage.Hash]*table
	seen         look
	looking      job[look]
}

// reading is a pass over the home's log. It has no table if the one in use is still right.
type reading struct {
	table      *table
	begun, due time.Time
}

// look is what the chain said of the home's log, and when.
type look struct {
	progress anchor.Progress
	err      error
	at       time.Time
}

// followed is one log in a survey.
type followed struct {
	*table
	source   source
	progress anchor.Progress
	unread   error
}

// New returns a surveyor. It reads nothing until it is asked.
func New(logs fleet.Logs) *Surveyor { return &Surveyor{logs: logs, now: time.Now} }

// Survey answers a query. What could not be read is named in the answer: it fails only if ctx ends.
func (s *Surveyor) Survey(ctx context.Context, q Query) (*Survey, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgetLater()
	if q.Fresh {
		s.forget()
	}
	answer, altered := s.survey(ctx, q)
	if altered && ctx.Err() == nil {
		s.forget()
		answer, _ = s.survey(ctx, q)
	}
	return answer, ctx.Err()
}

// forget drops all that was read.
func (s *Surveyor) forget() {
	s.reading.stop()
	s.looking.stop()
	s.own, s.copies, s.seen.at = nil, nil, time.Time{}
}

func (s *Surveyor) forgetLater() {
	if s.idle != nil {
		s.idle.Stop()
	}
	s.idle = time.AfterFunc(idleLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forget()
	})
}

// survey also reports whether a record on the page is no longer what its table says.
func (s *Surveyor) survey(ctx context.Context, q Query) (_ *Survey, altered bool) {
	answer := new(Survey)
	own, problem := s.followHome(ctx)
	logs, unlisted := s.followCopies(ctx)
	problem = cmp.Or(problem, unlisted)
	if own.table != nil {
		logs = append(logs, own)
		answer.Checked, answer.ChainProblem = s.checked.UnixMilli(), textOf(own.unread)
	}

	c := newCounter(q, s.now())
	for i, log := range logs {
		c.count(log.table, i)
		answer.Omitted += log.first
	}
	answer.Time, answer.Counts, answer.Total = c.now, c.counts, c.counts.Blocked+c.counts.Ran+c.counts.Damaged
	answer.Skills, answer.Agents, answer.Reasons, answer.Chart = c.skills.shares(), c.agents.shares(), c.reasons.shares(), c.chart()
	if c.seen[redacted] {
		answer.Warnings = append(answer.Warnings, fleet.RedactedWarning)
	}
	if c.seen[lost] {
		answer.Warnings = append(answer.Warnings, fleet.LostWarning)
	}

	c.newest.sort()
	answer.Pages = max(1, (c.newest.offered+PageSize-1)/PageSize)
	answer.Page = min(q.Page, answer.Pages)
	if len(c.newest.places) > 0 {
		answer.Until = c.newest.places[0].time
	}
	for _, p := range c.newest.places[(answer.Page-1)*PageSize:] {
		log := logs[p.log]
		record, same, err := log.record(log.source, p.index)
		if err != nil {
			problem = cmp.Or(problem, err)
			break
		}
		altered = altered || !same
		if record != (audit.Record{}) {
			answer.Records = append(answer.Records, fleet.Violation{Record: record, Log: log.progress.ID().String(), Proof: fleet.ProofOf(record, log.progress, log.unread)})
		}
	}
	answer.Problem = textOf(problem)
	return answer, altered
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// followHome brings the table of the home's log up to date. It returns no table if the log is empty or cannot be opened.
func (s *Surveyor) followHome(ctx context.Context) (followed, error) {
	log := s.logs.Home.Log
	size, err := log.Size()
	if size == 0 { // ID would start a log
		return followed{}, err
	}
	key, unnamed := log.ID(ctx)
	if key != s.key || s.own != nil && size < s.own.next() {
		s.forget()
		s.key = key
	}
	list := func(from int64) iter.Seq2[audit.Record, error] { return log.List(audit.Filter{From: from}) }
	records := source{end: size, list: list, one: list}
	s.reread(ctx, records)
	s.look(ctx)
	if s.own == nil {
		return followed{}, errors.New("the log is still being read")
	}
	unfollowed := s.own.follow(ctx, records, s.now())
	progress := s.seen.progress
	if progress.Key != key {
		progress = anchor.Progress{Key: key}
	}
	progress.Sealed, err = log.Sealed()
	return followed{s.own, records, progress, s.seen.err}, cmp.Or(unfollowed, unnamed, err)
}

// reread reads the home's log whole if that is due. It waits for the end only if there is no table yet.
func (s *Surveyor) reread(ctx context.Context, records source) {
	use := func(r reading) { s.own, s.checked, s.due = cmp.Or(r.table, s.own), r.begun, r.due }
	s.reading.take(ctx, 0, use)
	if !s.reading.running() && (s.own == nil || !s.now().Before(s.due)) {
		begun := s.now()
		var known *digest
		if s.own != nil {
			known = new(s.own.read)
		}
		s.reading.start(ctx, func(ctx context.Context) reading {
			started := time.Now()
			var t *table
			if known == nil || !known.matches(ctx, records) {
				t = newTable()
				_ = t.follow(ctx, records, begun) // following it further meets the same error
			}
			return reading{t, begun, begun.Add((1 + restFactor) * time.Since(started))}
		})
		s.reading.take(ctx, briefly, use)
	}
	if s.own == nil {
		s.reading.take(ctx, patiently, use)
	}
}

// look asks the chain if that is due. It waits for the answer only if the last one is too old to show.
func (s *Surveyor) look(ctx context.Context) {
	use := func(l look) {
		if l.err != nil && l.progress.Key == s.seen.progress.Key { // the log keeps the id that it was shown with
			l.progress.Log = cmp.Or(s.seen.progress.Log, l.progress.Log)
		}
		s.seen = l
	}
	s.looking.take(ctx, 0, use)
	if !s.looking.running() && s.now().Sub(s.seen.at) >= lookEvery {
		begun := s.now()
		s.looking.start(ctx, func(ctx context.Context) look {
			started := time.Now()
			progress, err := s.logs.Progress(ctx)
			return look{progress, err, begun.Add(time.Since(started))}
		})
		s.looking.take(ctx, briefly, use)
	}
	if s.now().Sub(s.seen.at) >= lookLife {
		s.looking.take(ctx, lookLife, use)
	}
	if s.now().Sub(s.seen.at) >= lookLife {
		use(look{anchor.Progress{Key: s.key}, fmt.Errorf("no answer came within %s", lookLife), s.now()})
	}
}

// followCopies brings the tables of the other replicas' logs up to date. While Redis
// cannot be read it returns none, but keeps them.
func (s *Surveyor) followCopies(ctx context.Context) (logs []followed, failed error) {
	copies, err := s.logs.Others(ctx)
	if err != nil {
		return nil, fmt.Errorf("the other replicas' records cannot be read: %w", err)
	}
	tables := map[storage.Hash]*table{}
	for _, c := range copies {
		t := s.copies[c.Key]
		if t == nil || c.Next < t.next() || c.First < t.first { // Redis lost the copy, and it was made again
			t = newTable()
		}
		records := source{
			first: c.First, end: c.Next,
			list: func(from int64) iter.Seq2[audit.Record, error] { return s.logs.Redis.Records(ctx, c, from) },
			one: func(sequence int64) iter.Seq2[audit.Record, error] {
				upTo := c
				upTo.Next = sequence + 1
				return s.logs.Redis.Records(ctx, upTo, sequence)
			},
		}
		if err := t.follow(ctx, records, s.now()); err != nil {
			failed = cmp.Or(failed, fmt.Errorf("the records of the log %s cannot all be read: %w", c.ID(), err))
		}
		tables[c.Key] = t
		logs = append(logs, followed{table: t, source: records, progress: c.Progress})
	}
	s.copies = tables
	return logs, failed
}

package survey

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

var hour, always = Period{time.Hour, time.Minute}, Period{0, time.Hour}

func noon() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

// pausable is a network whose chain can be made unreadable.
type pausable struct {
	anchor.Network
	paused atomic.Bool
}

func (p *pausable) AuditReader(ctx context.Context) (storage.Store, *onchain.Registry, error) {
	if p.paused.Load() {
		return nil, nil, errors.New("the chain is paused")
	}
	return p.Network.AuditReader(ctx)
}

// home is a surveyor whose clock stands still until a test moves it.
type home struct {
	*Surveyor
	t        *testing.T
	settings *config.Settings
	log      *audit.Log
	chain    *pausable
	clock    time.Time
}

func newHome(t *testing.T) *home {
	settings, err := config.Load(config.Options{Home: t.TempDir(), Getenv: func(string) string { return "" }})
	require.NoError(t, err)
	client := network.New(settings)
	h := &home{t: t, settings: settings, log: audit.Open(settings.Home.AuditDir()), chain: &pausable{Network: client}, clock: noon()}
	h.open(nil)
	t.Cleanup(func() {
		h.settle()
		client.Close()
	})
	return h
}

func (h *home) open(shared *fleet.Redis) {
	h.Surveyor = New(fleet.Logs{Home: anchor.Local{Log: h.log, Network: h.chain, Home: h.settings.Home}, Redis: shared})
	h.now = func() time.Time { return h.clock }
}

// settle waits for the work in the background, and leaves its results to be taken.
func (h *home) settle() {
	if h.reading.running() {
		h.reading.result <- <-h.reading.result
	}
	if h.looking.running() {
		h.looking.result <- <-h.looking.result
	}
}

func (h *home) ask(q Query) *Survey {
	q.Page = max(q.Page, 1)
	if q.Period == (Period{}) {
		q.Period = always
	}
	answer, err := h.Survey(h.t.Context(), q)
	require.NoError(h.t, err)
	return answer
}

// add records violations a minute old, and numbers their tools.
func (h *home) add(n int, event audit.Event) {
	for range n {
		size, _ := h.log.Size()
		event.Time, event.Tool = noon().Add(-time.Minute), fmt.Sprintf("tool%d.", size)
		require.NoError(h.t, h.log.Append(event))
	}
}

func (h *home) ship() {
	_, err := anchor.NewShipper(h.log, h.chain, h.settings).Sync(h.t.Context())
	require.NoError(h.t, err)
}

// rewrite changes the journal's line with a tool's number.
func (h *home) rewrite(tool int, change func(line string) string) {
	path := filepath.Join(h.log.Dir(), "violations.jsonl")
	text, err := os.ReadFile(path)
	require.NoError(h.t, err)
	lines := slices.Collect(strings.Lines(string(text)))
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, fmt.Sprintf("tool%d.", tool)) })
	lines[i] = change(lines[i])
	require.NoError(h.t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
}

func alter(line string) string { return strings.Replace(line, "tool", "fool", 1) }

func remove(string) string { return "" }

func tableOf(t *testing.T, records []audit.Record) *table {
	made := newTable()
	require.NoError(t, made.follow(t.Context(), source{end: int64(len(records)), list: func(int64) iter.Seq2[audit.Record, error] {
		return func(yield func(audit.Record, error) bool) {
			for i, record := range records {
				record.Sequence = int64(i)
				yield(record, nil)
			}
		}
	}}, noon()))
	return made
}

func TestFoldedRecordsCountInFull(t *testing.T) {
	ago := func(d time.Duration) int64 { return noon().Add(-d).UnixMilli() }
	c := newCounter(Query{Period: hour, Skill: new("a"), Page: 1}, noon())
	c.count(tableOf(t, []audit.Record{
		{Timestamp: ago(2 * time.Hour), SkillID: "a", Reason: "X"},
		{Timestamp: ago(61 * time.Minute), LastTimestamp: ago(59 * time.Minute), SkillID: "a", Reason: "X", Count: 500},
		{Timestamp: ago(90 * time.Second), SkillID: "a", Reason: "Y", Outcome: audit.Ran},
		{Timestamp: ago(0), SkillID: "b", Reason: "X", Count: 7},
		{Timestamp: ago(-time.Hour), SkillID: "a", Reason: "X"},
	}), 0)
	assert.Equal(t, Counts{Blocked: 501, Ran: 1}, c.counts)
	assert.Equal(t, []Share{{"a", 502}, {"b", 7}}, c.skills.shares().Named)
	assert.Equal(t, []Share{{"X", 501}, {"Y", 1}}, c.reasons.shares().Named)
	want := make([]Counts, 61)
	want[0], want[58], want[60] = Counts{Blocked: 500}, Counts{Ran: 1}, Counts{Blocked: 1}
	assert.Equal(t, Chart{ago(time.Hour), time.Minute.Milliseconds(), want}, c.chart())
}

func TestSharesAddUpHoweverManyNamesThereAre(t *testing.T) {
	records := make([]audit.Record, maxSpelled+50)
	for i := range records {
		records[i] = audit.Record{Timestamp: 1, Reason: fmt.Sprint("reason", i)}
	}
	many := tableOf(t, records)
	c := newCounter(Query{Period: always, Reason: &records[len(records)-1].Reason, Page: 1}, noon())
	c.count(many, 0)
	assert.Len(t, many.reasons.texts, maxSpelled)
	assert.EqualValues(t, 1, c.counts.Blocked, "a name whose text is not kept still filters")
	assert.Len(t, c.reasons.shares().Named, maxOffered)
	assert.EqualValues(t, len(records)-maxOffered, c.reasons.shares().Others)
}

func TestPagesHoldWhatTheLogListsOnceEach(t *testing.T) {
	h, random := newHome(t), rand.New(rand.NewPCG(1, 2))
	some := func() string { return []string{"", "a", "b"}[random.IntN(3)] }
	for _, more := range []int{0, 1, PageSize - 1, 1, 6 * PageSize} {
		var writers sync.WaitGroup
		for i := range more {
			event := audit.Event{Time: noon().AddDate(0, 0, -random.IntN(400)), Tool: fmt.Sprint(i), SkillID: some(), AgentID: some(), Ran: i%4 == 0}
			writers.Go(func() { assert.NoError(t, h.log.Append(event)) })
		}
		writers.Wait()
		for _, q := range []Query{{}, {Skill: new("")}, {Skill: new("a"), Agent: new("")}, {Agent: new("absent")}, {Period: Period{100 * 24 * time.Hour, time.Hour}}} {
			var want, got []audit.Record
			for r, err := range h.log.List(audit.Filter{}) {
				require.NoError(t, err)
				recent := q.Period.Length == 0 || r.Timestamp >= noon().Add(-q.Period.Length).UnixMilli()
				if recent && (q.Skill == nil || *q.Skill == r.SkillID) && (q.Agent == nil || *q.Agent == r.AgentID) {
					want = append(want, r)
				}
			}
			slices.SortStableFunc(want, func(a, b audit.Record) int { return time.UnixMilli(a.Timestamp).Compare(time.UnixMilli(b.Timestamp)) })
			slices.Reverse(want)
			first := h.ask(q)
			for q.Page = 1; q.Page <= first.Pages; q.Page++ {
				for _, v := range h.ask(q).Records {
					got = append(got, v.Record)
				}
			}
			require.Equal(t, want, got)
			assert.Equal(t, first.Pages, h.ask(q).Page, "a page past the end is the last")
			var charted Counts
			for _, bar := range first.Chart.Bars {
				charted.add(bar)
			}
			assert.Equal(t, first.Counts, charted)
			assert.EqualValues(t, len(want), first.Total)
			assert.LessOrEqual(t, len(first.Chart.Bars), maxBars)
		}
	}
}

func TestNewRecordsMoveNoRowOfALaterPage(t *testing.T) {
	h := newHome(t)
	h.add(PageSize+2, audit.Event{})
	second := Query{Page: 2, Until: h.ask(Query{}).Until}
	before := h.ask(second)
	require.NoError(t, h.log.Append(audit.Event{Time: noon()}))
	after := h.ask(second)
	assert.Equal(t, before.Records, after.Records)
	assert.Equal(t, before.Total+1, after.Total)
}

func TestAFloodIsCountedOnceAsItGrows(t *testing.T) {
	h := newHome(t)
	for round := range int64(3) {
		var writers sync.WaitGroup
		for range 80 {
			writers.Go(func() { assert.NoError(t, h.log.Append(audit.Event{Time: noon(), Tool: "same"})) })
		}
		writers.Wait()
		assert.Equal(t, 80*(round+1), h.ask(Query{}).Total)
	}
	_, err := h.log.Seal(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 240, h.ask(Query{}).Total)
}

func TestDamageIsWarnedOfAndCountedApart(t *testing.T) {
	h := newHome(t)
	h.add(3, audit.Event{SkillID: "a"})
	h.ship()
	h.add(3, audit.Event{SkillID: "a"})
	assert.Empty(t, h.ask(Query{}).Warnings)

	h.rewrite(1, alter)
	h.rewrite(3, remove)
	h.rewrite(5, remove)
	answer := h.ask(Query{Period: hour})
	assert.Equal(t, Counts{Blocked: 3, Damaged: 3}, answer.Counts, "records on the page are read again at once")
	assert.Len(t, answer.Records, 6)
	assert.Len(t, h.ask(Query{Damaged: true}).Records, 3)
	answer = h.ask(Query{Skill: new("")})
	assert.Empty(t, answer.Records, "a lost record may have had a skill")
	assert.Equal(t, []string{fleet.RedactedWarning, fleet.LostWarning}, answer.Warnings)
}

func TestDamageOffThePageIsFoundWhenTheLogIsReadAgain(t *testing.T) {
	for name, again := range map[string]func(*home) *Survey{
		"on request": func(h *home) *Survey { return h.ask(Query{Fresh: true}) },
		"in time": func(h *home) *Survey {
			h.clock = h.due
			h.ask(Query{})
			h.settle()
			return h.ask(Query{})
		},
	} {
		h := newHome(t)
		h.add(PageSize+2, audit.Event{})
		h.ask(Query{})
		h.rewrite(0, remove)
		assert.Empty(t, h.ask(Query{}).Warnings, "a survey reads only the log's end and its page")
		assert.Equal(t, []string{fleet.LostWarning}, again(h).Warnings, name)
	}
}

func TestALogThatOnlyGrewKeepsItsTable(t *testing.T) {
	h := newHome(t)
	h.add(2, audit.Event{})
	h.ask(Query{})
	kept := h.own
	h.add(2, audit.Event{})
	h.clock = h.due
	h.ask(Query{})
	h.settle()
	assert.Equal(t, h.clock.UnixMilli(), h.ask(Query{}).Checked)
	assert.Same(t, kept, h.own)
}

func TestALogThatIsReplacedIsReadAnew(t *testing.T) {
	h := newHome(t)
	h.add(2, audit.Event{SkillID: "old"})
	h.ask(Query{})
	h.settle()
	require.NoError(t, os.RemoveAll(h.log.Dir()))
	assert.Zero(t, h.ask(Query{}).Total)
	h.add(3, audit.Event{SkillID: "new"})
	assert.Equal(t, []Share{{"new", 3}}, h.ask(Query{Agent: new("")}).Skills.Named)
}

func TestAChainThatCannotBeReadConfirmsNothingAndChangesNoID(t *testing.T) {
	h := newHome(t)
	h.add(1, audit.Event{})
	h.ship()
	anchored := h.ask(Query{}).Records[0]
	require.Equal(t, fleet.Anchored, anchored.Proof)

	h.chain.paused.Store(true)
	for _, restart := range []bool{false, true} {
		h.settle()
		h.clock = h.clock.Add(time.Minute)
		if restart {
			h.open(nil)
		}
		answer := h.ask(Query{})
		assert.Equal(t, "the chain is paused", answer.ChainProblem)
		assert.Equal(t, []string{anchored.Log, fleet.Unconfirmed}, []string{answer.Records[0].Log, answer.Records[0].Proof})
	}
	h.chain.paused.Store(false)
	assert.Equal(t, anchored, h.ask(Query{Fresh: true}).Records[0])
}

package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newLog(t testing.TB) *Log { return Open(filepath.Join(t.TempDir(), "home", "audit")) }

func add(t testing.TB, log *Log, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		require.NoError(t, log.Append(Event{Time: time.UnixMilli(1), Tool: tool, Session: "s", Reason: "IN_BLOCKED_TOOLS", Public: PublicTool}))
	}
}

func collect(t testing.TB, records iter.Seq2[Record, error]) (all []Record) {
	t.Helper()
	for record, err := range records {
		require.NoError(t, err)
		all = append(all, record)
	}
	return all
}

// tools lists the log's tool names, marks those that are not from the journal,
// and checks that no sequence is missing.
func tools(t testing.TB, log *Log) (names []string) {
	t.Helper()
	for i, record := range collect(t, log.List(Filter{})) {
		require.EqualValues(t, i, record.Sequence)
		switch {
		case record.Outcome == Lost:
			names = append(names, "(lost)")
		case record.Redacted:
			names = append(names, "("+record.BlockedTool+")")
		default:
			names = append(names, record.BlockedTool)
		}
	}
	return names
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func edit(t testing.TB, path string, change func(string) string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(change(read(t, path))), 0o600))
}

func replacing(old, with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}

func TestAnUnusedLogCreatesNothing(t *testing.T) {
	log := newLog(t)
	assert.Empty(t, collect(t, log.List(Filter{})))
	assert.Empty(t, collect(t, log.Observed(Filter{})))
	assert.Zero(t, seal(t, log))
	require.NoError(t, log.Close())
	assert.NoDirExists(t, filepath.Dir(log.Dir()))
}

func TestListGivesEveryFieldInClear(t *testing.T) {
	log := newLog(t)
	require.NoError(t, log.Append(Event{
		Time: time.UnixMilli(1700000000123), SkillID: "defi-reader", AgentID: "monitor", Session: "s1", Tool: "Read",
		Resource: "/etc/hosts", Reason: "OUT_OF_SCOPE", Rule: "Read(./**)", Mode: "audit", ManifestHash: storage.Hash{1}, Ran: true,
	}))
	seal(t, log)
	got, err := json.Marshal(collect(t, Open(log.Dir()).List(Filter{})))
	require.NoError(t, err)
	assert.JSONEq(t, `[{"format":1,"sequence":0,"timestamp":1700000000123,"skillId":"defi-reader","blockedTool":"Read",
		"agentId":"monitor","sessionId":"s1","reason":"OUT_OF_SCOPE","resource":"/etc/hosts","rule":"Read(./**)",
		"mode":"audit","outcome":"ran","manifestHash":"`+storage.Hash{1}.String()+`"}]`, string(got))
}

func TestFilter(t *testing.T) {
	log := newLog(t)
	long := strings.Repeat("é", maxName)
	for i, event := range []Event{
		{SkillID: "a", AgentID: "x", Reason: "OUT_OF_SCOPE"},
		{SkillID: "a", AgentID: "y", Reason: "POLICY_DENIED"},
		{SkillID: long, AgentID: "x", Reason: "POLICY_DENIED"},
	} {
		event.Time = time.UnixMilli(int64(i + 1))
		require.NoError(t, log.Append(event))
	}
	for filter, want := range map[Filter][]int64{
		{SkillID: "a"}:               {0, 1},
		{SkillID: long}:              {2},
		{AgentID: "x"}:               {0, 2},
		{Reason: "POLICY_DENIED"}:    {1, 2},
		{SkillID: "a", AgentID: "y"}: {1},
		{Since: time.UnixMilli(2)}:   {1, 2},
		{Until: time.UnixMilli(2)}:   {0, 1},
		{SkillID: "b"}:               nil,
	} {
		var got []int64
		for _, record := range collect(t, log.List(filter)) {
			got = append(got, record.Sequence)
		}
		assert.Equal(t, want, got, "%+v", filter)
	}
}

func TestConcurrentAppendsAreAllKept(t *testing.T) {
	first := newLog(t)
	logs := []*Log{first, Open(first.Dir()), Open(first.Dir())}
	var want []string
	var writers sync.WaitGroup
	for i := range 500 {
		want = append(want, fmt.Sprint(i))
		writers.Go(func() { assert.NoError(t, logs[i%len(logs)].Append(Event{Tool: fmt.Sprint(i)})) })
	}
	writers.Wait()
	assert.ElementsMatch(t, want, tools(t, first))
}

func TestAnyTextMakesOneBoundedLine(t *testing.T) {
	pieces := []string{"a", "é", "😀", "\x00", "\n", "\r", "\x1b", `"`, `\`, "<", "\u2028", "\xff", "\xe2\x80", `,"check":"`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var unit string
		for range random.IntN(6) {
			unit += pieces[random.IntN(len(pieces))]
		}
		text := strings.Repeat(unit, 1<<random.IntN(14))
		want := Event{SkillID: text, AgentID: text, Session: text, Tool: text, Resource: text, Reason: text, Rule: text, Mode: text}.entry()
		line := want.draft().appendLine(nil, 0)
		require.Less(t, len(line), maxLine)
		require.Equal(t, len(line)-1, bytes.IndexAny(line, "\n\r"))
		got, err := parseEntry(line[:len(line)-1])
		require.NoError(t, err)
		require.Equal(t, want, got)
		encoded, err := json.Marshal(want.Record)
		require.NoError(t, err)
		require.Equal(t, encoded, want.appendLeaf(nil))
		require.LessOrEqual(t, len(got.BlockedTool), maxName)
		if utf8.ValidString(text) && len(text) <= maxName {
			require.Equal(t, text, got.BlockedTool)
		}
	}
}

func TestThePlainCodecAgreesWithJSON(t *testing.T) {
	want := distinct(1).entry()
	want.Sequence, want.Fold = 7, 8
	got, ok := decodePlain(append(appendNumber(nil, lineStart, 7), want.draft()...))
	require.True(t, ok)
	assert.Equal(t, want, got)

	want.Count, want.LastTimestamp, want.Coarse, want.Part = 2, 3, true, 4
	got, err := parseEntry(bytes.TrimSpace(want.draft().appendLine(nil, 7)))
	require.NoError(t, err)
	assert.Equal(t, want, got)
	encoded, err := json.Marshal(want.Record)
	require.NoError(t, err)
	assert.Equal(t, string(encoded), string(want.appendLeaf(nil)))
}

func TestATornTailIsRecoveredAtEveryLength(t *testing.T) {
	log := newLog(t)
	clock := stopClock(log)
	add(t, log, "a", "b")
	whole := read(t, log.path(journalFile))
	second := strings.Index(whole, "\n") + 1
	for length := range len(whole) {
		*clock = clock.Add(time.Second) // no flood
		var want []string
		if length >= second-1 {
			want = append(want, "a")
		}
		if length == len(whole)-1 {
			want = append(want, "b")
		}
		edit(t, log.path(journalFile), func(string) string { return whole[:length] })
		remove(t, log, meterName) // a writer that is killed never notes its line there
		require.Equal(t, want, tools(t, log), "length %d", length)
		add(t, log, "c")
		require.Equal(t, append(want, "c"), tools(t, log), "length %d", length)
		for line := range strings.Lines(read(t, log.path(journalFile))) {
			require.True(t, json.Valid([]byte(line)), line)
		}
	}
}

func TestAChangedJournal(t *testing.T) {
	dropLine := func(n int) func(string) string {
		return func(text string) string { return strings.Replace(text, strings.SplitAfter(text, "\n")[n], "", 1) }
	}
	for name, c := range map[string]struct {
		change           func(string) string
		unsealed, sealed string
	}{
		"zeros after a power cut": {func(s string) string { return s + strings.Repeat("\x00", 3*maxLine) }, "a b c d", "a b c d"},
		"saved with CRLF":         {replacing("\n", "\r\n\r\n"), "a b c d", "a b c d"},
		"middle line altered":     {replacing(`"b"`, `"x"`), "a (lost) c d", "a (b) c d"},
		"last line altered":       {replacing(`"c"`, `"x"`), "a b (lost) d", "a b (c) d"},
		"line made endless":       {replacing(`"b"`, strings.Repeat("x", 3*maxLine)), "a (lost) c d", "a (b) c d"},
		"first line removed":      {dropLine(0), "(lost) b c d", "(a) b c d"},
		"cut short":               {dropLine(2), "a b (lost) d", "a b (c) d"},
		"emptied":                 {func(string) string { return "" }, "(lost) (lost) (lost) d", "(a) (b) (c) d"},
	} {
		for sealed, want := range map[bool]string{false: c.unsealed, true: c.sealed} {
			t.Run(fmt.Sprint(name, "/sealed=", sealed), func(t *testing.T) {
				log := newLog(t)
				add(t, log, "a", "b", "c")
				if sealed {
					seal(t, log)
				}
				edit(t, log.path(journalFile), c.change)
				add(t, log, "d")
				assert.Equal(t, strings.Fields(want), tools(t, log))
				assert.EqualValues(t, len(strings.Fields(want)), seal(t, log).Size)
				assert.Equal(t, strings.Fields(want), tools(t, log))
				assert.Contains(t, read(t, log.path(treeFile)), `"blockedTool":"d"`)
			})
		}
	}
}

func TestANewerFormatIsRefusedAndKept(t *testing.T) {
	log := newLog(t)
	add(t, log, "a")
	edit(t, log.path(journalFile), func(text string) string {
		body := `{"format":2,"sequence":"one"`
		return text + body + string(durable.AppendCheck(nil, []byte(body))) + "\n"
	})
	before := read(t, log.path(journalFile))
	require.ErrorIs(t, log.Append(Event{}), durable.ErrNewerFormat)
	var last error
	for _, last = range log.List(Filter{}) {
		continue
	}
	require.ErrorIs(t, last, durable.ErrNewerFormat)
	assert.Equal(t, before, read(t, log.path(journalFile)))
}

func TestAFolderThatCannotBeMade(t *testing.T) {
	log := newLog(t)
	home := filepath.Dir(log.Dir())
	require.NoError(t, os.WriteFile(home, nil, 0o600))
	require.ErrorContains(t, log.Append(Event{}), log.Dir())
	log.Observe(Event{})
	require.ErrorContains(t, log.Close(), "allowed call")

	require.NoError(t, os.Remove(home))
	add(t, log, "a")
	assert.Equal(t, []string{"a"}, tools(t, log))
}

func TestAllowedCallsRotateWithoutEvictingViolations(t *testing.T) {
	first := newLog(t)
	logs := []*Log{first, Open(first.Dir())}
	add(t, first, "violation")
	const limit, calls = 2000, 200
	for i := range calls {
		logs[i%2].allowed.limit = limit
		logs[i%2].Observe(Event{Tool: fmt.Sprint(i)})
	}
	for _, log := range logs {
		require.NoError(t, log.Close())
	}
	kept := collect(t, first.Observed(Filter{}))
	require.Greater(t, len(kept), 10)
	for i, call := range kept {
		assert.Equal(t, fmt.Sprint(calls-len(kept)+i), call.BlockedTool)
		assert.Equal(t, Allowed, call.Outcome)
	}
	assert.Less(t, len(read(t, first.path(allowedFile)))+len(read(t, first.path(allowedOldFile))), 2*(limit+250))
	assert.Equal(t, []string{"violation"}, tools(t, first))
	assert.EqualValues(t, 1, seal(t, first).Size)
}

func TestATornAllowedCallSpoilsNoOther(t *testing.T) {
	log := newLog(t)
	log.Observe(Event{Tool: "a"})
	require.NoError(t, log.Close())
	edit(t, log.path(allowedFile), func(text string) string { return text + text[:20] })
	log = Open(log.Dir())
	log.Observe(Event{Tool: "b"})
	require.NoError(t, log.Close())
	assert.Len(t, collect(t, log.Observed(Filter{})), 2)
}

func TestTheLastRecordsAreFoundFromTheEnd(t *testing.T) {
	log := newLog(t)
	burst(t, log, 3000, func(i int) Event { e := distinct(i); e.SkillID = fmt.Sprint("é\"", i%500); return e })
	seal(t, log)
	for range 2 {
		for filter, most := range map[Filter]int64{{}: 3, {SkillID: "é\"7"}: 3000, {AgentID: "nobody"}: 3000} {
			all := slices.DeleteFunc(collect(t, log.List(Filter{})), func(r Record) bool { return !filter.Match(r) })
			from, err := log.Back(3, filter)
			require.NoError(t, err)
			assert.LessOrEqual(t, 3000-from, most)
			filter.From = from
			got := collect(t, log.List(filter))
			require.GreaterOrEqual(t, len(got), min(3, len(all)))
			assert.ElementsMatch(t, all[len(all)-len(got):], got)
		}
		require.NoError(t, os.RemoveAll(log.path(journalFile)))
	}
}

func TestALeafIsReadAsJSONReadsIt(t *testing.T) {
	record := distinct(1).entry().Record
	leaf := string(record.appendLeaf(nil))
	for _, text := range []string{leaf, leaf[:len(leaf)-1], strings.Replace(leaf, `ce":0`, `ce":+0`, 1), strings.Replace(leaf, "srv", "\xff", 1), strings.Replace(leaf, "srv", "\t", 1)} {
		want := Record{Redacted: true}
		got, err := ParseLeaf([]byte(text))
		if json.Unmarshal([]byte(text), &want) != nil {
			assert.Error(t, err, text)
		} else {
			assert.Equal(t, want, got)
		}
	}
}

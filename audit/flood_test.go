package audit

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stopClock makes the log's time stand at what the result points to.
func stopClock(log *Log) *time.Time {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	log.now = func() time.Time { return now }
	return &now
}

// burst commits n events, in groups as concurrent callers would.
func burst(t testing.TB, log *Log, n int, event func(int) Event) {
	t.Helper()
	var group []draft
	for i := range n {
		if group = append(group, event(i).entry().draft()); len(group) == 500 || i == n-1 {
			require.NoError(t, log.commit(group))
			group = nil
		}
	}
}

func alike(i int) Event { return Event{Tool: "loop", Time: time.UnixMilli(int64(i + 1))} }

func totals(t testing.TB, log *Log) map[Outcome]int64 {
	t.Helper()
	sums := map[Outcome]int64{}
	for _, record := range collect(t, log.List(Filter{})) {
		sums[record.Outcome] += record.Violations()
	}
	return sums
}

func verified(t testing.TB, log *Log, trusted ...Checkpoint) Verified {
	t.Helper()
	got, err := log.Verify(t.Context(), trusted...)
	require.NoError(t, err)
	return got
}

func TestAFloodIsFoldedAcrossProcesses(t *testing.T) {
	log := newLog(t)
	for i := range floodRate + 20 {
		require.NoError(t, Open(log.Dir()).Append(alike(i)))
	}
	records := collect(t, log.List(Filter{}))
	require.Len(t, records, floodRate+1)
	want := Record{
		Format: 1, Sequence: floodRate, BlockedTool: "loop", Outcome: Blocked,
		Timestamp: floodRate + 1, LastTimestamp: floodRate + 20, Count: 20, Pending: true,
	}
	assert.Equal(t, want, records[floodRate])
	assert.EqualValues(t, floodRate+1, verified(t, log).Records)

	assert.EqualValues(t, floodRate+1, seal(t, log).Size)
	want.Pending = false
	assert.Equal(t, []Record{want}, collect(t, log.List(Filter{Since: time.UnixMilli(floodRate + 20)})))
	assert.Contains(t, read(t, log.path(treeFile)), `"count":20,"lastTimestamp":120}`)
	assert.NoFileExists(t, log.path(repeatsFile))
	verified(t, log)
}

func TestALastingFloodMakesARecordAMinuteForEachOutcome(t *testing.T) {
	log := newLog(t)
	clock := stopClock(log)
	for range 5 {
		burst(t, log, 3000, func(i int) Event { return Event{Tool: "loop", Ran: i%3 == 0} })
		assert.Less(t, strings.Count(read(t, log.path(repeatsFile)), "\n"), compactAt+500)
		*clock = clock.Add(time.Minute)
	}
	assert.EqualValues(t, 2*(floodRate+5), verified(t, log).Records)
	assert.Equal(t, map[Outcome]int64{Blocked: 10000, Ran: 5000}, totals(t, log))

	*clock = clock.Add(time.Minute)
	burst(t, log, floodRate, func(int) Event { return Event{Tool: "loop"} })
	assert.EqualValues(t, 3*floodRate+10, verified(t, log).Records, "after a quiet minute they are separate again")
}

func TestDistinctViolationsAreNotFolded(t *testing.T) {
	log := newLog(t)
	burst(t, log, 100_000, distinct)
	size, err := log.Size()
	require.NoError(t, err)
	assert.EqualValues(t, 100_000, size)
	assert.NoFileExists(t, log.path(repeatsFile))
	assert.Less(t, 10*len(read(t, log.path(journalFile))), maxDailyBytes, "a million fit in a day")
}

func TestAVaryingLoopIsBoundedByTheDay(t *testing.T) {
	for name, c := range map[string]struct {
		event   func(int) Event
		records int64
		skill   string
	}{
		"resources":  {distinct, 2, "defi-reader"},
		"everything": {func(i int) Event { return Event{SkillID: fmt.Sprint(i), Tool: fmt.Sprint(i)} }, coarseKinds + 2, ""},
	} {
		t.Run(name, func(t *testing.T) {
			log := newLog(t)
			clock := stopClock(log)
			log.dailyBytes = 1
			add(t, log, "a")
			burst(t, log, 4000, func(i int) Event {
				event := c.event(i)
				event.Ran = i%4 == 0
				return event
			})
			assert.Equal(t, 1+c.records, seal(t, log).Size)
			assert.Equal(t, map[Outcome]int64{Blocked: 3001, Ran: 1000}, totals(t, log))
			last := collect(t, log.List(Filter{}))[c.records]
			assert.True(t, last.Coarse)
			assert.Empty(t, last.Resource)
			assert.Equal(t, c.skill, last.SkillID)
			verified(t, log)

			*clock = clock.Add(24 * time.Hour)
			add(t, log, "b")
			assert.False(t, collect(t, log.List(Filter{}))[c.records+1].Coarse)
		})
	}
}

func TestAnInterruptedMoveCountsNothingTwice(t *testing.T) {
	log := newLog(t)
	burst(t, log, 3*(floodRate+5), func(i int) Event { return Event{Tool: fmt.Sprint(i % 3)} })
	before, repeats := len(read(t, log.path(journalFile))), read(t, log.path(repeatsFile))
	meter := read(t, log.path(meterName))
	require.NoError(t, log.moveRepeats(true))
	whole := read(t, log.path(journalFile))
	for length := before; length <= len(whole); length++ {
		if length%29 != 0 && !strings.Contains(whole[length-1:min(length+1, len(whole))], "\n") {
			continue
		}
		require.NoError(t, os.WriteFile(log.path(journalFile), []byte(whole[:length]), 0o600))
		require.NoError(t, os.WriteFile(log.path(repeatsFile), []byte(repeats), 0o600))
		require.NoError(t, os.WriteFile(log.path(meterName), []byte(meter), 0o600))
		require.EqualValues(t, 315, totals(t, log)[Blocked], "length %d", length)
		require.NoError(t, log.Append(Event{Tool: "0"}))
		require.NoError(t, log.Append(distinct(length)))
		require.EqualValues(t, 317, totals(t, log)[Blocked], "length %d", length)
		verified(t, log)
	}
}

func TestADamagedRepeatIsSealedAsLost(t *testing.T) {
	log := newLog(t)
	burst(t, log, floodRate+3, alike)
	edit(t, log.path(repeatsFile), replacing(`"timestamp":102`, `"timestamp":7`))
	seal(t, log)
	assert.Equal(t, map[Outcome]int64{Blocked: floodRate + 2, Lost: 1}, totals(t, log))
}

func TestRepeatsThatAreCutOffAreCountedAsLost(t *testing.T) {
	for kept := range int64(5) {
		log := newLog(t)
		stopClock(log)
		burst(t, log, floodRate+5, alike)
		edit(t, log.path(repeatsFile), byLine(func(l []string) []string { return append(l[:kept], l[kept][:9]) }))
		requireDamage(t, log, Damage{File: repeatsFile, Line: kept + 1, Sequence: kept, What: cutShort})
		burst(t, log, 2*compactAt, alike)
		seal(t, log)
		assert.Equal(t, map[Outcome]int64{Blocked: floodRate + kept + 2*compactAt, Lost: 5 - kept}, totals(t, log))
		assert.EqualValues(t, 1, verified(t, log).Lost)
	}
}

func TestAClockThatJumpsLosesAndRefillsNothing(t *testing.T) {
	log := newLog(t)
	clock := stopClock(log)
	log.dailyBytes = 1
	for i, step := range []struct {
		days   int
		coarse bool
	}{{0, false}, {-3, true}, {36500, false}, {-36500, true}, {1, false}} {
		*clock = clock.AddDate(0, 0, step.days)
		require.NoError(t, log.Append(Event{Time: *clock, Tool: fmt.Sprint(i)}))
		seal(t, log)
		records := collect(t, log.List(Filter{}))
		require.Len(t, records, i+1)
		assert.Equal(t, fmt.Sprint(i), records[i].BlockedTool)
		assert.Equal(t, step.coarse, records[i].Coarse, "step %d", i)
	}
	assert.Len(t, collect(t, log.List(Filter{Since: clock.AddDate(0, 0, 1)})), 2)
	verified(t, log)
}

// Each writer floods with a tool of its own, and prints a line for each violation
// that is acknowledged. So its total is that, or one more.
func TestCountsAreExactUnderKills(t *testing.T) {
	const dirKey, toolKey = "AUDIT_TEST_FLOOD_DIR", "AUDIT_TEST_FLOOD_TOOL"
	if dir := os.Getenv(dirKey); dir != "" {
		for i := 1; ; i++ {
			require.NoError(t, Open(dir).Append(Event{Tool: os.Getenv(toolKey)}))
			fmt.Println()
			if i%7 == 0 {
				require.NoError(t, Open(dir).moveRepeats(true))
			}
		}
	}

	log := newLog(t)
	acknowledged := make([]int64, 12)
	var writers sync.WaitGroup
	for lane := range 3 {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(lane)))
			for n := lane; n < len(acknowledged); n += 3 {
				burst(t, log, floodRate, func(int) Event { return Event{Tool: fmt.Sprint(n)} })
				child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
				child.Env = append(os.Environ(), dirKey+"="+log.Dir(), fmt.Sprint(toolKey, "=", n))
				out, err := child.StdoutPipe()
				if !assert.NoError(t, err) || !assert.NoError(t, child.Start()) {
					return
				}
				killAt := 10 + random.Int64N(30)
				for lines := bufio.NewScanner(out); lines.Scan(); {
					assert.Empty(t, lines.Text())
					if acknowledged[n]++; acknowledged[n] == killAt {
						_, err := log.Verify(t.Context())
						assert.NoError(t, err)
						assert.NoError(t, child.Process.Kill())
					}
				}
				assert.Error(t, child.Wait())
			}
		})
	}
	writers.Wait()
	seal(t, log)
	verified(t, log)
	sums := map[string]int64{}
	for _, record := range collect(t, log.List(Filter{})) {
		sums[record.BlockedTool] += record.Violations()
	}
	for n, want := range acknowledged {
		assert.Contains(t, []int64{want, want + 1}, sums[fmt.Sprint(n)]-floodRate, "writer %d", n)
	}
}

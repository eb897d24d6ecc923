//go:build anvil

package fleet

import (
	"context"
	"fmt"
	"iter"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet/redistest"
	"github.com/clawguard/clawguard/internal/network"
)

func settingsOf(t *testing.T, home string) *config.Settings {
	settings, err := config.Load(config.Options{Home: home, Getenv: func(string) string { return "" }})
	require.NoError(t, err)
	return settings
}

func newHome(t *testing.T) anchor.Local {
	settings := settingsOf(t, t.TempDir())
	client := network.New(settings)
	t.Cleanup(func() { client.Close() })
	return anchor.Local{Log: audit.Open(settings.Home.AuditDir()), Network: client, Home: settings.Home}
}

// violate records n violations, of which no two are alike.
func violate(t *testing.T, home anchor.Local, n int) {
	var writers sync.WaitGroup
	for i := range n {
		writers.Go(func() {
			assert.NoError(t, home.Log.Append(audit.Event{Tool: fmt.Sprint("tool", i), SkillID: "skill", Reason: "POLICY_DENIED"}))
		})
	}
	writers.Wait()
}

func listed(t *testing.T, logs Logs) (all []Violation) {
	for v, err := range logs.List(t.Context(), audit.Filter{}) {
		require.NoError(t, err)
		all = append(all, v)
	}
	return all
}

func running(t *testing.T, store *Redis, home anchor.Local) *Mirror {
	mirror := store.Mirror(audit.Open(home.Log.Dir()))
	var work sync.WaitGroup
	work.Go(func() { mirror.Run(t.Context(), home) })
	t.Cleanup(work.Wait)
	return mirror
}

func TestTwoMirrorsOfOneFloodedHomeCountEachViolationOnce(t *testing.T) {
	store, home := connect(t, redistest.Start(t).URL), newHome(t)
	mirrors, reader := []*Mirror{running(t, store, home), running(t, store, home)}, Logs{Home: newHome(t), Redis: store}
	for round := range 4 {
		var writers sync.WaitGroup
		for i := range 20 {
			writers.Go(func() {
				for range 20 {
					assert.NoError(t, home.Log.Append(audit.Event{Tool: fmt.Sprint("tool", i%3), Reason: "POLICY_DENIED"}))
					mirrors[i%2].Await()
				}
			})
		}
		writers.Wait()
		var violations int64
		copied := listed(t, reader)
		for _, v := range copied {
			violations += v.Violations()
		}
		require.EqualValues(t, 400*(round+1), violations)
		if round == 1 {
			_, err := home.Log.Seal(t.Context()) // which ends the counting
			require.NoError(t, err)
		}
	}
	assert.Less(t, len(listed(t, reader)), 1000, "the flood is folded")
	assert.Len(t, listed(t, Logs{Home: home, Redis: store}), len(listed(t, reader)), "a home's own copy is not listed again")
}

func TestAMirrorCatchesUp(t *testing.T) {
	ctx, server, home := t.Context(), redistest.Start(t), newHome(t)
	store := connect(t, server.URL)
	mirror, reader := store.Mirror(home.Log), Logs{Home: newHome(t), Redis: store}
	same := func(after string) {
		require.NoError(t, mirror.Finish(ctx, home), after)
		require.Equal(t, listed(t, Logs{Home: home}), listed(t, reader), after)
	}
	same("nothing")
	assert.NoDirExists(t, home.Log.Dir())
	violate(t, home, 2*page)
	same("several pages")

	server.Kill()
	violate(t, home, 3)
	require.Error(t, mirror.Finish(ctx, home))
	var own int
	var last error
	for _, last = range (Logs{Home: home, Redis: store}).List(ctx, audit.Filter{}) {
		own++
	}
	require.Error(t, last)
	assert.Equal(t, 2*page+3+1, own, "the home's records come before the error")
	server.Restart()
	eventually(t, answers(t, store))
	same("an outage")

	require.NoError(t, server.Client.FlushAll(ctx).Err())
	same("Redis lost all")
	violate(t, home, 1)
	mirror = store.Mirror(home.Log)
	same("a restart")

	require.NoError(t, os.Rename(home.Log.Dir(), home.Log.Dir()+".old"))
	violate(t, home, 2)
	require.NoError(t, mirror.Finish(ctx, home))
	assert.Len(t, listed(t, reader), 2*page+4+2, "a log that was moved aside stays beside the new one")
}

func TestACopyKeepsTheNewestRecords(t *testing.T) {
	for _, limits := range []copyLimits{{records: 30, bytes: MaxCopiedBytes}, {records: MaxCopiedRecords, bytes: 8000}} {
		store, home := connect(t, redistest.Start(t).URL), newHome(t)
		mirror := store.Mirror(home.Log)
		mirror.limits = limits
		for _, n := range []int{3 * page, 7, 2 * page} {
			violate(t, home, n)
			require.NoError(t, mirror.Finish(t.Context(), home))
			all, kept := listed(t, Logs{Home: home}), listed(t, Logs{Home: newHome(t), Redis: store})
			require.InDelta(t, 25, len(kept), 25-1)
			assert.Equal(t, all[len(all)-len(kept):], kept)
			assert.EqualValues(t, len(kept), store.client.XLen(t.Context(), recordsKey(kept[0].Log)).Val())
		}
	}
}

func TestProofStatesReachTheCopy(t *testing.T) {
	ctx, store, home := t.Context(), connect(t, redistest.Start(t).URL), newHome(t)
	violate(t, home, 1)
	status, err := anchor.NewShipper(home.Log, home.Network, settingsOf(t, string(home.Home))).Sync(ctx)
	require.NoError(t, err)
	violate(t, home, 1)
	_, err = home.Log.Seal(ctx)
	require.NoError(t, err)
	violate(t, home, 1)
	require.NoError(t, store.Mirror(home.Log).Finish(ctx, home))

	for _, logs := range []Logs{{Home: home}, {Home: newHome(t), Redis: store}} {
		var proofs []string
		for _, v := range listed(t, logs) {
			assert.Equal(t, status.Log.String(), v.Log)
			proofs = append(proofs, v.Proof)
		}
		assert.Equal(t, []string{Anchored, Sealed, Pending}, proofs)
	}
}

func TestLogsAreInterleavedFilteredAndFollowed(t *testing.T) {
	store, homes := connect(t, redistest.Start(t).URL), []anchor.Local{newHome(t), newHome(t), newHome(t)}
	write := func(home int, second int64, skill string) {
		require.NoError(t, homes[home].Log.Append(audit.Event{Time: time.Unix(second, 0), Tool: fmt.Sprint(second), SkillID: skill}))
		require.NoError(t, store.Mirror(homes[home].Log).Finish(t.Context(), homes[home]))
	}
	for i, home := range []int{1, 0, 2, 2, 0, 1} {
		write(home, int64(i+1), "wanted")
		write(home, int64(i+1), "other")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	next, stop := iter.Pull2(Logs{Home: homes[0], Redis: store}.Follow(ctx, audit.Filter{SkillID: "wanted"}))
	defer stop()
	read := func(n int) string {
		var tools []string
		for range n {
			v, err, _ := next()
			require.NoError(t, err)
			tools = append(tools, v.BlockedTool)
		}
		return strings.Join(tools, " ")
	}
	assert.Equal(t, "1 2 3 4 5 6", read(6))
	write(2, 7, "wanted")
	write(0, 8, "wanted")
	assert.Equal(t, "7 8", read(2))
	cancel()
	_, err, more := next()
	require.NoError(t, err)
	assert.False(t, more)
}

func TestSinceSkipsOnlyOlderRecordsOfACopy(t *testing.T) {
	server := redistest.Start(t)
	ctx, store, home := t.Context(), connect(t, server.URL), newHome(t)
	start := time.Now().Add(-24 * time.Hour)
	for i, minute := range []int{0, 1, 2, 3, 10, 4, 5, 11, 12, 6} { // its clock jumped
		require.NoError(t, home.Log.Append(audit.Event{Time: start.Add(time.Duration(minute) * time.Minute), Tool: fmt.Sprint(i, `"timestamp":9999999999999`)}))
	}
	require.NoError(t, store.Mirror(home.Log).Finish(ctx, home))
	copies, err := store.Copies(ctx)
	require.NoError(t, err)
	for minute, want := range map[int][2]int{-1: {0, 10}, 2: {2, 8}, 5: {4, 5}, 11: {7, 2}, 13: {10, 0}} {
		since, found := start.Add(time.Duration(minute)*time.Minute), 0
		for _, err := range (Logs{Home: newHome(t), Redis: store}).List(ctx, audit.Filter{Since: since}) {
			require.NoError(t, err)
			found++
		}
		assert.Equal(t, want, [2]int{int(store.seek(ctx, copies[0], since)), found}, "where it starts, and what it lists, since minute %d", minute)
	}
}

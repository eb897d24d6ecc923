package teamview_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamview"
	"github.com/clawguard/clawguard/registry"
)

func TestCountsReadEachFileOnceAndCountEachRecordOnce(t *testing.T) {
	h := hubtest.Serve(t)
	settings, err := config.Load(config.Options{Home: string(h.Home), Getenv: func(string) string { return "" }})
	require.NoError(t, err)
	client := registry.New(settings)
	defer client.Close()
	watcher := teamview.NewWatcher(client)
	watcher.Patience = time.Minute
	count := func(period time.Duration, afresh bool) (byMember map[string]int64, faults []string) {
		seen, err := watcher.Look(t.Context())
		require.NoError(t, err)
		require.NoError(t, seen.Unconfirmed)
		counts := watcher.Count(t.Context(), seen, teamview.Since(period), afresh)
		require.Empty(t, counts.Problem)
		byMember = map[string]int64{}
		for _, c := range counts.Members {
			byMember[c.Member] = c.Violations
		}
		return byMember, counts.Faults
	}
	expect := func(period time.Duration, afresh bool, want map[string]int64) {
		t.Helper()
		got, faults := count(period, afresh)
		assert.Equal(t, want, got)
		assert.Empty(t, faults)
	}

	conn, err := h.Join(t, "dana", team.Reader).Conn()
	require.NoError(t, err)
	dana := hubtest.NewSimulatedLog(conn, "dana")
	ago := func(age time.Duration) int64 { return time.Now().Add(-age).UnixMilli() }
	dana.Add(audit.Record{Timestamp: ago(40 * 24 * time.Hour)}, audit.Record{Timestamp: ago(3 * time.Hour)}, audit.Record{Timestamp: ago(2 * time.Hour), LastTimestamp: ago(0), Count: 7})
	require.NoError(t, dana.Send(t.Context()))
	expect(time.Hour, false, map[string]int64{"dana": 7})
	expect(teamview.LongestPeriod, false, map[string]int64{"dana": 8})

	lee := hubclient.Shipper{Member: h.Join(t, "lee", team.Reader), Warn: func(string) {}}
	require.NoError(t, audit.Open(lee.Member.Home.AuditDir()).Append(audit.Event{Tool: "file.read", Reason: "OUT_OF_SCOPE"}))
	require.NoError(t, lee.Flush(t.Context()))
	expect(0, false, map[string]int64{"dana": 9, "lee": 1})

	// What has been counted is not read again, so only a fresh count finds that it is lost.
	require.NoError(t, os.RemoveAll(h.Home.Path("hub", "private")))
	expect(0, false, map[string]int64{"dana": 9, "lee": 1})
	require.NoError(t, lee.Sync(t.Context()))
	expect(0, false, map[string]int64{"dana": 9, "lee": 1})
	got, faults := count(0, true)
	assert.Equal(t, map[string]int64{"lee": 1}, got)
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0], "is missing or damaged")
}

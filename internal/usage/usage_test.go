package usage

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/storage"
)

var (
	weather = grants.Version{ID: "weather", Digest: storage.Hash{1}, Dir: "/skills/weather"}
	host    = policy.Used{Entry: "WebFetch", Target: "a.example"}
)

func newStore(t *testing.T) (Store, *time.Time) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	return Store{Home: config.Home(t.TempDir()), Now: func() time.Time { return now }}, &now
}

func note(used ...policy.Used) Note { return Note{Skills: []grants.Version{weather}, Used: used} }

func find(t *testing.T, s Store, v grants.Version) Record {
	record, err := s.Find(v)
	require.NoError(t, err)
	return record
}

func TestAKnownUseIsWrittenOnceAnHour(t *testing.T) {
	s, now := newStore(t)
	first := *now
	require.NoError(t, s.Add(note(host)))
	before, err := os.Stat(s.file("weather"))
	require.NoError(t, err)
	*now = now.Add(Precision - time.Second)
	require.NoError(t, s.Add(note(host)))
	after, err := os.Stat(s.file("weather"))
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))

	*now = now.Add(time.Second)
	require.NoError(t, s.Add(note(host)))
	assert.Equal(t, []Use{{host, first, *now}}, find(t, s, weather).Uses)
}

func TestARecordFollowsTheFiles(t *testing.T) {
	s, _ := newStore(t)
	require.NoError(t, s.Add(note(host)))
	moved, edited := weather, weather
	moved.Dir, edited.Digest = "/elsewhere", storage.Hash{2}
	assert.Len(t, find(t, s, moved).Uses, 1)
	assert.Zero(t, find(t, s, edited))
	require.NoError(t, s.Forget(t.Context(), edited))
	assert.NoFileExists(t, s.file("weather"))
}

func TestARecordIsBoundedAndKeepsEveryEntry(t *testing.T) {
	s, now := newStore(t)
	var many []policy.Used
	for i := range 3000 {
		many = append(many, policy.Used{Entry: fmt.Sprint("entry", i/100), Target: fmt.Sprint("/file\xff", i)})
	}
	require.NoError(t, s.Add(note(many...)))
	record, entries := find(t, s, weather), map[string]bool{}
	for _, u := range record.Uses {
		entries[u.Entry] = true
	}
	assert.Len(t, entries, 30)
	assert.LessOrEqual(t, len(record.Uses), maxNamed+30)
	assert.False(t, record.add(note(many...), *now), "it is all known")
	assert.Zero(t, record.Lost)

	late := policy.Used{Entry: "entry0", Target: "/late"}
	assert.True(t, record.add(note(late), now.Add(2*staleAfter)))
	assert.GreaterOrEqual(t, record.index(late), 0, "a stale target makes room")

	for i := range 2 * maxVersions {
		require.NoError(t, s.Add(Note{Skills: []grants.Version{{ID: "weather", Digest: storage.Hash{2, byte(i)}}}}))
	}
	all, err := s.All()
	require.NoError(t, err)
	assert.Len(t, all, maxVersions)
}

func TestAFailureIsRemembered(t *testing.T) {
	s, now := newStore(t)
	require.NoError(t, os.WriteFile(s.Home.Path("usage"), nil, 0o600))
	require.Error(t, s.Add(note(host)))
	require.NoError(t, os.Remove(s.Home.Path("usage")))
	require.NoError(t, s.Add(note()))
	assert.Equal(t, *now, find(t, s, weather).Lost)
}

func TestADamagedRecordStartsAfreshAndANewerOneStays(t *testing.T) {
	s, now := newStore(t)
	require.NoError(t, s.Add(note(host)))
	require.NoError(t, os.WriteFile(s.file("weather"), []byte("{"), 0o600))
	_, err := s.Find(weather)
	require.ErrorContains(t, err, "delete it")
	*now = now.Add(time.Minute)
	require.NoError(t, s.Add(note()))
	assert.Equal(t, *now, find(t, s, weather).Since)

	require.NoError(t, os.WriteFile(s.file("weather"), []byte(`{"format":9}`), 0o600))
	require.ErrorContains(t, s.Add(note(host)), "format 9")
}

// An engine makes a new watcher at each edit of its policy, and the old one holds the old policy.
func TestAWatcherThatIsDroppedIsFreed(t *testing.T) {
	s, _ := newStore(t)
	w := &Watcher{Store: s, Begin: func(bool) Note { return note() }, Failed: func(err error) { t.Error(err) }}
	w.NoteUse([]policy.Used{host})
	dropped := weak.Make(w)
	runtime.GC()
	assert.Nil(t, dropped.Value())
}

func TestAWatcher(t *testing.T) {
	s, _ := newStore(t)
	w := &Watcher{Store: s, Begin: func(bool) Note { return note() }, Failed: func(err error) { t.Error(err) }}
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() { w.Note([]policy.Used{host, {Entry: fmt.Sprint("tool", i)}}, false) })
	}
	calls.Wait()
	assert.Len(t, find(t, s, weather).Uses, 9)
	known := []policy.Used{host}
	assert.Zero(t, testing.AllocsPerRun(10, func() { w.Note(known, false) }))

	require.NoError(t, os.Remove(s.file("weather")))
	w.Note(nil, true)
	record := find(t, s, weather)
	assert.Len(t, record.Uses, 9, "what it will not note again comes back")
	assert.NotZero(t, record.Unconfined)
}

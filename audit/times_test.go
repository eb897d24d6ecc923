package audit

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/durable"
)

// timedLog returns a log with blocks of four records, and one record at each second. The last two are not sealed.
func timedLog(t testing.TB, seconds ...int64) *Log {
	log := newLog(t)
	log.blockSize = 4
	for i, second := range seconds {
		require.NoError(t, log.Append(Event{Time: time.Unix(second, 0), Tool: fmt.Sprint("tool", i)}))
		if i%9 == 8 && i < len(seconds)-2 || i == len(seconds)-3 {
			_, err := log.Seal(t.Context())
			require.NoError(t, err)
		}
	}
	return log
}

func since(t *testing.T, log *Log, second int64) (sequences []int64) {
	for _, record := range collect(t, log.List(Filter{Since: time.Unix(second, 0)})) {
		sequences = append(sequences, record.Sequence)
	}
	return sequences
}

func TestSinceIsExactWhateverTheClockDid(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5 {
		seconds := make([]int64, 30+random.IntN(8))
		for i := range seconds {
			seconds[i] = int64(100 + i)
			if random.IntN(6) == 0 {
				seconds[i] = 50 + random.Int64N(150)
			}
		}
		log := timedLog(t, seconds...)
		all := collect(t, log.List(Filter{}))
		for second := int64(49); second < 202; second++ {
			filter := Filter{Since: time.Unix(second, 0), From: random.Int64N(2) * random.Int64N(40)}
			want := slices.DeleteFunc(slices.Clone(all), func(r Record) bool { return !filter.Match(r) })
			require.True(t, slices.Equal(want, collect(t, log.List(filter))), "%+v in %v", filter, seconds)
		}
	}
}

func TestSinceReadsOnlyRecentBlocks(t *testing.T) {
	log := timedLog(t, 1, 2, 3, 4, 5, 99, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 50)
	v, err := log.openView()
	require.NoError(t, err)
	defer v.close()
	runs := log.runs(v, 0, Filter{Since: time.Unix(20, 0)})
	require.Len(t, runs, 2)
	assert.Equal(t, []int64{4, 8, 16}, []int64{runs[0].from, runs[0].end, runs[1].from})

	edit(t, log.path(journalFile), replacing("tool5", "toolX"))
	records := collect(t, log.List(Filter{Since: time.Unix(20, 0)}))
	require.Len(t, records, 2)
	assert.True(t, records[0].Redacted, "damage within the period still shows")
}

func TestAFoldedRecordIsAsRecentAsItsLastViolation(t *testing.T) {
	for _, r := range []Record{{Timestamp: 9}, {Timestamp: 5, LastTimestamp: 9, Count: 2}, {Timestamp: 5, LastTimestamp: 9, Count: 2, Coarse: true}} {
		assert.EqualValues(t, 9, latestIn(append(r.appendLeaf(nil), '\n')), "%+v", r)
	}
}

func TestTimesAreIgnoredAndMadeAgainUnlessTheyFit(t *testing.T) {
	other := read(t, timedLog(t, 1, 1, 1, 1, 1, 1, 1).path(timesFile))
	for name, change := range map[string]func(string) string{
		"missing":         nil,
		"empty":           func(string) string { return "" },
		"altered":         replacing("9000", "1000"),
		"of another tree": func(string) string { return other },
	} {
		log := timedLog(t, 1, 9, 3, 4, 5, 6, 7)
		sound := read(t, log.path(timesFile))
		if change == nil {
			require.NoError(t, os.Remove(log.path(timesFile)))
		} else {
			edit(t, log.path(timesFile), change)
		}
		assert.Equal(t, []int64{1, 6}, since(t, log, 7), name)
		_, err := log.Verify(t.Context())
		require.NoError(t, err, name)
		_, err = log.Seal(t.Context())
		require.NoError(t, err)
		assert.Equal(t, sound, read(t, log.path(timesFile)), name)
	}
}

func TestVerifyFindsTimesThatHideARecord(t *testing.T) {
	log := timedLog(t, 1, 9, 3, 4, 5, 6, 7)
	var noted times
	require.NoError(t, durable.ReadJSON(log.path(timesFile), format, &noted))
	noted.Latest[0] = 4000
	require.NoError(t, durable.WriteJSON(log.path(timesFile), format, noted))
	_, err := log.Verify(t.Context())
	require.ErrorIs(t, err, ErrDamaged)
	assert.ErrorContains(t, err, "times.json hides record 1")
}

func FuzzTimes(f *testing.F) {
	log := timedLog(f, 1, 9, 3, 4, 5, 6, 7)
	sound, err := os.ReadFile(log.path(timesFile))
	require.NoError(f, err)
	f.Add(sound)
	f.Add(append(sound[:bytes.Index(sound, []byte(`"check"`))], `"unchecked":0}`...))
	f.Add([]byte(`{"format":1,"data":{"latest":[-1,0,9223372036854775807]}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		require.NoError(t, os.WriteFile(log.path(timesFile), text, 0o600))
		if found := since(t, log, 7); !slices.Equal(found, []int64{1, 6}) {
			_, err := log.Verify(t.Context())
			require.ErrorIs(t, err, ErrDamaged, "times that hide a record are damage")
		}
	})
}

package session

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASessionExpiresOnlyWhenIdle(t *testing.T) {
	counts := NewCounts(1)
	for _, step := range []struct {
		at      time.Duration
		session string
		left    bool
		err     error
	}{
		{0, "a", true, nil},
		{Idle - time.Minute, "a", false, nil},
		{Idle + time.Hour, "b", false, ErrFull}, // the denied call kept a alive
		{2 * Idle, "b", true, nil},
		{3 * Idle, "b", true, nil},
	} {
		counts.now = func() time.Duration { return step.at }
		left, err := counts.Take(t.Context(), "skill", step.session, 1, 1)
		require.Equal(t, step.err, err, step)
		require.Equal(t, step.left, left, step)
	}
}

func TestIdleSessionsAreDroppedAFewAtATime(t *testing.T) {
	const sessions = 100
	counts := NewCounts(sessions)
	take := func(i int) {
		left, err := counts.Take(t.Context(), "skill", strconv.Itoa(i), 1, 1)
		require.NoError(t, err)
		require.True(t, left)
	}
	counts.now = func() time.Duration { return 0 }
	for i := range sessions {
		take(i)
	}
	counts.now = func() time.Duration { return Idle }
	take(sessions - 1) // it has expired, though its turn to be dropped has not come
	require.Len(t, counts.byKey, sessions-2)
	for i := range sessions - 1 {
		take(sessions + i)
	}
}

func TestCountsAgreeWithAPlainMap(t *testing.T) {
	const capacity, limit = 20, 3
	random := rand.New(rand.NewPCG(1, 2))
	counts, used := NewCounts(capacity), map[[2]string]int{}
	for range 2000 {
		key, n := [2]string{strconv.Itoa(random.IntN(3)), strconv.Itoa(random.IntN(10))}, random.IntN(2)
		var wantErr error
		want := used[key] < limit
		if _, known := used[key]; n == 1 && !known && len(used) == capacity {
			want, wantErr = false, ErrFull
		} else if n == 1 && want {
			used[key]++
		}
		left, err := counts.Take(t.Context(), key[0], key[1], n, limit)
		require.Equal(t, wantErr, err)
		require.Equal(t, want, left)
	}
}

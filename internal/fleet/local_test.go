package fleet

import (
	"encoding/binary"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/session"
)

func newLocal(t *testing.T) *Local { return openLocal(t, t.TempDir()) }

// openLocal leaves its store open until the test ends, so the next one finds what a kill would leave.
func openLocal(t *testing.T, dir string) *Local {
	local, err := NewLocal(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, local.Close()) })
	return local
}

func take(t *testing.T, store Store, key string, n, limit int) bool {
	left, err := store.Take(t.Context(), "skill", key, n, limit)
	require.NoError(t, err)
	return left
}

func TestLocal(t *testing.T) { testStore(t, func(t *testing.T) Store { return newLocal(t) }) }

func TestACountIsForgottenOnlyWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local := newLocal(t)
		time.Sleep(59 * time.Second)
		require.True(t, take(t, local, "s", 1, 1))
		for _, n := range []int{1, 0, 1} {
			time.Sleep(session.Idle)
			assert.False(t, take(t, local, "s", n, 1), "a refused call keeps the count alive")
		}
		time.Sleep(session.Idle + time.Minute)
		assert.True(t, take(t, local, "s", 1, 1))
		assert.False(t, take(t, local, "s", 1, 1))
	})
}

func TestAFullBucketEvictsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local := newLocal(t)
		time.Sleep(time.Second) // between two ticks
		var keys []string
		for i := uint64(0); len(keys) <= bucketSize/sectorSize*slotsSize/slotSize; i++ {
			key := [4]byte{byte(i), byte(i >> 8), byte(i >> 16), byte(i >> 24)}
			if hash := countDigest("skill", string(key[:])); binary.LittleEndian.Uint16(hash[30:])%buckets == 0 {
				keys = append(keys, string(key[:]))
			}
		}
		extra, keys := keys[0], keys[1:]
		for _, key := range keys {
			require.True(t, take(t, local, key, 1, 1))
		}
		left, err := local.Take(t.Context(), "skill", extra, 1, 1)
		require.ErrorIs(t, err, ErrFull)
		assert.False(t, left)

		time.Sleep(session.Idle)
		for _, key := range keys[1:] {
			require.False(t, take(t, local, key, 1, 1))
		}
		time.Sleep(time.Hour)
		assert.False(t, take(t, local, keys[1], 1, 1), "it is found beyond a free slot")
		assert.True(t, take(t, local, extra, 1, 1), "the idle one has made room")
		assert.False(t, take(t, local, extra, 1, 1))
	})
}

func TestAFullTableRefusesNewKeysUntilSomeExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local, value := newLocal(t), make([]byte, MaxTableSize/64-1000)
		for i := range 64 {
			_, err := local.Swap(t.Context(), "t", fmt.Sprint(i), nil, value, time.Hour)
			require.NoError(t, err)
		}
		_, err := local.Swap(t.Context(), "t", "new", nil, value, time.Hour)
		require.ErrorIs(t, err, ErrFull)
		time.Sleep(time.Hour)
		swapped, err := local.Swap(t.Context(), "t", "new", nil, value, time.Hour)
		require.NoError(t, err)
		assert.True(t, swapped)
	})
}

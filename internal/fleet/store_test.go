package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testStore is what every store must pass.
func testStore(t *testing.T, open func(*testing.T) Store) {
	for name, test := range map[string]func(*testing.T, Store){
		"it behaves as a map":         behavesAsAMap,
		"concurrent takes are exact":  concurrentTakesAreExact,
		"concurrent updates all land": concurrentUpdatesAllLand,
		"values expire":               valuesExpire,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func behavesAsAMap(t *testing.T, store Store) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(8, 1))
	keys := []string{"", "a", "A", "a:b", "a\x00b", "\xff\r\n", "*", "é", "0"}
	values := [][]byte{nil, nil, []byte("0"), []byte("x"), []byte("\x00\xff\r\n"), []byte(`{"a":1}`), make([]byte, 70_000)}
	counts, tables := map[string]int{}, map[string]map[string]entry{"asks": {}, "sessions": {}}
	lives := random.Perm(3000)
	for step, hours := range lives {
		name, key := []string{"asks", "sessions"}[random.IntN(2)], keys[random.IntN(len(keys))]
		table := tables[name]
		switch random.IntN(4) {
		case 0:
			n, limit := random.IntN(2), random.IntN(2+step/50)
			left, err := store.Take(ctx, "skill", key, n, limit)
			require.NoError(t, err)
			require.Equal(t, counts[key] < limit, left, "step %d", step)
			if left {
				counts[key] += n
			}
		case 1:
			old, next, life := table[key].value, values[random.IntN(len(values))], time.Duration(1+hours)*time.Hour
			if random.IntN(3) == 0 {
				old = values[random.IntN(len(values))]
			}
			swapped, err := store.Swap(ctx, name, key, old, next, life)
			require.NoError(t, err)
			require.Equal(t, slices.Equal(old, table[key].value), swapped, "step %d", step)
			if swapped && next == nil {
				delete(table, key)
			} else if swapped {
				table[key] = entry{next, life}
			}
		case 2:
			other := keys[random.IntN(len(keys))]
			got, err := store.Get(ctx, name, key, other, key)
			require.NoError(t, err)
			require.Equal(t, [][]byte{table[key].value, table[other].value, table[key].value}, got, "step %d", step)
		case 3:
			most := random.IntN(len(keys) + 2)
			want := slices.SortedFunc(maps.Values(table), func(a, b entry) int { return cmp.Compare(b.expires, a.expires) })
			got, err := store.List(ctx, name, most)
			require.NoError(t, err)
			require.Len(t, got, min(most, len(want)), "step %d", step)
			for i := range got {
				require.Equal(t, want[i].value, got[i], "step %d", step)
			}
		}
	}
}

func concurrentTakesAreExact(t *testing.T, store Store) {
	var granted [10]atomic.Int64
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for i := range 100 {
				left, err := store.Take(t.Context(), "skill", fmt.Sprint(i%10), 1, 10*(i%10))
				if assert.NoError(t, err) && left {
					granted[i%10].Add(1)
				}
			}
		})
	}
	callers.Wait()
	for i := range granted {
		assert.EqualValues(t, 10*i, granted[i].Load())
	}
}

func concurrentUpdatesAllLand(t *testing.T, store Store) {
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 20 {
				assert.NoError(t, Update(t.Context(), store, "sums", "one", time.Hour, func(old []byte) ([]byte, error) {
					n, _ := strconv.Atoi(string(old))
					return []byte(strconv.Itoa(n + 1)), nil
				}))
			}
		})
	}
	callers.Wait()
	got, err := store.Get(t.Context(), "sums", "one")
	require.NoError(t, err)
	assert.Equal(t, "160", string(got[0]))
}

func valuesExpire(t *testing.T, store Store) {
	ctx := t.Context()
	set := func(key string, life time.Duration) {
		swapped, err := store.Swap(ctx, "t", key, nil, []byte(key), life)
		require.NoError(t, err)
		require.True(t, swapped, key)
	}
	set("long", time.Hour)
	lives := map[string]time.Duration{"short": 20 * time.Millisecond, "tiny": time.Nanosecond, "none": 0, "past": -time.Hour}
	for key, life := range lives {
		set(key, life)
	}
	time.Sleep(30 * time.Millisecond)
	got, err := store.Get(ctx, "t", "long", "short", "tiny", "none", "past")
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("long"), nil, nil, nil, nil}, got)
	got, err = store.List(ctx, "t", 10)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("long")}, got)
	for key := range lives {
		set(key, time.Hour)
	}
}

package session_test

import (
	"context"
	"log/slog"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/fleet/redistest"
	"github.com/clawguard/clawguard/internal/session"
)

// chatCounter counts in a chat's file, as a hook does.
type chatCounter struct{ files session.Files }

func (c chatCounter) Take(ctx context.Context, skill, id string, n, limit int) (left bool, err error) {
	err = c.files.Update(ctx, "host", id, func(s *session.Session) { left, _ = s.Take(ctx, skill, id, n, limit) })
	return left, err
}

// stores holds, for each, a function that makes an empty one and returns how a process opens it.
var stores = map[string]func(*testing.T) (open func() session.Counter){
	"memory": func(*testing.T) func() session.Counter {
		counts := session.NewCounts(100)
		return func() session.Counter { return counts }
	},
	"a chat's file": func(t *testing.T) func() session.Counter {
		home := config.Home(t.TempDir())
		return func() session.Counter { return chatCounter{session.Files{Home: home}} }
	},
	"a sidecar's folder": func(t *testing.T) func() session.Counter {
		dir := t.TempDir()
		return func() session.Counter {
			store, err := fleet.NewLocal(dir)
			return counterOn(t, store, err)
		}
	},
	"Redis": func(t *testing.T) func() session.Counter {
		if _, err := exec.LookPath("redis-server"); err != nil {
			t.Skip("redis-server is not installed")
		}
		url := redistest.Start(t).URL
		return func() session.Counter {
			store, err := fleet.NewRedis(url, false, slog.New(slog.DiscardHandler))
			return counterOn(t, store, err)
		}
	},
}

func counterOn(t *testing.T, store fleet.Store, err error) session.Counter {
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func TestEachStoreCountsExactly(t *testing.T) {
	const limit = 20
	for name, create := range stores {
		t.Run(name, func(t *testing.T) {
			open := create(t)
			take := func(c session.Counter, skill, id string, n int) bool {
				left, err := c.Take(t.Context(), skill, id, n, limit)
				assert.NoError(t, err)
				return left
			}
			var granted atomic.Int64
			var callers sync.WaitGroup
			for range 4 {
				counter := open()
				callers.Go(func() {
					for range limit / 2 {
						take(counter, "aa", "one", 0)
						if take(counter, "aa", "one", 1) {
							granted.Add(1)
						}
					}
				})
			}
			callers.Wait()
			assert.EqualValues(t, limit, granted.Load())

			later := open()
			assert.False(t, take(later, "aa", "one", 0), "another process sees the count")
			assert.True(t, take(later, "bb", "one", 1), "another skill has its own")
			assert.True(t, take(later, "aa", "two", 1), "another session has its own")
		})
	}
}

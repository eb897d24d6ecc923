package session_test

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

// store is one kind of store.
type store struct {
	// create makes an empty one, and open opens that. create is nil for one that ends with its process.
	create func(*testing.T) (address string)
	open   func(t *testing.T, address string) session.Counter
}

var stores = map[string]store{
	"memory": {open: func(*testing.T, string) session.Counter { return session.NewCounts(100) }},
	"a chat's file": {(*testing.T).TempDir, func(_ *testing.T, home string) session.Counter {
		return chatCounter{session.Files{Home: config.Home(home)}}
	}},
	"a sidecar's folder": {(*testing.T).TempDir, func(t *testing.T, dir string) session.Counter {
		store, err := fleet.NewLocal(dir)
		return counterOn(t, store, err)
	}},
	"Redis": {func(t *testing.T) string { return startRedis(t).URL }, func(t *testing.T, url string) session.Counter {
		store, err := fleet.NewRedis(url, false, slog.New(slog.DiscardHandler))
		return counterOn(t, store, err)
	}},
}

// opener makes an empty store, and returns how a process opens it.
func (s store) opener(t *testing.T) func() session.Counter {
	if s.create == nil {
		return sync.OnceValue(func() session.Counter { return s.open(t, "") })
	}
	address := s.create(t)
	return func() session.Counter { return s.open(t, address) }
}

func startRedis(t *testing.T) *redistest.Server {
	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Skip("redis-server is not installed")
	}
	return redistest.Start(t, "--appendfsync", "always")
}

func counterOn(t *testing.T, store fleet.Store, err error) session.Counter {
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func TestEachStoreCountsExactly(t *testing.T) {
	const limit = 20
	for name, store := range stores {
		t.Run(name, func(t *testing.T) {
			open := store.opener(t)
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

const (
	workers, kills = 3, 4
	childVariable  = "SESSION_TEST_CHILD"
)

// limits are those of the sessions in which each worker calls by turns.
var limits = map[string]int{"limited": 25, "endless": math.MaxInt32}

// count takes calls until ctx ends, and reports each that was granted or failed.
func count(ctx context.Context, c session.Counter, report func(id string, err error)) {
	var callers sync.WaitGroup
	defer callers.Wait()
	for range workers {
		callers.Go(func() {
			for ctx.Err() == nil {
				for id, limit := range limits {
					if left, err := c.Take(context.WithoutCancel(ctx), "aa", id, 1, limit); left || err != nil {
						report(id, err)
					}
				}
			}
		})
	}
}

// tally is what callers were told.
type tally struct {
	mu sync.Mutex
	// unanswered counts calls that may have been spent, though nobody heard of it.
	granted, unanswered map[string]int
}

func newTally() *tally { return &tally{granted: map[string]int{}, unanswered: map[string]int{}} }

func (y *tally) add(id string, err error) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if err != nil {
		y.unanswered[id]++
	} else {
		y.granted[id]++
	}
}

func (y *tally) grantedIn(id string) int {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.granted[id]
}

// await returns once some more calls have been granted.
func (y *tally) await(t *testing.T) {
	goal := y.grantedIn("endless") + 12
	require.Eventually(t, func() bool { return y.grantedIn("endless") >= goal }, time.Minute, time.Millisecond)
}

// check requires that a store holds each call that it granted, and granted none over a limit.
func (y *tally) check(t *testing.T, c session.Counter) {
	for id, limit := range limits {
		spent := sort.Search(math.MaxInt32, func(most int) bool {
			left, err := c.Take(t.Context(), "aa", id, 0, most+1)
			require.NoError(t, err)
			return left
		})
		assert.LessOrEqual(t, spent, limit, id)
		assert.GreaterOrEqual(t, spent, y.granted[id], "%s: a granted call was forgotten", id)
		assert.LessOrEqual(t, spent, y.granted[id]+y.unanswered[id], "%s: a call was spent that nobody made", id)
	}
}

func TestEachStoreCountsExactlyThroughKills(t *testing.T) {
	if name, address, isChild := strings.Cut(os.Getenv(childVariable), "="); isChild {
		count(t.Context(), stores[name].open(t, address), func(id string, err error) {
			if err != nil {
				id = err.Error()
			}
			fmt.Println(id)
		})
	}
	test := t.Name()
	for name, store := range stores {
		if store.create == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			address, told := store.create(t), newTally()
			start := func() (kill func()) {
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")
				child.Env = append(os.Environ(), childVariable+"="+name+"="+address)
				out, err := child.StdoutPipe()
				require.NoError(t, err)
				require.NoError(t, child.Start())
				var reading sync.WaitGroup
				lines := bufio.NewScanner(out)
				require.True(t, lines.Scan(), "it counts")
				reading.Go(func() {
					for more := true; more; more = lines.Scan() {
						assert.Contains(t, limits, lines.Text())
						told.add(lines.Text(), nil)
					}
				})
				return func() {
					require.NoError(t, child.Process.Kill())
					reading.Wait()
					require.Error(t, child.Wait())
				}
			}
			killOlder := start()
			for range kills - 1 {
				killNewer := start()
				told.await(t)
				killOlder()
				killOlder = killNewer
			}
			told.await(t)
			killOlder()
			for id := range limits {
				told.unanswered[id] = workers * kills
			}
			told.check(t, store.open(t, address))
		})
	}
}

func TestRedisCountsExactlyThroughItsOwnKills(t *testing.T) {
	server, told := startRedis(t), newTally()
	counter := stores["Redis"].open(t, server.URL)
	ctx, stop := context.WithCancel(t.Context())
	var counting sync.WaitGroup
	defer counting.Wait()
	defer stop()
	counting.Go(func() {
		count(ctx, counter, func(id string, err error) {
			told.add(id, err)
			if err != nil {
				time.Sleep(10 * time.Millisecond)
			}
		})
	})
	for range kills {
		told.await(t)
		server.Restart()
	}
	told.await(t)
	stop()
	counting.Wait()
	told.check(t, stores["Redis"].open(t, server.URL))
}

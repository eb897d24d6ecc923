//go:build anvil

package fleet

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/fleet/redistest"
	"github.com/clawguard/clawguard/internal/session"
)

func connect(t *testing.T, url string) *Redis {
	store, err := NewRedis(url, false, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 30*time.Second, 10*time.Millisecond)
}

func answers(t *testing.T, store Store) func() bool {
	return func() bool { _, err := store.Get(t.Context(), "t", ""); return err == nil }
}

func TestRedis(t *testing.T) {
	testStore(t, func(t *testing.T) Store { return connect(t, redistest.Start(t).URL) })
}

func TestAServerThatForgetsIsRefused(t *testing.T) {
	server := redistest.Start(t, "--appendonly", "no")
	store := connect(t, server.URL)
	require.ErrorIs(t, store.Probe(t.Context()), ErrForgets)
	_, err := store.Take(t.Context(), "skill", "s", 1, 1)
	require.ErrorIs(t, err, ErrForgets, "also if it was down at the start")

	excused, err := NewRedis(server.URL, true, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer excused.Close()
	assert.True(t, take(t, excused, "s", 1, 1))

	require.NoError(t, server.Client.ConfigSet(t.Context(), "appendonly", "yes").Err())
	assert.False(t, take(t, store, "s", 1, 1))
}

func TestEveryKeyHasThePrefixAndExpires(t *testing.T) {
	ctx, server := t.Context(), redistest.Start(t)
	require.NoError(t, server.Client.Do(ctx, "ACL", "SETUSER", "guard", "on", ">secret", "~clawguard:*", "+@all", "-@dangerous", "+info").Err())
	store := connect(t, "unix://guard:secret@"+server.Socket)
	valuesExpire(t, store)
	take(t, store, "s", 1, 1)
	home := newHome(t)
	violate(t, home, 1)
	require.NoError(t, store.Mirror(home.Log).Finish(ctx, home))
	assert.Len(t, listed(t, Logs{Home: newHome(t), Redis: store}), 1)

	keys := server.Client.Keys(ctx, "*").Val()
	assert.Len(t, keys, 10)
	for _, key := range keys {
		assert.True(t, strings.HasPrefix(key, "clawguard:v1:"), key)
		assert.Positive(t, server.Client.TTL(ctx, key).Val(), key)
	}
	require.NoError(t, server.Client.Expire(ctx, countKey("skill", "s"), time.Minute).Err())
	assert.False(t, take(t, store, "s", 1, 1))
	assert.Greater(t, server.Client.TTL(ctx, countKey("skill", "s")).Val(), session.Idle-time.Hour, "a refused call keeps the count alive")
}

func TestItStartsAndRecoversWithoutTheServer(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	server.Kill()
	store := connect(t, server.URL)
	require.NoError(t, store.Probe(t.Context()))
	for spent := range 2 {
		for range 2 * connections {
			left, err := store.Take(t.Context(), "skill", "s", 1, 1)
			require.Error(t, err)
			require.False(t, left)
		}
		server.Restart()
		eventually(t, answers(t, store))
		assert.Equal(t, spent == 0, take(t, store, "s", 1, 1))
		server.Kill()
	}
}

func TestAServerThatHangsIsGivenUpOn(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	store := connect(t, server.URL)
	require.NoError(t, server.Client.Do(t.Context(), "CLIENT", "PAUSE", time.Hour.Milliseconds(), "WRITE").Err())
	left, err := store.Take(t.Context(), "skill", "s", 1, 1)
	require.Error(t, err)
	assert.False(t, left)
	assert.True(t, store.down.Load())
}

// dropper forwards answers, but cuts the connection in place of one when told to.
type dropper struct {
	net.Conn
	drop *atomic.Bool
}

func (d dropper) Write(answer []byte) (int, error) {
	if d.drop.Swap(false) {
		return 0, net.ErrClosed
	}
	return d.Conn.Write(answer)
}

func TestATakeWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	server := redistest.Start(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	var drop atomic.Bool
	go func() {
		for {
			front, err := listener.Accept()
			if err != nil {
				return
			}
			back, err := new(net.Dialer).DialContext(t.Context(), "unix", server.Socket)
			if !assert.NoError(t, err) {
				return
			}
			go func() { _, _ = io.Copy(back, front); back.Close() }()
			go func() { _, _ = io.Copy(dropper{front, &drop}, back); front.Close() }()
		}
	}()
	store := connect(t, "valkey://"+listener.Addr().String())
	require.True(t, take(t, store, "s", 1, 9))
	drop.Store(true)
	_, err = store.Take(t.Context(), "skill", "s", 1, 9)
	require.Error(t, err)
	assert.Equal(t, "2", server.Client.Get(t.Context(), countKey("skill", "s")).Val())
}

func TestAServerThatEvictsIsRefused(t *testing.T) {
	for _, policy := range []string{"allkeys-lru", "volatile-ttl"} {
		server := redistest.Start(t, "--maxmemory", "100mb", "--maxmemory-policy", policy)
		store := connect(t, server.URL)
		require.ErrorIs(t, store.Probe(t.Context()), ErrEvicts)
		_, err := store.Take(t.Context(), "skill", "s", 1, 1)
		require.ErrorIs(t, err, ErrEvicts)

		require.NoError(t, server.Client.ConfigSet(t.Context(), "maxmemory", "0").Err())
		assert.True(t, take(t, store, "s", 1, 1), "without a bound, no policy evicts")
	}
	silent := redistest.Start(t, "--rename-command", "INFO", "")
	store := connect(t, silent.URL)
	require.NoError(t, store.Probe(t.Context()))
	assert.True(t, take(t, store, "s", 1, 1))
}

func TestAFullServerRefuses(t *testing.T) {
	server := redistest.Start(t, "--maxmemory", "1")
	store := connect(t, server.URL)
	_, err := store.Take(t.Context(), "skill", "s", 1, 1)
	require.ErrorIs(t, err, ErrFull)
	_, err = store.Swap(t.Context(), "t", "k", nil, []byte("v"), time.Hour)
	require.ErrorIs(t, err, ErrFull)
}

func TestThePasswordIsNeverShown(t *testing.T) {
	for name, args := range map[string][]string{
		"wrong":           {"--requirepass", "another"},
		"quoted in reply": {"--rename-command", "HELLO", "", "--rename-command", "AUTH", ""},
	} {
		var log bytes.Buffer
		store, err := NewRedis("unix://:hunter2@"+redistest.Start(t, args...).Socket, false, slog.New(slog.NewTextHandler(&log, nil)))
		require.NoError(t, err)
		probed := store.Probe(t.Context())
		assert.Equal(t, name == "wrong", probed != nil, name)
		_, err = store.Take(t.Context(), "skill", "s", 1, 1)
		require.Error(t, err, name)
		require.NoError(t, store.Close())
		assert.NotContains(t, fmt.Sprint(probed, err, &log), "hunter2", name)
	}
}

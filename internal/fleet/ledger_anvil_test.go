//go:build anvil

package fleet

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/fleet/redistest"
)

func TestRedisLedger(t *testing.T) {
	server := redistest.Start(t)
	connect := func() Ledger {
		redis, err := NewRedis(server.URL, false, slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		t.Cleanup(func() { redis.Close() })
		return redis.Ledger()
	}
	checkLedger(t, connect(), func() Ledger {
		server.Restart()
		return connect()
	})
	for _, key := range server.Client.Keys(t.Context(), "*").Val() {
		require.EqualValues(t, -1, server.Client.TTL(t.Context(), key).Val(), "%s expires", key)
	}
}

//go:build anvil

package hub_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/fleet/redistest"
	"github.com/clawguard/clawguard/internal/hub"
)

func TestReplicasOnRedisThatAreSentOneBatchListItOnce(t *testing.T) {
	redis, err := fleet.NewRedis(redistest.Start(t).URL, false, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer redis.Close()
	raceReplicas(t, func(b *hub.Backend) { b.Redis = redis })
}

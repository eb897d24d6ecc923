package console

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/team"
)

const (
	// statusWait is how long the status waits for its probes.
	statusWait = 300 * time.Millisecond
	// networkRest spares a chain or a hub, however many pages are open.
	networkRest = 3 * time.Second
)

// health holds the probes of the sidebar. store is nil with neither a sidecar nor Redis.
type health struct {
	chain, hub, store *probe
	// waiting is the number of questions that the store last held.
	waiting atomic.Int64
}

func newHealth(cfg Config) *health {
	client := cfg.Engine.Registry
	h := &health{
		chain: &probe{name: "Chain", rest: networkRest, ask: client.Conn.Ping},
		hub:   &probe{name: "Hub", rest: networkRest, ask: client.For("." + team.Parent).Conn.Ping},
	}
	switch {
	case cfg.Sidecar != nil:
		h.store = &probe{name: "Sidecar", denies: true, ask: func(ctx context.Context) error {
			if err := cfg.Sidecar.PingStore(ctx); err != nil {
				return err
			}
			asks, err := cfg.Sidecar.Asks(ctx)
			h.waiting.Store(int64(len(asks)))
			return err
		}}
		if cfg.Redis != nil {
			h.store.name = "Redis"
		}
	case cfg.Redis != nil:
		h.store = &probe{name: "Redis", ask: func(ctx context.Context) error {
			_, err := cfg.Redis.Get(ctx, fleet.Sessions, "")
			return err
		}}
	}
	return h
}

// status says whether the policy loads, and whether each server that this home depends on answers.
// The page adds ?fresh when a view has met a fault, or is rid of one.
func (c *console) status(r *http.Request) (any, error) {
	var mode policy.Mode
	checks := []check{{Name: "Policy", State: answers, Denies: true}}
	if rules, err := c.Engine.Policy(); err != nil {
		checks[0].State, checks[0].Problem = failing, err.Error()
	} else {
		mode = rules.Mode()
	}

	probes := []*probe{c.health.chain}
	if (team.Home{Home: c.Settings.Home}).Joined() {
		probes = append(probes, c.health.hub)
	}
	if c.health.store != nil {
		probes = append(probes, c.health.store)
	}
	ctx, cancel := context.WithTimeout(r.Context(), statusWait)
	defer cancel()
	found := make([]check, len(probes))
	var looks sync.WaitGroup
	for i, p := range probes {
		if r.URL.Query().Has("fresh") {
			p.doubt()
		}
		looks.Go(func() { found[i] = p.look(ctx) })
	}
	looks.Wait()
	return map[string]any{
		"network": c.registry().Conn.Called(), "mode": mode, "waiting": c.health.waiting.Load(), "checks": append(checks, found...),
	}, nil
}

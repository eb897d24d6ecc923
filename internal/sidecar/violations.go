package sidecar

import (
	"context"
	"iter"
	"sync"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/network"
)

// Violations yields the violations of every replica, in clear. Those of one log
// come in order of sequence. An error ends the listing.
func (s *Sidecar) Violations(ctx context.Context, filter audit.Filter) iter.Seq2[fleet.Violation, error] {
	shared, _ := s.Store.(*fleet.Redis)
	home := anchor.Local{Log: s.Engine.Log, Network: s.Engine.Registry.Conn, Home: s.Settings.Home}
	return fleet.Logs{Home: home, Redis: shared}.List(ctx, filter)
}

// mirrorLog makes an engine in a fleet copy each violation to Redis before it
// answers. stop is for after the engine has closed, and so shipped its log.
func (s *Sidecar) mirrorLog(ctx context.Context, cfg *engine.Config) (stop func()) {
	shared, inFleet := s.Store.(*fleet.Redis)
	if !inFleet {
		return func() {}
	}
	ctx, client := context.WithoutCancel(ctx), network.New(s.Settings)
	home := anchor.Local{Log: audit.Open(s.Settings.Home.AuditDir()), Network: client, Home: s.Settings.Home}
	mirror := shared.Mirror(home.Log)
	cfg.Handlers = append(cfg.Handlers, func(engine.Violation) { mirror.Await() })

	running, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() { mirror.Run(running, home) })
	return func() {
		defer client.Close()
		cancel()
		work.Wait()
		if err := mirror.Finish(ctx, home); err != nil {
			s.Logger.Warn("the fleet's listing may lack this replica's last violations until it runs again", "error", err)
		}
	}
}

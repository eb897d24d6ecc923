// Package live starts an engine that the registry keeps fresh, and whose log is
// shipped in the background.
package live

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/holdings"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
)

// flushTimeout bounds the upload in Close. What is left goes with a later guard.
// 0G needs two transactions to be mined.
const flushTimeout, paidFlushTimeout = 3 * time.Second, 20 * time.Second

// Engine is a running engine, with its registry and its log.
type Engine struct {
	*engine.Engine
	Registry *registry.Client
	Log      *audit.Log
	// Close stops the engine, and makes a last attempt to ship its log.
	Close func() error
}

// Start supplies cfg's Refresher and Log. The engine runs until it is closed,
// whatever becomes of ctx.
func Start(ctx context.Context, cfg engine.Config) (*Engine, error) {
	client, log := registry.New(cfg.Settings), audit.Open(cfg.Settings.Home.AuditDir())
	cfg.Refresher, cfg.Log = client, log
	running, err := engine.Start(cfg)
	if err != nil {
		return nil, err
	}
	patience := flushTimeout
	if client.Conn.Backend().Paid {
		patience = paidFlushTimeout
	}
	ctx, logger := context.WithoutCancel(ctx), cmp.Or(cfg.Logger, slog.Default())
	stopShipping := ship(ctx, anchor.NewShipper(log, client.Conn, cfg.Settings), patience, anchorWarning(logger))
	toTeam := hubclient.Shipper{Member: client.For("." + team.Parent).Conn.Hub, Warn: func(text string) { logger.Warn("clawguard: " + text) }}
	stopSending := ship(ctx, toTeam, flushTimeout, func(err error) {
		logger.Warn("clawguard: violations have not reached the team's hub yet, and wait in this home's log", "error", err)
	})
	stopTelling := ship(ctx, holdings.NewReporter(client), holdings.Patience, func(err error) {
		logger.Debug("clawguard: the hub has not been told which of the team's skills this machine has", "error", err)
	})
	return &Engine{Engine: running, Registry: client, Log: log, Close: sync.OnceValue(func() error {
		running.Close()
		err := log.Close()
		var stopping sync.WaitGroup
		stopping.Go(stopShipping)
		stopping.Go(stopSending)
		stopping.Go(stopTelling)
		stopping.Wait()
		return errors.Join(err, client.Close())
	})}, nil
}

// StartDry is [Start] for an engine that is only asked about calls. It records nothing, and leaves shipping the log to the guards.
func StartDry(cfg engine.Config) (*Engine, error) {
	client, log := registry.New(cfg.Settings), audit.Open(cfg.Settings.Home.AuditDir())
	cfg.Refresher, cfg.StartsAtOnce = client, true
	running, err := engine.Start(cfg)
	if err != nil {
		return nil, err
	}
	return &Engine{Engine: running, Registry: client, Log: log, Close: sync.OnceValue(func() error {
		running.Close()
		return errors.Join(log.Close(), client.Close())
	})}, nil
}

// anchorWarning returns what reports a failure to upload or anchor the log.
func anchorWarning(logger *slog.Logger) func(error) {
	var noKey, capped sync.Once // these last, so a guard says each once
	return func(err error) {
		warn := func() { logger.Warn("clawguard: " + err.Error()) }
		switch {
		case errors.Is(err, anchor.ErrNoKey):
			noKey.Do(warn)
		case errors.Is(err, anchor.ErrCapped):
			capped.Do(warn)
		default:
			logger.Warn("clawguard: the audit log is not yet uploaded and anchored; the next guard or `clawguard audit sync` does that", "error", err)
		}
	}
}

// shipper sends what waits in the home to one place: the home's network, or its team's hub.
type shipper interface {
	Run(ctx context.Context, report func(error))
	Flush(ctx context.Context) error
}

// ship runs a shipper in the background. stop makes one last attempt.
func ship(ctx context.Context, shipper shipper, patience time.Duration, report func(error)) (stop func()) {
	running, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() { shipper.Run(running, report) })
	return func() {
		cancel()
		work.Wait()
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := shipper.Flush(ctx); err != nil {
			report(err)
		}
	}
}

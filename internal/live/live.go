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
	stopShipping := ship(context.WithoutCancel(ctx), anchor.NewShipper(log, client.Conn, cfg.Settings), patience, cmp.Or(cfg.Logger, slog.Default()))
	return &Engine{Engine: running, Registry: client, Log: log, Close: sync.OnceValue(func() error {
		running.Close()
		err := log.Close()
		stopShipping()
		return errors.Join(err, client.Close())
	})}, nil
}

// ship uploads and anchors the log in the background. stop makes one last attempt.
func ship(ctx context.Context, shipper *anchor.Shipper, patience time.Duration, logger *slog.Logger) (stop func()) {
	var noKey, capped sync.Once // these last, so a guard says each once
	report := func(err error) {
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

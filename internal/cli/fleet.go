package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
)

// noRedis is the value of --redis that overrides the variable.
const noRedis = "none"

// redisFlag is --redis. It is read only when it is used, since a flag's error quotes its value.
type redisFlag struct {
	url *string
	// volatile accepts a server with no append-only file.
	volatile bool
}

func (f *redisFlag) addTo(cmd *cobra.Command, purpose string) {
	cmd.Flags().Func("redis", "the `URL` of "+purpose+", or none (default CLAWGUARD_REDIS_URL)", func(text string) error {
		f.url = new(strings.TrimSpace(text))
		return nil
	})
}

// names reports whether the flag itself names a server.
func (f *redisFlag) names() bool { return f.url != nil && *f.url != noRedis }

// open returns nil outside a fleet. An empty flag is an error, so that an unset
// variable in a script never starts a replica with limits of its own.
func (f *redisFlag) open(settings *config.Settings, logger *slog.Logger) (*fleet.Redis, error) {
	source, url := "CLAWGUARD_REDIS_URL", cmp.Or(settings.Sidecar.Redis, noRedis)
	if f.url != nil {
		source, url = "--redis", *f.url
	}
	if url == noRedis {
		return nil, nil
	}
	shared, err := fleet.NewRedis(url, f.volatile, logger)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return shared, nil
}

// openStore gives the sidecar the fleet's store, or else one of its own.
func (s *serving) openStore(ctx context.Context) error {
	cfg := &s.sidecar
	shared, err := s.redis.open(cfg.Settings, cfg.Logger)
	if err != nil {
		return err
	}
	if shared == nil {
		cfg.Store, err = fleet.NewLocal(s.state)
		return err
	}
	if err := shared.Probe(ctx); err != nil {
		return errors.Join(err, shared.Close())
	}
	cfg.Store, cfg.Attended = shared, true
	return nil
}

// readLogs calls read with this home's log and, in a fleet, the others'. other
// says that the command is about something else, such as one log on the network.
func (f *redisFlag) readLogs(s connection, other bool, read func(fleet.Logs) error) (err error) {
	logs := fleet.Logs{Home: s.localLog()}
	if other && f.names() {
		return errors.New("--redis is for the violations of all replicas, and goes with neither a log's id nor --allowed")
	} else if other {
		return read(logs)
	}
	f.volatile = true                                                                    // a reader spends no quota
	if logs.Redis, err = f.open(s.settings, slog.New(slog.DiscardHandler)); err != nil { // each failure is returned too
		return err
	} else if logs.Redis != nil {
		defer logs.Redis.Close()
	}
	return read(logs)
}

// fleetRecords lists across the replicas, and says which copies have lost their start.
func (a *app) fleetRecords(ctx context.Context, logs fleet.Logs, filter audit.Filter, follow bool) iter.Seq2[fleet.Violation, error] {
	copies, _ := logs.Others(ctx) // the listing fails likewise
	for _, c := range copies {
		if c.First > 0 {
			a.notef("The first %s of the log %s are only on its replica, and on the network once anchored.", count(c.First, "record"), c.ID())
		}
	}
	if follow {
		return logs.Follow(ctx, filter)
	}
	return logs.List(ctx, filter)
}

// verifyOthers holds each other replica's log against the network, as far as that
// can be done from here. own is the outcome for this home's. Damage to any is the answer "no".
func (a *app) verifyOthers(ctx context.Context, s connection, logs fleet.Logs, own error) error {
	copies, err := logs.Others(ctx)
	failures := []error{own, err}
	for _, c := range copies {
		if c.Anchored > 0 && !s.settings.Network.IsLocal() {
			if report, err := (anchor.Remote{Network: s, Log: c.Log}).Verify(ctx); err != nil {
				failures = append(failures, a.judged(fmt.Errorf("the log %s: %w", c.Log, err)))
			} else {
				a.printVerified(s.network, report, false)
			}
			continue
		}
		message := fmt.Sprintf("the log %s has no anchor that this home can read; run `clawguard audit verify --redis none` on its replica", c.ID())
		if a.json {
			a.object(map[string]any{"integrity": "UNCHECKED", "network": s.network, "log": c.ID(), "message": message})
		} else {
			a.linef("UNCHECKED: %s", message)
		}
	}
	if !errors.Is(errors.Join(failures...), no) {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		if err != nil && !errors.Is(err, no) {
			a.errorf(err)
		}
	}
	return no
}

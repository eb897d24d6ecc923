package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/fleet"
)

// redisFlag is --redis. Its value is checked only when it is used, since a flag's error quotes it.
type redisFlag struct{ fleet.Options }

func (f *redisFlag) addTo(cmd *cobra.Command, purpose string) {
	cmd.Flags().Func("redis", "the `URL` of "+purpose+", or none (default CLAWGUARD_REDIS_URL)", func(text string) error {
		f.URL = new(strings.TrimSpace(text))
		return nil
	})
}

// readLogs calls read with this home's log and, in a fleet, the others'. other
// says that the command is about something else, such as one log on the network.
func (f *redisFlag) readLogs(s connection, other bool, read func(fleet.Logs) error) error {
	switch {
	case !other:
		return f.ReadLogs(s.settings, s.localLog(), read)
	case f.URL != nil && *f.URL != fleet.NoRedis:
		return errors.New("--redis is for the violations of all replicas, and goes with neither a log's id nor --allowed")
	}
	return read(fleet.Logs{Home: s.localLog()})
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

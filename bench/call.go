package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/middleware"
	"github.com/clawguard/clawguard/registry"
)

// publishedGuard publishes a workload, with a session limit, on the embedded
// chain, and returns a guard that follows it by name.
func publishedGuard(ctx context.Context, at site, w workload, limit int) (*middleware.Guard, error) {
	files, err := at.save(fmt.Sprintf("%s\n## Constraints\n- max_external_calls_per_session: %d\n", w.manifest(), limit), "")
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(config.Options{Home: at.GuardHome, Network: "local"})
	if err != nil {
		return nil, err
	}
	client := registry.New(settings)
	published, err := client.Publish(ctx, registry.Publication{Dir: files.skill})
	if err := errors.Join(err, client.Close()); err != nil {
		return nil, err
	}
	return middleware.New(ctx, middleware.Config{Skill: published.Name, Home: at.GuardHome, Network: "local", Workspace: at.Workspace})
}

func idle(context.Context, middleware.Call) (any, error) { return nil, nil }

// wholeCall times a skill that is published on the embedded chain. Counting a call takes a lock and a keyed hash,
// and both that and the check of freshness read the clock.
func wholeCall(r *report, at site) (err error) {
	ctx, w := context.Background(), tools(6)
	guard, err := publishedGuard(ctx, at, w, limits.MaxCallLimit)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, guard.Close()) }()
	bare, err := engine{name: "cel-go", compile: compileCEL}.probes(w)
	if err != nil {
		return err
	}

	var denial error
	dispatch, call := guard.Wrap(idle), middleware.Call{Tool: w.requests[0], Session: "0b9f6c1e-5d0a-4c57-9a53-7e2f1c8d4b60"}
	whole := timed(func() {
		if _, err := dispatch(ctx, call); err != nil {
			denial = err
		}
	})
	measure(5*r.rounds, append(bare, whole)...)

	share := whole.nanos / fastest(bare)
	r.table([]string{"6 tools", "Time"}, [][]string{
		{"An allowed call through `guard.Wrap`: a published skill, with a session limit", duration(whole.nanos)},
		{"cel-go's bare decision", duration(fastest(bare))},
	})
	r.target("A whole allowed call costs at most twice cel-go's bare decision", times(share), share <= 2)
	return denial
}

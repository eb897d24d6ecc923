// Package doctor checks the settings, the home, the network and the agent hosts,
// and says how to fix what it finds. A new check is a function and a line in a
// list of probes.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/secret/source"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

const (
	// requestTimeout bounds the requests to the network.
	requestTimeout = 10 * time.Second
	// checkTimeout is when the checks that still run are left behind.
	checkTimeout = 13 * time.Second
	// grace is how long they are given once the caller's context has ended.
	grace = time.Second
)

// The values of [Check.Status].
const (
	OK      = "ok"
	Limited = "limited" // fine for a reader; the detail says what it stops
	Failed  = "failed"
	Skipped = "skipped" // it needs something that another check found wanting
)

// Check is one finding of [Run].
type Check struct {
	Name   string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Fix is set if the status is limited or failed.
	Fix string `json:"fix,omitempty"`
	// Network is empty if the settings cannot be read.
	Network string `json:"network,omitempty"`
}

func passed(format string, args ...any) Check {
	return Check{Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func limited(detail, fix string) Check { return Check{Status: Limited, Detail: detail, Fix: fix} }

func failed(err error, fix string) Check {
	return Check{Status: Failed, Detail: err.Error(), Fix: fix}
}

func skipped(needs string) Check { return Check{Status: Skipped, Detail: "it needs " + needs} }

// probe makes some checks. Those that have no name take its own.
type probe struct {
	name string
	run  func() []Check
}

// single is a probe of one check.
func single(ctx context.Context, name string, check func(context.Context) Check) probe {
	return probe{name, func() []Check { return []Check{check(ctx)} }}
}

// named gives checks a name.
func named(name string, checks ...Check) []Check {
	for i := range checks {
		checks[i].Name = cmp.Or(checks[i].Name, name)
	}
	return checks
}

// Run makes every check, all at once. It sends no transaction, asks for no passphrase
// and records nothing. Whatever hangs, it returns within 13 s, or a second after ctx ends.
func Run(ctx context.Context, opts config.Options) []Check {
	return run(ctx, opts, checkMachine)
}

func run(ctx context.Context, opts config.Options, machine func(context.Context, *config.Settings) []Check) []Check {
	patience, abandon := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abandon) })()
	requests, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	var settings *config.Settings
	checks := runProbes(patience, single(ctx, "settings", func(context.Context) Check {
		var err error
		if settings, err = config.Load(opts); err != nil {
			return failed(err, "correct that setting; the other checks need it")
		}
		if snapshot.NewStore(settings).Parent() == team.Parent {
			return passed("an id means the team's skill, and your own skills are on network %s", settings.Network.Name)
		}
		return passed("network %s, parent name %s", settings.Network.Name, cmp.Or(settings.Network.Parent, "not set"))
	}))
	if checks[0].Status != OK {
		return checks
	}

	e := &examination{Conn: network.New(settings)}
	checks = append(checks, runProbes(patience, slices.Concat(
		[]probe{single(ctx, "home", e.checkHome), single(ctx, "policy", e.checkPolicy)},
		[]probe{{"secrets", func() []Check { return checkSecrets(settings.Home) }}},
		[]probe{{"team", func() []Check { return checkTeam(requests, settings) }}},
		e.networkProbes(requests),
		[]probe{{"hosts", func() []Check { return machine(ctx, settings) }}},
	)...)...)
	if patience.Err() == nil { // closing would wait for a check that hangs
		e.Close()
	}
	return on(settings, checks)
}

// checkSecrets reads the user's choices of sources, if there are any. It runs none, as an agent may run these checks.
func checkSecrets(home config.Home) []Check {
	choices, err := source.Choices(home)
	if err != nil {
		return []Check{failed(err, "correct that setting; until then, no skill gets a secret")}
	} else if len(choices) == 0 {
		return nil
	}
	return []Check{passed("%s: chosen sources, which `clawguard secret` tries", strings.Join(slices.Sorted(maps.Keys(choices)), ", "))}
}

// on says which network the checks were made on.
func on(settings *config.Settings, checks []Check) []Check {
	for i := range checks {
		checks[i].Network = settings.Network.Name
	}
	return checks
}

// runProbes runs them in parallel, and fails those that have not finished when ctx ends.
func runProbes(ctx context.Context, probes ...probe) (checks []Check) {
	results := make([]chan []Check, len(probes))
	for i, p := range probes {
		results[i] = make(chan []Check, 1)
		go func() { results[i] <- p.run() }()
	}
	for i, result := range results {
		found := []Check{failed(errors.New("it did not finish in time"), "look for a stalled disk, or a pipe in place of a file, and try again")}
		select {
		case found = <-result:
		case <-ctx.Done():
			if len(result) > 0 {
				found = <-result
			}
		}
		checks = append(checks, named(probes[i].name, found...)...)
	}
	return checks
}

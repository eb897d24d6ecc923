package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const opaModule = "github.com/open-policy-agent/opa@v1.22.4"

// sidecar loads `clawguard serve` and `opa run --server` in turn, over loopback TCP.
//
// Each figure is the best of three rounds. Half load is half of that server's own rate, released on a schedule,
// and a request's time runs from its release. A call that counts against a limit is also written to disk.
func sidecar(r *report, at site) (err error) {
	dir, w := filepath.Join(at.root, "sidecar"), tools(6)
	skill, limited, rules := filepath.Join(dir, "sample"), filepath.Join(dir, "limited"), filepath.Join(dir, "bench.rego")
	err = errors.Join(
		write(filepath.Join(skill, "SKILL.md"), w.manifest()),
		write(filepath.Join(limited, "SKILL.md"), w.manifest()+"\n## Constraints\n- max_external_calls_per_session: 10\n"),
		write(rules, "package bench\nallow if { granted; not blocked }\n"+spell("granted if input.tool == %q\n", w.allow, "")+spell("blocked if input.tool == %q\n", w.deny, "")),
		build(dir, []string{"go", "install", opaModule}))
	if err != nil {
		return err
	}
	ours, err := at.serve("loaded", []string{skill, limited})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ours.stop()) }()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	// It checks no token and logs no request, which only helps it.
	opa, err := startServer(ctx, at, []string{filepath.Join(dir, "opa"), "run", "--server", "--skip-version-check", "--log-level", "error", rules, "--addr"})
	if err != nil {
		return err
	}

	call := func(skill string) func(int64) string {
		return func(n int64) string {
			return fmt.Sprintf(`{"skill":%q,"tool":%q,"params":{"symbol":"ETH"},"session":"s%d"}`, skill, w.requests[0], n)
		}
	}
	names := []string{"OPA 1.22.4", "**ClawGuard**", "**ClawGuard**, counting each call in a new session"}
	loads := []*load{
		{address: opa, path: "/v1/data/bench/allow", want: `"result":true`, body: func(n int64) string { return `{"input":` + call("sample")(n) + "}" }},
		{address: ours.address(), path: "/v1/check", want: allowed, body: call("sample")},
		{address: ours.address(), path: "/v1/check", want: allowed, body: call("limited")},
	}
	if err := compareLoads(r, names, loads); err != nil {
		return err
	}
	return sessionMemory(r, ours, loads[2])
}

// compareLoads reports each load's best of three rounds.
func compareLoads(r *report, names []string, loads []*load) error {
	rates, p50s, p99s := make([]float64, len(loads)), make([]time.Duration, len(loads)), make([]time.Duration, len(loads))
	for round := range 3 {
		for i, l := range loads {
			end := time.Now().Add(2 * time.Second)
			rate, err := l.flatOut(func() bool { return time.Now().Before(end) })
			if err != nil {
				return err
			}
			rates[i] = max(rates[i], rate)
			p50, p99, err := l.paced(rates[i]/2, 2*time.Second)
			if err != nil {
				return err
			} else if round == 0 || p99 < p99s[i] {
				p50s[i], p99s[i] = p50, p99
			}
		}
	}
	var rows [][]string
	for i, name := range names {
		rows = append(rows, []string{name, fmt.Sprintf("%.0f", rates[i]), times(rates[i] / rates[0]), duration(float64(p50s[i])), duration(float64(p99s[i]))})
	}
	r.table([]string{"Server", "Requests a second", "Over OPA", "Median at half load", "p99 at half load"}, rows)
	r.target("`/v1/check` serves at least twice OPA's requests on the same decision", times(rates[1]/rates[0]), rates[1] >= 2*rates[0])
	r.target("Its p99 at half load is under 1 ms", duration(float64(p99s[1])), p99s[1] < time.Millisecond)
	r.target("It also serves twice OPA's requests while it counts each call", times(rates[2]/rates[0]), rates[2] >= 2*rates[0])
	return nil
}

// sessionMemory counts calls in a million more sessions.
func sessionMemory(r *report, s *served, l *load) error {
	var rows [][]string
	var sizes []float64
	for first := l.sent.Load(); len(sizes) <= 4; {
		until := first + int64(len(sizes))*250_000
		if _, err := l.flatOut(func() bool { return l.sent.Load() < until }); err != nil {
			return err
		}
		gauges, err := s.gauges()
		if err != nil {
			return err
		}
		sizes, rows = append(sizes, gauges[residentGauge]), append(rows, []string{fmt.Sprint(until), mebibytes(gauges[residentGauge])})
	}
	r.table([]string{"Sessions counted", "Resident memory"}, rows)
	r.target("Memory is flat over a million sessions", times(sizes[4]/sizes[0]), sizes[4] <= 1.1*sizes[0])
	return nil
}

// startServer runs a command with a free loopback address as its last argument, until ctx ends.
func startServer(ctx context.Context, at site, argv []string) (address string, err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address = free.Addr().String()
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], address)...)
	cmd.Dir, cmd.Env, cmd.Stderr = at.Workspace, []string{"HOME=" + at.Home}, os.Stderr
	if err := errors.Join(free.Close(), cmd.Start()); err != nil {
		return "", err
	}
	return address, await("tcp", address)
}

// await returns once a server that is starting takes connections.
func await(network, address string) (err error) {
	for range 200 {
		if err = utter(network, address, "", ""); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

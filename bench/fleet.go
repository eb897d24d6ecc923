package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// fleet times one call after another over loopback TCP, in a session with a limit,
// on a sidecar that is alone and on one that has a Redis.
//
// A denial waits for the disk, unless it repeats one that is already recorded, as in a flood.
func fleet(r *report, at site) error {
	files, err := at.save("## Allowed Tools\n- quote.get\n\n## Constraints\n- max_external_calls_per_session: 1000000000\n", "")
	if err != nil {
		return err
	}
	var rows [][]string
	for _, fsync := range []string{"", "everysec", "always"} {
		row, err := fleetRow(at, files.skill, fsync, 10*r.rounds)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	r.table([]string{"Median, and p99", "Allowed", "Denied and recorded", "Denied in a flood"}, rows)
	return nil
}

func fleetRow(at site, skill, fsync string, calls int) (row []string, err error) {
	row, url := []string{"Alone"}, "none"
	if fsync != "" {
		socket, stop, err := startRedis(at, fsync)
		if err != nil {
			return nil, err
		}
		defer stop()
		row, url = []string{"Redis, `appendfsync " + fsync + "`"}, "unix://"+socket
	}
	s, err := at.serve("fleet"+fsync, nil, "--skill", skill, "--redis", url)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	const denied = "NOT_IN_ALLOWED_TOOLS"
	for _, kind := range []struct {
		tools []string
		want  string
	}{{[]string{"quote.get"}, allowed}, {numbered("tool%d", calls), denied}, {[]string{"flood"}, denied}} {
		took := make([]time.Duration, calls)
		for i := range took {
			start := time.Now()
			if _, err := s.ask(context.Background(), "/v1/check", fmt.Sprintf(`{"tool":%q,"session":"s"}`, kind.tools[i%len(kind.tools)]), kind.want); err != nil {
				return nil, err
			}
			took[i] = time.Since(start)
		}
		slices.Sort(took)
		row = append(row, duration(float64(took[calls/2]))+", "+duration(float64(took[calls*99/100])))
	}
	return row, nil
}

func startRedis(at site, fsync string) (socket string, stop func(), err error) {
	dir, err := os.MkdirTemp(at.root, "")
	if err != nil {
		return "", nil, err
	}
	socket = filepath.Join(dir, "s")
	cmd := exec.Command("redis-server", "--port", "0", "--unixsocket", socket, "--dir", dir, "--save", "", "--appendonly", "yes", "--appendfsync", fsync)
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	if err := await("unix", socket); err != nil {
		stop()
		return "", nil, err
	}
	return socket, stop, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
)

// console measures the whole sidecar while it draws the violations of a long log.
func console(r *report, at site) (err error) {
	const records = 1_000_000
	home := config.Home(filepath.Join(at.root, "console"))
	defer os.RemoveAll(string(home))
	if _, _, err := fill(audit.Open(home.AuditDir()), 1024, records); err != nil {
		return err
	}
	binary, err := at.program()
	if err == nil { // or the sidecar would be uploading meanwhile
		err = build(at.root, []string{binary, "--home", string(home), "audit", "sync"})
	}
	if err != nil {
		return err
	}
	s, err := at.serve("console", nil, "--console", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	var rows [][]string
	var slowest time.Duration
	for i, step := range []struct {
		name, query string
		total       int
	}{
		{"Opening it on 1,000,000 records", "period=all", records},
		{"A later poll", "period=all", records},
		{"Another period", "period=7d", records},
		{"A filter that all match", "period=24h&skill=defi-reader&agent=monitor&reason=OUT_OF_SCOPE", records},
		{"A filter that none match", "period=all&noskill=1", 0},
		{"Page 400", "period=all&page=400", records},
	} {
		before, err := s.gauges()
		start := time.Now()
		_, wrong := s.ask(context.Background(), "/api/violations?"+step.query, "", fmt.Sprintf(`"total":%d,`, step.total))
		took := time.Since(start)
		after, unread := s.gauges()
		if err := errors.Join(err, wrong, unread); err != nil {
			return err
		}
		if i > 0 {
			slowest = max(slowest, took)
		}
		rows = append(rows, []string{step.name, duration(float64(took)), fmt.Sprintf("%.2f s", after[cpuGauge]-before[cpuGauge]), mebibytes(after[residentGauge])})
	}
	recent, used, err := listRecent(at, binary, home)
	if err != nil {
		return err
	}
	rows = append(rows, []string{"`audit list --since`, for the last 100", duration(float64(recent)), fmt.Sprintf("%.2f s", used.Seconds()), "–"})
	r.table([]string{"The violations view", "Time", "Processor time", "Resident memory"}, rows)
	const limit = 200 * time.Millisecond
	r.target("A filter or a period over a million records answers within 200 ms once the page is open", duration(float64(slowest)), slowest <= limit)
	r.target("`audit list --since` does too", duration(float64(recent)), recent <= limit)
	return nil
}

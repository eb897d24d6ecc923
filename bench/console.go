package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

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
	for _, name := range []string{"Reading 1,000,000 records", "A later poll or page"} {
		before, err := s.gauges()
		_, wrong := s.ask(context.Background(), "/api/violations?period=all", "", fmt.Sprintf(`"total":%d`, records))
		after, unread := s.gauges()
		if err := errors.Join(err, wrong, unread); err != nil {
			return err
		}
		rows = append(rows, []string{name, fmt.Sprintf("%.2f s", after[cpuGauge]-before[cpuGauge]), mebibytes(after[residentGauge])})
	}
	r.table([]string{"The violations view", "Processor time", "Resident memory"}, rows)
	return nil
}

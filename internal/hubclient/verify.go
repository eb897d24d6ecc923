package hubclient

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/teamlog"
)

// verifiedFile holds a [teamlog.Summary] of each stream, as an admin's last sound check found it.
const verifiedFile, verifiedFormat = "verified.json", 1

// Verified is what a check of all the team's violations has found.
type Verified struct {
	// Logs counts the streams.
	Logs       int   `json:"logs"`
	Records    int64 `json:"records"`
	Violations int64 `json:"violations"`
	// Breaks are the machines' doing, and Faults the hub's.
	Breaks []teamlog.Break `json:"breaks"`
	Faults []string        `json:"faults"`
}

// VerifyViolations checks every batch that the hub has, and that each stream is whole and reaches
// as far as it did at this home's last check. It needs an admin's key.
func (m *Member) VerifyViolations(ctx context.Context) (Verified, error) {
	v := Verified{Breaks: []teamlog.Break{}, Faults: []string{}}
	r, err := m.reader(ctx, Search{Fault: func(fault string) { v.Faults = append(v.Faults, fault) }})
	if err != nil {
		return v, err
	}
	path := m.Home.File(verifiedFile)
	var earlier []*teamlog.Summary
	if err := durable.ReadJSON(path, verifiedFormat, &earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return v, durable.IfDamaged(err, "delete it")
	}
	counted, err := r.conn.Machines(ctx)
	if err != nil {
		return v, err
	}
	checker := teamlog.NewChecker(r.state.ID(), earlier)
	for page := (BatchPage{Files: 1}); page.End < page.Files; {
		if page, err = r.page(ctx, page.End, false, checker.Add); err != nil {
			return v, err
		}
	}
	streams, faults := checker.Result()
	for _, s := range streams {
		v.Records, v.Violations = v.Records+s.Size-s.Start, v.Violations+s.Violations
	}
	v.Logs, v.Breaks, v.Faults = len(streams), append(v.Breaks, teamlog.Breaks(r.state, streams)...), append(v.Faults, faults...)
	if v.Violations < counted.Violations {
		v.Faults = append(v.Faults, fmt.Sprintf("the hub has acknowledged %d violations, and serves %d; `clawguard audit sync` on the members' machines sends the rest again", counted.Violations, v.Violations))
	}
	if changed := checker.Changed(); len(changed) > 0 {
		v.Faults = append(append(v.Faults, changed...), "this home knows that from its last check; to go on without those records, delete "+path)
	}
	if len(v.Faults) > 0 {
		return v, nil
	}
	return v, durable.WriteJSON(path, verifiedFormat, streams)
}

package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/clawguard/clawguard/internal/auditview"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/hubclient"
)

// flushTimeout bounds the sending of violations by a command whose job is another.
const flushTimeout = 3 * time.Second

func (a *app) teamShipper(self *hubclient.Member) hubclient.Shipper {
	return hubclient.Shipper{Member: self, Warn: func(text string) { a.notef("warning: %s", text) }}
}

// flushToTeam sends the violations that wait, if the home is in a team. It only warns of a failure.
func (a *app) flushToTeam(ctx context.Context, s connection) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	if err := a.teamShipper(s.onTeam().Hub).Flush(ctx); err != nil {
		a.notef("warning: some violations are only in this home's log: %s", err)
	}
}

// syncTeam brings the hub up to this home's log. The backlog is nil if the home is in no team.
func (a *app) syncTeam(ctx context.Context, s connection) (*hubclient.Backlog, error) {
	shipper := a.teamShipper(s.onTeam().Hub)
	if !shipper.Member.Home.Joined() {
		return nil, nil
	}
	a.ifSlow("sending the log to the team's hub")
	err := shipper.Sync(ctx)
	backlog, _ := shipper.Backlog() // Sync has met the same error
	return &backlog, err
}

func backlogText(b hubclient.Backlog) string {
	text := fmt.Sprintf("%s sent, %d waiting", count(b.Sent, "record"), b.Waiting)
	if b.Loss.Records > 0 {
		text += fmt.Sprintf("; on %s the hub had lost or altered %d, which this machine then sent again", clockTime(b.Loss.Time), b.Loss.Records)
	}
	return text
}

func (a *app) teamRecords(ctx context.Context, s connection, query auditview.Query) listing {
	search := hubclient.Search{Filter: query.Filter, Member: query.Member, Last: int(query.Last), Follow: query.Follow,
		Fault: func(fault string) { a.notef("warning: some violations are left out: %s", fault) }}
	return func(yield func(fleet.Violation, error) bool) {
		for v, err := range s.onTeam().Hub.Violations(ctx, search) {
			if err != nil {
				yield(fleet.Violation{}, err)
				return
			}
			if !yield(fleet.Violation{Record: v.Record, Log: v.From.Log.String(), Proof: fleet.Sealed, Member: v.From.Member, Machine: v.From.Machine}, nil) {
				return
			}
		}
	}
}

func (a *app) verifyTeam(ctx context.Context, s connection) error {
	a.ifSlow("checking every record at the team's hub")
	verified, err := s.onTeam().Hub.VerifyViolations(ctx)
	if err != nil {
		return err
	}
	for _, b := range verified.Breaks {
		a.notef("warning: %s", b)
	}
	integrity := "OK"
	if len(verified.Faults) > 0 {
		integrity, err = "TAMPERED", no
	}
	if a.json {
		a.object(map[string]string{"integrity": integrity}, verified)
		return err
	}
	a.verdictf(integrity, 0, ": the hub serves %s in %s", count(verified.Records, "signed record"), count(verified.Logs, "log"))
	for _, fault := range verified.Faults {
		a.linef("  %s", fault)
	}
	return err
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/hubclient"
)

// mostMachinesShown is how many machines `hub status` prints as text.
const mostMachinesShown = 50

// violationStatus is the part of `hub status` that is about violations. Machines is for admins.
type violationStatus struct {
	ThisMachine *hubclient.Backlog `json:"thisMachine,omitempty"`
	*hubclient.Machines
}

// violationsOf only warns of what it cannot learn, as the rest of the status still holds.
func (a *app) violationsOf(ctx context.Context, self *hubclient.Member, askHub bool) (status violationStatus) {
	if backlog, err := a.teamShipper(self).Backlog(); err != nil {
		a.notef("warning: this machine's violations cannot be sent: %s", err)
	} else {
		status.ThisMachine = &backlog
	}
	if !askHub {
		return status
	}
	conn, err := self.Conn()
	if err == nil {
		var machines hubclient.Machines
		if machines, err = conn.Machines(ctx); err == nil {
			status.Machines = &machines
			return status
		}
	}
	a.notef("warning: the team's machines cannot be listed: %s", err)
	return status
}

func (a *app) printViolationCounts(status violationStatus) {
	if status.Machines != nil {
		a.field("violations", fmt.Sprintf("%d, which `clawguard audit list --team` shows", status.Violations))
	}
	if status.ThisMachine != nil {
		a.field("this machine", backlogText(*status.ThisMachine))
	}
}

// printMachines puts first those that have been silent longest.
func (a *app) printMachines(all *hubclient.Machines, changes int) {
	if all == nil {
		return
	}
	machines := slices.SortedStableFunc(slices.Values(all.Machines), func(a, b hubclient.Machine) int { return a.Heard.Compare(b.Heard) })
	rows := [][]string{{"MACHINE", "OF", "LAST HEARD", "CHANGES SEEN", "VIOLATIONS"}}
	for _, m := range machines[:min(len(machines), mostMachinesShown)] {
		heard, seen := "not yet", "-"
		if !m.Heard.IsZero() {
			heard, seen = clockTime(m.Heard), fmt.Sprint(m.Change, " of ", max(m.Change, changes))
		}
		rows = append(rows, []string{cmp.Or(m.Name, "-"), m.Member, heard, seen, fmt.Sprint(m.Violations)})
	}
	a.linef("")
	a.columns(rows)
	if more := len(machines) - mostMachinesShown; more > 0 {
		a.linef("And %d more, heard from since; --json lists them all.", more)
	}
	for _, b := range all.Breaks {
		a.notef("warning: %s", b)
	}
}

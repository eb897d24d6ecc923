package teamview

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/holdings"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/registry"
)

// Machines is what an admin sees beyond the [Status]. Nobody has signed it.
type Machines struct {
	// Machines has first those that have been silent longest.
	Machines []Machine       `json:"machines"`
	Breaks   []teamlog.Break `json:"breaks"`
	// Violations counts those of all members, past and present.
	Violations int64 `json:"violations"`
	// Warnings are in words, and include the breaks.
	Warnings []string `json:"warnings"`
}

// Machine is one of the team's.
type Machine struct {
	hubclient.Machine
	// Has is nil until the machine has said.
	Has *Has `json:"has,omitzero"`
}

// Has is a machine's own word on what it has of the team's.
type Has struct {
	// PolicyVersion is 0 if none binds it.
	PolicyVersion uint32 `json:"policyVersion"`
	Skills        []Held `json:"skills"`
	// Partial says that it has more skills than it may name.
	Partial  bool      `json:"partial,omitzero"`
	Reported time.Time `json:"reported"`
}

// Held is one version on one machine. Unless it is installed, it is in force there.
type Held struct {
	Skill     string `json:"skill"`
	Version   uint32 `json:"version"`
	Installed bool   `json:"installed"`
}

// Holds reports whether a machine says that it has a version of a skill or, given 0, any.
func (m Machine) Holds(skill string, version uint32) bool {
	return m.Has != nil && slices.ContainsFunc(m.Has.Skills, func(h Held) bool { return h.Skill == skill && (version == 0 || h.Version == version) })
}

// FetchMachines asks the hub, which has just served a state. It needs an admin's key.
func FetchMachines(ctx context.Context, client *registry.Client, state *team.State) (*Machines, error) {
	holdings.NewReporter(client).Try(ctx) // this machine is among them
	self := memberIn(client)
	conn, err := self.Conn()
	if err != nil {
		return nil, err
	}
	served, err := conn.Machines(ctx)
	if err != nil {
		return nil, err
	}
	all := &Machines{Breaks: served.Breaks, Violations: served.Violations, Warnings: []string{}}
	for _, b := range served.Breaks {
		all.Warnings = append(all.Warnings, b.String())
	}
	if ahead := served.AheadOf(len(state.History)); len(ahead) > 0 {
		all.Warnings = append(all.Warnings, LostChanges(ahead[0]))
	}
	leftOut := served.HoldingsLeftOut
	for _, m := range served.Machines {
		machine := Machine{Machine: m}
		if m.Holdings != nil && m.Holdings.Check(state) != nil { // it may name a change that came after the look
			leftOut++
		} else if m.Holdings != nil {
			machine.Has = hasOf(m.Holdings, state)
		}
		machine.Holdings = nil
		all.Machines = append(all.Machines, machine)
	}
	if leftOut > 0 {
		all.Warnings = append(all.Warnings, fmt.Sprintf("the versions on %d of the machines are not shown: they are too many for one answer, or are not in this home's copy of the history", leftOut))
	}
	slices.SortStableFunc(all.Machines, func(a, b Machine) int { return a.Heard.Compare(b.Heard) })
	return all, nil
}

func memberIn(client *registry.Client) *hubclient.Member {
	return client.For("." + team.Parent).Conn.Hub
}

// hasOf takes holdings that have passed their check.
func hasOf(h *hubclient.Holdings, state *team.State) *Has {
	has := &Has{PolicyVersion: h.Policy, Skills: make([]Held, 0, h.Len()), Partial: h.Partial, Reported: h.Received}
	for i, number := range slices.Concat(h.Installed, h.InForce) {
		published := state.History[number-1]
		has.Skills = append(has.Skills, Held{published.Skill, published.Version, i < len(h.Installed)})
	}
	return has
}

// LostChanges says what to do about a machine that has seen more changes than the hub has.
func LostChanges(ahead hubclient.Machine) string {
	return fmt.Sprintf("the machine %q of %s has seen change %d, which the hub lacks; before anyone makes another change, run `clawguard hub repair` on a copy of its team/history.jsonl",
		ahead.Name, ahead.Member, ahead.Ahead)
}

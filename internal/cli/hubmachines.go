package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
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
	rows := [][]string{{"MACHINE", "OF", "LAST HEARD", "CHANGES SEEN", "VIOLATIONS", "KEY"}}
	for _, m := range machines[:min(len(machines), mostMachinesShown)] {
		heard, seen := "not yet", "-"
		if !m.Heard.IsZero() {
			heard, seen = clockTime(m.Heard), fmt.Sprint(m.Change, " of ", max(m.Change, changes))
		}
		rows = append(rows, []string{cmp.Or(m.Name, "-"), m.Member, heard, seen, fmt.Sprint(m.Violations), shortKey(m.Key)})
	}
	a.linef("")
	a.columns(rows)
	if more := len(machines) - mostMachinesShown; more > 0 {
		a.linef("And %d more, heard from since; --json lists them all.", more)
	}
	for _, b := range all.Breaks {
		a.notef("warning: %s", b)
	}
	a.warnOfLostChanges(all.AheadOf(changes))
}

// warnOfLostChanges names the machine that has seen the most, of those that have seen more than the hub has.
func (a *app) warnOfLostChanges(ahead []hubclient.Machine) {
	if len(ahead) > 0 {
		a.notef("warning: the machine %q of %s has seen change %d, which the hub lacks; before anyone makes another change, run `clawguard hub repair` on a copy of its team/history.jsonl",
			ahead[0].Name, ahead[0].Member, ahead[0].Ahead)
	}
}

// shortKey is as much of a key as people need to tell it from the member's others.
func shortKey(key storage.Hash) string { return key.String()[:10] }

func (a *app) removeMachine(ctx context.Context, self *hubclient.Member, member, machine string, agreed bool) error {
	state, err := self.Look(ctx)
	if err != nil {
		return err
	}
	key, err := keyOfMachine(ctx, self, state, member, machine)
	if err != nil {
		return err
	}
	if !agreed && isTerminal(os.Stdin) && !a.confirm(ctx, fmt.Sprintf("Remove the key %s of %s from the team?", shortKey(key), member)) {
		a.notef("Nothing was removed.")
		return no
	}
	_, _, err = self.Commit(ctx, func(*team.State) (*team.Change, error) {
		return &team.Change{Kind: team.CutOff, Member: member, Key: key}, nil
	})
	if err != nil {
		return err
	}
	a.resultf(map[string]any{"member": member, "key": key}, "Removed the key %s of %s from the team %s", shortKey(key), member, state.Name)
	a.notef("They keep their role and their skills. `clawguard hub log` shows what was done in their name, and `clawguard hub invite %s` adds a machine.", member)
	return nil
}

// keyOfMachine returns the one key of a member's that a word means: the start of that key, or the name of its machine.
func keyOfMachine(ctx context.Context, self *hubclient.Member, state *team.State, member, word string) (storage.Hash, error) {
	if _, err := state.Member(member); err != nil {
		return storage.Hash{}, err
	}
	// A key comes first, since a machine chooses its own name, and it needs nothing of the hub's ledger.
	for public, key := range state.Keys {
		if key.Member == member && len(word) >= len(shortKey(public)) && strings.HasPrefix(public.String(), word) {
			return public, nil
		}
	}
	conn, err := self.Conn()
	if err != nil {
		return storage.Hash{}, err
	}
	all, err := conn.Machines(ctx)
	if err != nil {
		return storage.Hash{}, err
	}
	var meant []storage.Hash
	var choices []string
	for _, m := range all.Machines {
		switch {
		case m.Member != member:
		case state.Keys[m.Key].Shared: // one job's name must not end the token of them all
			choices = append(choices, shortKey(m.Key)+" (a token)")
		case m.Name == "":
			choices = append(choices, shortKey(m.Key)+" (not yet heard from)")
		default:
			choices = append(choices, fmt.Sprintf("%s (%q, last heard %s)", shortKey(m.Key), m.Name, clockTime(m.Heard)))
			if m.Name == word {
				meant = append(meant, m.Key)
			}
		}
	}
	if len(choices) == 0 {
		return storage.Hash{}, fmt.Errorf("%s has no machine or token left", member)
	} else if len(meant) != 1 {
		slices.Sort(choices)
		return storage.Hash{}, fmt.Errorf("%s has %s called %.80q; give --machine one of these keys: %s", member, count(len(meant), "machine"), word, strings.Join(slices.Compact(choices), ", "))
	}
	return meant[0], nil
}

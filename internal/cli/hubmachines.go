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
	"github.com/clawguard/clawguard/internal/teamview"
	"github.com/clawguard/clawguard/storage"
)

// mostMachinesShown is how many machines `hub status` prints as text.
const mostMachinesShown = 50

// backlogOf and machinesOf only warn of what they cannot learn, as the rest of the status still holds.
func (a *app) backlogOf(self *hubclient.Member) *hubclient.Backlog {
	backlog, err := a.teamShipper(self).Backlog()
	if err != nil {
		a.notef("warning: this machine's violations cannot be sent: %s", err)
		return nil
	}
	return &backlog
}

func (a *app) machinesOf(ctx context.Context, s connection, state *team.State) *teamview.Machines {
	machines, err := teamview.FetchMachines(ctx, s.Client, state)
	if err != nil {
		a.notef("warning: the team's machines cannot be listed: %s", err)
	}
	return machines
}

func (a *app) printViolationCounts(machines *teamview.Machines, backlog *hubclient.Backlog) {
	if machines != nil {
		a.field("violations", fmt.Sprintf("%d, which `clawguard audit list --team` shows", machines.Violations))
	}
	if backlog != nil {
		a.field("this machine", backlogText(*backlog))
	}
}

func (a *app) printMachines(all *teamview.Machines, changes int) {
	if all == nil {
		return
	}
	machines := all.Machines
	rows := [][]string{{"MACHINE", "OF", "LAST HEARD", "CHANGES SEEN", "VIOLATIONS", "KEY"}}
	for _, m := range machines[:min(len(machines), mostMachinesShown)] {
		heard, seen := "not yet", "-"
		if !m.Heard.IsZero() {
			heard, seen = clockTime(m.Heard), fmt.Sprint(m.Change, " of ", max(m.Change, changes))
		}
		rows = append(rows, []string{cmp.Or(m.Name, "-"), m.Member, heard, seen, fmt.Sprint(m.Violations), teamview.ShortKey(m.Key)})
	}
	a.linef("")
	a.columns(rows)
	if more := len(machines) - mostMachinesShown; more > 0 {
		a.linef("And %d more, heard from since; --json lists them all.", more)
	}
	for _, warning := range all.Warnings {
		a.notef("warning: %s", warning)
	}
}

// warnOfLostChanges names the machine that has seen the most, of those that have seen more than the hub has.
func (a *app) warnOfLostChanges(ahead []hubclient.Machine) {
	if len(ahead) > 0 {
		a.notef("warning: %s", teamview.LostChanges(ahead[0]))
	}
}

func (a *app) removeMachine(ctx context.Context, self *hubclient.Member, member, machine string, agreed bool) error {
	state, err := self.Look(ctx)
	if err != nil {
		return err
	}
	key, err := keyOfMachine(ctx, self, state, member, machine)
	if err != nil {
		return err
	}
	if !agreed && isTerminal(os.Stdin) && !a.confirm(ctx, fmt.Sprintf("Remove the key %s of %s from the team?", teamview.ShortKey(key), member)) {
		a.notef("Nothing was removed.")
		return no
	}
	_, _, err = self.Commit(ctx, func(*team.State) (*team.Change, error) {
		return &team.Change{Kind: team.CutOff, Member: member, Key: key}, nil
	})
	if err != nil {
		return err
	}
	a.resultf(map[string]any{"member": member, "key": key}, "Removed the key %s of %s from the team %s", teamview.ShortKey(key), member, state.Name)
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
		if key.Member == member && len(word) >= len(teamview.ShortKey(public)) && strings.HasPrefix(public.String(), word) {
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
			choices = append(choices, teamview.ShortKey(m.Key)+" (a token)")
		case m.Name == "":
			choices = append(choices, teamview.ShortKey(m.Key)+" (not yet heard from)")
		default:
			choices = append(choices, fmt.Sprintf("%s (%q, last heard %s)", teamview.ShortKey(m.Key), m.Name, clockTime(m.Heard)))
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

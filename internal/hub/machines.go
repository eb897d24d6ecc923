package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
)

const (
	// Looks are noted in memory, and saved together. Replicas do so sooner, as they must see each other's.
	saveEvery, sharedSaveEvery = time.Minute, 5 * time.Second
	// Of the machines that share a key, the hub remembers the mostSharing that were heard last, each for sharingLife.
	mostSharing = 5000
	sharingLife = 30 * 24 * time.Hour
	// mostBreaks is how many of each member's newest breaks an admin is shown.
	mostBreaks = 100
)

// machines notes when each machine was last heard from.
type machines struct {
	ledger fleet.Ledger
	logger *slog.Logger
	every  time.Duration
	saving sync.Mutex

	mu sync.Mutex
	// unsaved is by [machineKey], and sharing counts those of each member's that share a key.
	unsaved map[string]hubclient.Machine
	sharing map[string]int
	timer   *time.Timer
}

func newMachines(b *Backend, logger *slog.Logger) *machines {
	m := &machines{ledger: b.ledger(), logger: logger, every: saveEvery}
	if b.shared() {
		m.every = sharedSaveEvery
	}
	return m
}

// machineKey tells machines apart by their names only where they share a key.
func machineKey(key team.Key, name string) string {
	if key.Shared {
		return key.Public.String() + " " + name
	}
	return key.Public.String()
}

func (r *request) machineName() string {
	name, _ := url.QueryUnescape(r.Header.Get(hubclient.MachineHeader)) // a bad one is none
	return hubclient.MachineName(name)
}

// heard notes a look, which has been served the changes up to a number. ahead is as in [hubclient.Machine].
func (m *machines) heard(r *request, change, ahead int) {
	if r.key.State != team.Active {
		return
	}
	name := r.machineName()
	id := machineKey(r.key, name)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unsaved == nil {
		m.unsaved, m.sharing, m.timer = map[string]hubclient.Machine{}, map[string]int{}, time.AfterFunc(m.every, m.save)
	}
	if _, known := m.unsaved[id]; !known && r.key.Shared {
		if m.sharing[r.key.Member] == mostSharing {
			return
		}
		m.sharing[r.key.Member]++
	}
	m.unsaved[id] = hubclient.Machine{Member: r.key.Member, Name: name, Key: r.key.Public, Heard: time.Now(), Change: change, Ahead: ahead}
}

// save writes the looks that were noted. If it fails they are dropped, as the next looks say the same.
func (m *machines) save() {
	m.saving.Lock()
	defer m.saving.Unlock()
	m.mu.Lock()
	unsaved, timer := m.unsaved, m.timer
	m.unsaved = nil
	m.mu.Unlock()
	if unsaved == nil {
		return
	}
	timer.Stop()
	var writes []fleet.Write
	for id, machine := range unsaved {
		value, _ := json.Marshal(machine) // text, integers and the present time always encode
		writes = append(writes, fleet.Write{Table: machinesTable, Key: id, New: value, Always: true})
	}
	if err := m.ledger.Commit(context.Background(), writes); err != nil {
		m.logger.Warn("the times of the last looks were not saved", "error", err)
	}
}

// all returns the team's machines, by [machineKey]. It forgets those that are gone.
func (m *machines) all(ctx context.Context, state *team.State) (map[string]*hubclient.Machine, error) {
	m.save()
	all := map[string]*hubclient.Machine{}
	err := m.ledger.Each(ctx, machinesTable, func(id string, value []byte) error {
		all[id] = new(hubclient.Machine)
		_ = json.Unmarshal(value, all[id]) // a damaged one has no key
		return nil
	})
	if err != nil {
		return nil, err
	}
	var gone []fleet.Write
	kept := map[team.Key]int{}
	for _, id := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return all[b].Heard.Compare(all[a].Heard) }) {
		key := state.Keys[all[id].Key]
		if key.State != team.Active || key.Shared && (kept[key] == mostSharing || time.Since(all[id].Heard) > sharingLife) {
			gone = append(gone, fleet.Write{Table: machinesTable, Key: id, Always: true})
			delete(all, id)
		} else {
			kept[key]++
		}
	}
	for _, key := range state.Keys {
		if key.State == team.Active && kept[key] == 0 {
			all[machineKey(key, "")] = &hubclient.Machine{Member: key.Member, Key: key.Public}
		}
	}
	for some := range slices.Chunk(gone, entriesAtOnce) {
		err = cmp.Or(err, m.ledger.Commit(ctx, some))
	}
	return all, err
}

// forgetOld deletes what a list of the machines would, for a hub whose admins ask for none.
func (m *machines) forgetOld(ctx context.Context, state *team.State) {
	all, err := m.all(ctx, state)
	if err == nil {
		_, err = m.addHoldings(ctx, all)
	}
	if err != nil {
		m.logger.Warn("the machines that are gone were not forgotten", "error", err)
	}
}

func (h *Hub) listMachines(r *request) error {
	machines, err := h.machines.all(r.Context(), r.state)
	if err != nil {
		return err
	}
	streams := map[string]*teamlog.Summary{}
	err = h.archive.ledger.Each(r.Context(), streamsTable, func(id string, value []byte) error {
		streams[id] = summaryOf(value)
		return nil
	})
	if err != nil {
		return err
	}
	answer := hubclient.Machines{Breaks: []teamlog.Break{}}
	if answer.HoldingsLeftOut, err = h.machines.addHoldings(r.Context(), machines); err != nil {
		return err
	}
	for _, s := range streams {
		answer.Violations += s.Violations
		if machine := machines[machineKey(r.state.Keys[s.Signer], s.Machine)]; machine != nil {
			machine.Violations += s.Violations
		}
	}
	shown := map[string]int{}
	for _, b := range slices.Backward(teamlog.Breaks(r.state, slices.Collect(maps.Values(streams)))) {
		shown[b.Member]++
		if shown[b.Member] <= mostBreaks {
			answer.Breaks = append(answer.Breaks, b)
		}
	}
	for _, machine := range machines {
		answer.Machines = append(answer.Machines, *machine)
	}
	slices.SortFunc(answer.Machines, func(a, b hubclient.Machine) int {
		return cmp.Or(cmp.Compare(a.Member, b.Member), cmp.Compare(a.Name, b.Name), b.Heard.Compare(a.Heard))
	})
	reply(r.w, http.StatusOK, answer)
	return nil
}

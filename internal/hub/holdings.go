package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/limits"
)

const (
	// holdingsAtOnce is how many are being stored. A new policy has every machine send, and violations must not wait behind them all.
	holdingsAtOnce = 2
	// mostListed is how many versions one list of machines names in all, so that it stays within what a home reads.
	mostListed = 1_000_000
	// Holdings whose machine is not listed are deleted after unlistedLife. Until then another replica may not have saved its look.
	unlistedLife = time.Hour
	// forgetEvery is how often machines that share a key, whose number has no other bound, have the hub forget the old ones.
	forgetEvery = 10 * time.Minute
)

// takeHoldings stores a machine's word in place of its last.
func (h *Hub) takeHoldings(r *request) error {
	if err := spend(r.quota.holdings, 1, "lists of skills"); err != nil {
		return err
	}
	body, err := limits.ReadAll(r.Body, hubclient.MaxHoldingsSize)
	if err != nil {
		return hubclient.Refuse(http.StatusRequestEntityTooLarge, "the list of skills: %s", err)
	}
	var held hubclient.Holdings
	if json.Unmarshal(body, &held) != nil {
		return hubclient.Refuse(http.StatusBadRequest, "the list of skills is not in ClawGuard's format")
	}
	if held.Check(r.state) != nil { // another replica may have served the machine a change that this one has not read yet
		state, err := h.history.atLeast(len(r.state.History) + 1)
		if err != nil {
			return err
		}
		if err := held.Check(state); err != nil {
			return hubclient.Refuse(http.StatusBadRequest, "%s", err)
		}
	}
	if !take(r, h.storingHoldings, 1) {
		return hubclient.Refuse(http.StatusServiceUnavailable, "many machines are sending their lists of skills; try again in a moment")
	}
	defer h.storingHoldings.Release(1)
	held.Received = time.Now().Truncate(time.Millisecond)
	value, _ := json.Marshal(held) // integers and the present time always encode
	write := fleet.Write{Table: holdingsTable, Key: machineKey(r.key, r.machineName()), New: value, Always: true}
	if err := h.machines.ledger.Commit(r.Context(), []fleet.Write{write}); err != nil {
		return err
	}
	if r.key.Shared {
		h.forgetting.Do(func() { h.machines.forgetOld(context.WithoutCancel(r.Context()), r.state) })
	}
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}

// addHoldings gives each machine its own, and deletes those of machines that are gone. It returns how many it left out for their size.
func (m *machines) addHoldings(ctx context.Context, all map[string]*hubclient.Machine) (leftOut int, _ error) {
	var gone []fleet.Write
	listed := 0
	err := m.ledger.Each(ctx, holdingsTable, func(id string, value []byte) error {
		held := new(hubclient.Holdings)
		damaged := json.Unmarshal(value, held) != nil
		switch machine := all[id]; {
		case damaged || machine == nil && time.Since(held.Received) > unlistedLife:
			gone = append(gone, fleet.Write{Table: holdingsTable, Key: id, Always: true})
		case machine == nil || machine.Holdings != nil:
		case listed+held.Len() > mostListed:
			leftOut++
		default:
			machine.Holdings, listed = held, listed+held.Len()
		}
		return nil
	})
	for some := range slices.Chunk(gone, entriesAtOnce) {
		err = cmp.Or(err, m.ledger.Commit(ctx, some))
	}
	return leftOut, err
}

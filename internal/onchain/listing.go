package onchain

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

const (
	// maxEntries is the size of the largest registry that is listed. Anyone can add
	// an entry, and each may cost a reader one request.
	maxEntries = 50_000
	// registrationsPerCall take about 3 million gas to read.
	registrationsPerCall = 1_000
)

// Entries lists every entry, oldest first. Anyone can create one under any name,
// so a name here is unchecked text. The registry says in which blocks the names were
// logged, so the chain's age does not matter. It may fail with [chain.ErrLogsRefused].
func (r *Registry) Entries(ctx context.Context) ([]Entry, error) {
	registrations, err := r.registrations(ctx)
	if lacksFunction(err) {
		return r.scanEntries(ctx)
	} else if err != nil {
		return nil, err
	}
	blocks := make([]uint64, len(registrations))
	for i, registration := range registrations {
		blocks[i] = registration.BlockNumber
	}
	found, err := events(ctx, r, r.abi.UnpackRegisteredEvent, nil, r.inBlocks(blocks))
	if err != nil {
		return nil, err
	}
	if len(found) < len(registrations) {
		return nil, fmt.Errorf("%w: it has the events of only %d of the registry's %d entries; try again, or configure an endpoint that keeps old logs",
			chain.ErrLogsRefused, len(found), len(registrations))
	}
	return entriesOf(found), nil
}

// Publishers lists who has created an entry with this name, oldest first.
// Anyone can, so being listed says nothing about who controls the name. On a
// registry of version 0.1 it may fail with [chain.ErrLogsRefused].
func (r *Registry) Publishers(ctx context.Context, name string) (publishers []common.Address, _ error) {
	nameHash := crypto.Keccak256Hash([]byte(name))
	registrations, err := r.registrations(ctx)
	if lacksFunction(err) {
		return r.scanPublishers(ctx, nameHash)
	} else if err != nil {
		return nil, err
	}
	// Other names may have the same prefix, so each candidate is looked up.
	var candidates []Query
	seen := map[common.Address]bool{}
	for _, registration := range registrations {
		if registration.NameHashPrefix == [4]byte(nameHash[:]) && !seen[registration.Publisher] {
			seen[registration.Publisher] = true
			candidates = append(candidates, Query{Entry: Entry{Publisher: registration.Publisher, Name: name}})
		}
	}
	records, err := r.Records(ctx, candidates)
	for i, record := range records {
		if record.Versions > 0 {
			publishers = append(publishers, candidates[i].Publisher)
		}
	}
	return publishers, err
}

// registrations returns that of every entry, oldest first, in at most two round trips.
func (r *Registry) registrations(ctx context.Context) ([]contracts.SkillRegistryRegistration, error) {
	first, err := read(ctx, r, r.abi.UnpackGetRegistrations, r.abi.PackGetRegistrations(0, registrationsPerCall))
	if err != nil {
		return nil, err
	}
	if first.Total > maxEntries {
		return nil, fmt.Errorf("the registry has %d entries, and at most %d are searched; `clawguard inspect NAME` still finds a skill through ENS", first.Total, maxEntries)
	}
	var calls [][]byte
	for skip := uint64(registrationsPerCall); skip < first.Total; skip += registrationsPerCall {
		calls = append(calls, r.abi.PackGetRegistrations(skip, uint32(min(registrationsPerCall, first.Total-skip))))
	}
	rest, err := readAll(ctx, r, r.abi.UnpackGetRegistrations, calls...)
	if err != nil {
		return nil, err
	}
	all := first.Page
	for _, answer := range rest {
		all = append(all, answer.Page...)
	}
	if uint64(len(all)) != first.Total {
		return nil, errors.New("the endpoint's answers disagree on the number of the registry's entries; try again, or configure another")
	}
	return all, nil
}

func entriesOf(found []*contracts.SkillRegistryRegistered) (entries []Entry) {
	for _, event := range found {
		entries = append(entries, Entry{Publisher: event.Publisher, Name: event.Name})
	}
	return entries
}

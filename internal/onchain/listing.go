package onchain

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/contracts"
)

// Entries lists every entry, oldest first. Anyone can create one under any name,
// so a name here is unchecked text. It may fail with [chain.ErrLogsRefused].
func (r *Registry) Entries(ctx context.Context) ([]Entry, error) {
	return r.registered(ctx)
}

// Publishers lists who has created an entry with this name, oldest first.
// Anyone can, so being listed says nothing about who controls the name. It may
// fail with [chain.ErrLogsRefused].
func (r *Registry) Publishers(ctx context.Context, name string) ([]common.Address, error) {
	entries, err := r.registered(ctx, nil, []common.Hash{crypto.Keccak256Hash([]byte(name))})
	var publishers []common.Address
	for _, entry := range entries {
		publishers = append(publishers, entry.Publisher)
	}
	return publishers, err
}

// registered returns the entries whose events have these indexed fields.
func (r *Registry) registered(ctx context.Context, indexed ...[]common.Hash) ([]Entry, error) {
	const mostRequests = 10_000 // the search is a command's whole job
	logs, err := r.allEvents(ctx, contracts.SkillRegistryRegisteredEventName, mostRequests, indexed...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(logs))
	for i := range logs {
		event, err := r.abi.UnpackRegisteredEvent(&logs[i])
		if err != nil {
			return nil, r.malformed()
		}
		entries[i] = Entry{Publisher: event.Publisher, Name: event.Name}
	}
	return entries, nil
}

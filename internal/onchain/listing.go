package onchain

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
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
func (r *Registry) registered(ctx context.Context, indexed ...[]common.Hash) (entries []Entry, _ error) {
	const mostRequests = 10_000 // the search is a command's whole job
	found, err := events(ctx, r, r.abi.UnpackRegisteredEvent, search{indexed: indexed, requests: mostRequests})
	for _, event := range found {
		entries = append(entries, Entry{Publisher: event.Publisher, Name: event.Name})
	}
	return entries, err
}

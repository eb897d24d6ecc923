package onchain

import (
	"context"
	"encoding/binary"
	"errors"
	"math"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/storage"
)

// A registry that version 0.1 deployed keeps no lists of its entries and attesters.
// It cannot be upgraded, so this file finds them by searching all its events.

// lacksFunction reports whether a call reverted as one to an unknown function does.
// No read that a registry has ever reverts.
func lacksFunction(err error) bool {
	revert, ok := errors.AsType[*chain.RevertError](err)
	return ok && len(revert.Data) == 0
}

// scanEntries returns the entries whose events have these indexed fields.
func (r *Registry) scanEntries(ctx context.Context, indexed ...[]common.Hash) ([]Entry, error) {
	const mostRequests = 10_000 // the search is a command's whole job
	blocks, err := r.sinceDeployment(ctx, mostRequests)
	if err != nil {
		return nil, err
	}
	found, err := events(ctx, r, r.abi.UnpackRegisteredEvent, indexed, blocks)
	return entriesOf(found), err
}

func (r *Registry) scanPublishers(ctx context.Context, nameHash common.Hash) (publishers []common.Address, _ error) {
	entries, err := r.scanEntries(ctx, nil, []common.Hash{nameHash})
	for _, entry := range entries {
		publishers = append(publishers, entry.Publisher)
	}
	return publishers, err
}

// scanAttesters returns who has ever attested to each manifest, oldest first.
func (r *Registry) scanAttesters(ctx context.Context, manifests []storage.Hash) ([][]common.Address, error) {
	const mostRequests = 1_000 // badges are shown beside another answer, and must not hold it up for long
	blocks, err := r.sinceDeployment(ctx, mostRequests)
	if err != nil {
		return nil, err
	}
	wanted := make([]common.Hash, len(manifests))
	for i, manifest := range manifests {
		wanted[i] = common.Hash(manifest)
	}
	found, err := events(ctx, r, r.abi.UnpackAttestedEvent, [][]common.Hash{wanted}, blocks)
	if err != nil {
		return nil, err
	}
	byManifest, seen := map[storage.Hash][]common.Address{}, map[Witness]bool{}
	for _, event := range found {
		if w := (Witness{event.ManifestHash, event.Attester}); !seen[w] {
			seen[w] = true
			byManifest[w.Manifest] = append(byManifest[w.Manifest], w.Attester)
		}
	}
	attesters := make([][]common.Address, len(manifests))
	for i, manifest := range manifests {
		attesters[i] = byManifest[manifest]
	}
	return attesters, nil
}

// sinceDeployment searches from the block that the registry's id names. Whoever
// deploys one chooses its id, which need not name a block.
func (r *Registry) sinceDeployment(ctx context.Context, requests uint64) (search, error) {
	id, err := r.DeploymentID(ctx)
	first := binary.BigEndian.Uint64(id[:])
	if first > math.MaxUint32 {
		first = 0
	}
	return r.inRange(first, math.MaxUint64, requests), err
}

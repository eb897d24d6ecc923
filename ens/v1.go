package ens

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

// entry is what the version 1 registry has on a name.
type entry struct {
	name            string
	owner, resolver common.Address
}

// entriesV1 returns the entries of the name and its ancestors.
func (c *Client) entriesV1(ctx context.Context, name string) ([]entry, error) {
	names := withAncestors(name)
	var calls []chain.Call
	for _, name := range names {
		node := Namehash(name)
		calls = append(calls, chain.Call{To: c.address, Data: c.registry.PackOwner(node)}, chain.Call{To: c.address, Data: c.registry.PackResolver(node)})
	}
	answers, err := c.chain.CallBatch(ctx, calls...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(answers, func(answer []byte) bool { return len(answer) != common.HashLength }) {
		return nil, c.notRegistry()
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i] = entry{name: name, owner: asAddress(answers[2*i]), resolver: asAddress(answers[2*i+1])}
	}
	return entries, nil
}

// nearestV1 returns the first of the entries that has an owner, and its index.
// A wrapped name that has expired has none.
func (c *Client) nearestV1(ctx context.Context, entries []entry) (ownedName, int, error) {
	wrapper := contracts.NewINameWrapper()
	for i, e := range entries {
		if e.owner == (common.Address{}) {
			continue
		}
		answers, err := c.probe(ctx,
			chain.Call{To: e.owner, Data: wrapper.PackEns()},
			chain.Call{To: e.owner, Data: wrapper.PackOwnerOf(Namehash(e.name).Big())})
		if err != nil {
			return ownedName{}, 0, fmt.Errorf("asking whether %s is wrapped: %w", e.name, err)
		}
		// A registrar knows the registry too, but reverts for a token that it lacks.
		if asAddress(answers[0]) != c.address || len(answers[1]) == 0 {
			return ownedName{name: e.name, owner: e.owner, contract: c.address}, i, nil
		}
		if owner := asAddress(answers[1]); owner != (common.Address{}) {
			return ownedName{name: e.name, owner: owner, contract: e.owner}, i, nil
		}
	}
	return ownedName{}, 0, nil
}

// destinationV1 keeps an existing name's resolver, or gives it its parent's. Missing
// names go to the account, with their nearest ancestor's resolver, and are
// wrapped if that ancestor is.
func (c *Client) destinationV1(ctx context.Context, entries []entry, account common.Address) (*destination, error) {
	name := entries[0].name
	nearest, missing, err := c.nearestV1(ctx, entries)
	if err != nil {
		return nil, err
	}
	if err := c.checkOwner(ctx, name, nearest, account); err != nil {
		return nil, err
	}
	if missing == 0 && entries[0].resolver != (common.Address{}) {
		return &destination{resolver: entries[0].resolver, nearest: nearest}, nil
	}
	above := entries[max(missing, 1)]
	if above.resolver == (common.Address{}) {
		return nil, noResolverToShare(name, above.name)
	}
	s := &destination{resolver: above.resolver, nearest: nearest}
	if missing == 0 {
		s.add("set the resolver of "+name, gasPlain, nearest.contract, c.registry.PackSetResolver(Namehash(name), s.resolver))
	}
	for i, e := range slices.Backward(entries[:missing]) {
		parent, label := Namehash(entries[i+1].name), firstLabel(e.name)
		if nearest.contract == c.address {
			s.add("create "+e.name, gasPlain, c.address, c.registry.PackSetSubnodeRecord(parent, labelhash(label), account, s.resolver, 0))
		} else {
			s.add("create "+e.name, gasToken+gasToStore(e.name), nearest.contract,
				contracts.NewINameWrapper().PackSetSubnodeRecord(parent, label, account, s.resolver, 0, 0, 0))
		}
	}
	return s, nil
}

package ens

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

// An ownedName is a name that has an owner.
type ownedName struct {
	name  string
	owner common.Address
	// contract lists the owner and the owner's operators: a
	// registry of either version, or the NameWrapper.
	contract common.Address
}

// A destination is where a name's records are to go.
type destination struct {
	resolver common.Address
	// setUp must be mined, in order, before readers ask that resolver.
	setUp []transaction
	// nearest is the name itself if it exists, and else its nearest ancestor that does.
	nearest ownedName
	// wildcard is set if the resolver is, and stays, that of a name above.
	wildcard bool
}

// locate finds the destination in whichever version of ENS readers find the name.
func (c *Client) locate(ctx context.Context, name string, account common.Address) (*destination, error) {
	entries, err := c.entriesV1(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("looking up the owner of %s: %w", name, err)
	}
	var resolver common.Address
	for _, entry := range entries[:len(entries)-1] { // the root's resolver answers for no other name
		resolver = cmp.Or(resolver, entry.resolver)
	}
	root, err := c.rootV2(ctx, name, resolver)
	if err != nil {
		return nil, fmt.Errorf("asking the Universal Resolver about %s: %w", name, err)
	}
	if root != (common.Address{}) {
		return c.destinationV2(ctx, root, name, account)
	}
	return c.destinationV1(ctx, entries, account)
}

// rootV2 returns ENSv2's root registry, or zero if readers of the name arrive at
// the resolver that version 1 has for it.
func (c *Client) rootV2(ctx context.Context, name string, resolverV1 common.Address) (common.Address, error) {
	var none common.Address
	if c.universal == none {
		return none, nil
	}
	universal := contracts.NewIUniversalResolver()
	results, err := c.chain.TryBatch(ctx, chain.Call{To: c.universal, Data: universal.PackFindResolver(dnsEncode(name))})
	if err != nil {
		return none, err
	}
	if errors.Is(results[0].Err, chain.ErrNoContract) {
		return none, nil
	} else if results[0].Err != nil {
		return none, results[0].Err
	}
	seen := asAddress(results[0].Data)
	answers, err := c.probe(ctx,
		chain.Call{To: c.universal, Data: universal.PackROOTREGISTRY()},
		chain.Call{To: seen, Data: contracts.NewIResolver().PackGetResolver(dnsEncode(name))})
	if err != nil {
		return none, err
	}
	root, mirrored := asAddress(answers[0]), len(answers[1]) > 0 && asAddress(answers[1]) == resolverV1
	switch {
	case mirrored:
		return none, nil
	case root == none && seen != resolverV1:
		return none, fmt.Errorf("it uses the resolver %s where the registry has %s, so readers would not see what is written there", seen, resolverV1)
	}
	return root, nil
}

// checkOwner returns nil if the account owns nearest, which is the name or
// its nearest ancestor, or is an operator for its owner.
func (c *Client) checkOwner(ctx context.Context, name string, nearest ownedName, account common.Address) error {
	switch nearest.owner {
	case common.Address{}:
		return fmt.Errorf("%w: nobody owns %s or any name above it; use a name under one that %s owns", ErrNotControlled, name, account)
	case account:
		return nil
	}
	answers, err := c.probe(ctx, chain.Call{To: nearest.contract, Data: c.registry.PackIsApprovedForAll(nearest.owner, account)})
	switch {
	case err != nil:
		return fmt.Errorf("looking up the operators of %s: %w", nearest.owner, err)
	case asBool(answers[0]):
		return nil
	case nearest.name == name:
		return fmt.Errorf("%w: %s belongs to %s, not to %s; use its owner's key, or another name", ErrNotControlled, name, nearest.owner, account)
	}
	return fmt.Errorf("%w: nobody owns %s, and %s belongs to %s; use a name under one that %s owns, or have that owner approve it as an operator",
		ErrNotControlled, name, cmp.Or(nearest.name, "the ENS root"), nearest.owner, account)
}

func noResolverToShare(name, above string) error {
	return fmt.Errorf("there is %w for %s, or on %s to share; set one first", ErrNoResolver, name, cmp.Or(above, "the ENS root"))
}

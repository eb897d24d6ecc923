package ens

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

// The statuses of a label in an ENSv2 registry, other than free.
const (
	statusReserved   = 1
	statusRegistered = 2
)

// ownerRoles are the roles that a new name's owner gets: to set its subregistry
// (bit 20) and its resolver (24), to pass those on (128 higher), and to transfer it.
func ownerRoles() *big.Int {
	roles := new(big.Int)
	for _, bit := range []int{20, 24, 128 + 20, 128 + 24, 128 + 28} {
		roles.SetBit(roles, bit, 1)
	}
	return roles
}

// destinationV2 walks down from the root registry to the nearest registered name. If
// that has a registry of its own, the next label is registered there. A name
// with no registry to be in needs none: the resolver above answers for it.
func (c *Client) destinationV2(ctx context.Context, registry common.Address, name string, account common.Address) (*destination, error) {
	var (
		none    common.Address
		s       = &destination{}
		free    string // the name that can be registered, if any
		encoder = contracts.NewIRegistryV2()
		names   = withAncestors(name)
	)
	for _, at := range slices.Backward(names[:len(names)-1]) {
		if registry == none {
			break
		}
		label := firstLabel(at)
		answers, err := c.chain.CallBatch(ctx,
			chain.Call{To: registry, Data: encoder.PackGetState(labelhash(label).Big())},
			chain.Call{To: registry, Data: encoder.PackGetResolver(label)},
			chain.Call{To: registry, Data: encoder.PackGetSubregistry(label)})
		if err != nil {
			return nil, fmt.Errorf("looking up %s in the ENSv2 registry %s: %w", at, registry, err)
		}
		state, err := encoder.UnpackGetState(answers[0])
		if err != nil {
			return nil, fmt.Errorf("%s, which holds %s, does not answer as an ENSv2 registry does", registry, at)
		}
		if state.Status == statusReserved {
			return nil, fmt.Errorf("%w: %s is reserved in ENSv2; if it is yours in version 1, migrate it first", ErrNotControlled, at)
		}
		if state.Status != statusRegistered {
			free = at
			break
		}
		s.nearest = ownedName{name: at, owner: state.LatestOwner, contract: registry}
		own := asAddress(answers[1])
		s.resolver, s.wildcard = cmp.Or(own, s.resolver), at != name || own == none
		registry = asAddress(answers[2])
	}

	if err := c.checkOwner(ctx, name, s.nearest, account); errors.Is(err, ErrNotControlled) {
		return nil, fmt.Errorf("%w (readers find this name through ENSv2, so the version 1 registry does not count)", err)
	} else if err != nil {
		return nil, err
	}
	if s.resolver == none {
		return nil, noResolverToShare(name, "a name above it")
	}
	if free != "" {
		// It needs no expiry of its own: it is out of reach once its parent expires.
		s.add("create "+free, gasToken, registry, encoder.PackRegister(firstLabel(free), account, none, s.resolver, ownerRoles(), math.MaxUint64))
		s.wildcard = free != name
	}
	return s, nil
}

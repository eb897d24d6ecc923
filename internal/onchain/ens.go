package onchain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
)

// DeployDevENS deploys our ENS registry and resolver for development chains, and
// gives the sender parent, such as skills.clawhub.eth, and every name above it.
func DeployDevENS(ctx context.Context, s *chain.Sender, parent string) (registry common.Address, receipts []*types.Receipt, err error) {
	return DeployENS(ctx, s, parent, common.FromHex(contracts.DevENSRegistryMetaData.Bin), common.FromHex(contracts.DevResolverMetaData.Bin))
}

// DeployENS is [DeployDevENS] with other bytecode, such as ENS's own. The registry's
// constructor must give its caller the root, and the resolver's must take the
// registry's address.
func DeployENS(ctx context.Context, s *chain.Sender, parent string, registryCode, resolverCode []byte) (registry common.Address, receipts []*types.Receipt, err error) {
	var none common.Address
	if parent, err = ens.Normalize(parent); err != nil {
		return none, nil, err
	}
	send := func(to *common.Address, data []byte) error {
		receipt, err := s.Send(ctx, chain.Tx{To: to, Data: data})
		if receipt != nil {
			receipts = append(receipts, receipt)
		}
		return err
	}
	if err := send(nil, registryCode); err != nil {
		return none, receipts, fmt.Errorf("deploying the ENS registry: %w", err)
	}
	registry = receipts[0].ContractAddress
	if err := send(nil, slices.Concat(resolverCode, contracts.NewDevResolver().PackConstructor(registry))); err != nil {
		return none, receipts, fmt.Errorf("deploying the ENS resolver: %w", err)
	}
	resolver := receipts[1].ContractAddress

	encoder, labels := contracts.NewDevENSRegistry(), strings.Split(parent, ".")
	for i, label := range slices.Backward(labels) {
		above := ens.Namehash(strings.Join(labels[i+1:], "."))
		if err := send(&registry, encoder.PackSetSubnodeRecord(above, crypto.Keccak256Hash([]byte(label)), s.Address(), resolver, 0)); err != nil {
			return none, receipts, fmt.Errorf("creating %s: %w", parent, err)
		}
	}
	return registry, receipts, nil
}

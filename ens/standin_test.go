package ens_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/enstest/standin"
)

// StandInResolver's kinds.
const (
	public uint8 = iota
	byNode
	byName
)

// StandInFaultyResolver's faults.
const (
	offchain uint8 = iota
	endless
	huge
)

func (w world) deploy(t *testing.T, contract *bind.MetaData, arguments []byte) common.Address {
	t.Helper()
	address, _, err := w.alice.Deploy(t.Context(), slices.Concat(common.FromHex(contract.Bin), arguments))
	require.NoError(t, err)
	return address
}

func (w world) newResolver(t *testing.T, kind uint8, wrapper common.Address) common.Address {
	return w.deploy(t, &standin.StandInResolverMetaData, standin.NewStandInResolver().PackConstructor(kind, w.registry, wrapper))
}

func (w world) universal(t *testing.T, rootV2 common.Address) common.Address {
	return w.deploy(t, &standin.StandInUniversalResolverMetaData, standin.NewStandInUniversalResolver().PackConstructor(w.registry, rootV2))
}

func (w world) withUniversal(t *testing.T, rootV2 common.Address) world {
	w.Client = w.WithUniversal(w.universal(t, rootV2))
	return w
}

// subname gives alice a name under parent with this resolver.
func (w world) subname(t *testing.T, label string, resolver common.Address) string {
	w.asAlice(t, w.registry, contracts.NewDevENSRegistry().PackSetSubnodeRecord(ens.Namehash(parent), crypto.Keccak256Hash([]byte(label)), w.alice.Address(), resolver, 0))
	return label + "." + parent
}

func (w world) newRegistryV2(t *testing.T) common.Address {
	return w.deploy(t, &standin.StandInRegistryV2MetaData, nil)
}

func (w world) register(t *testing.T, registry common.Address, label string, owner, subregistry, resolver common.Address) {
	w.asAlice(t, registry, contracts.NewIRegistryV2().PackRegister(label, owner, subregistry, resolver, new(big.Int), math.MaxUint64))
}

// withV2 makes readers use an ENSv2 that has only eth, and returns eth's registry.
func (w world) withV2(t *testing.T) (world, common.Address) {
	root, eth := w.newRegistryV2(t), w.newRegistryV2(t)
	w.register(t, root, "eth", common.Address{0xe7}, eth, common.Address{})
	return w.withUniversal(t, root), eth
}

// The stand-ins share our interfaces, so they cannot show a slip in one.
func TestSelectorsAreThoseThatENSPublishes(t *testing.T) {
	resolver := contracts.NewIResolver()
	for want, got := range map[string][]byte{
		"0x9061b923": resolver.PackResolve(nil, nil),
		"0xc7279f88": resolver.PackSetText(nil, "", ""),
		"0x10f13a8c": contracts.NewDevResolver().PackSetText(common.Hash{}, "", ""),
		"0x556f1830": contracts.IUniversalResolverOffchainLookupErrorID().Bytes(),
		"0x77209fe8": contracts.IUniversalResolverResolverNotFoundErrorID().Bytes(),
		"0x1e9535f2": contracts.IUniversalResolverResolverNotContractErrorID().Bytes(),
		"0x95c0c752": contracts.IUniversalResolverResolverErrorErrorID().Bytes(),
	} {
		require.Equal(t, want, hexutil.Encode(got[:4]))
	}
}

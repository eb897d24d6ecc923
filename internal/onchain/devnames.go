package onchain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/ens"
)

// namesPerWrite is how many names' records fit well in one transaction's gas.
const namesPerWrite = 16

// DevNameTxs returns the transactions with which the owner of a development ENS's root takes some
// names and all above them, and gives each name its records. They get the resolver of the parent name.
func DevNameTxs(ctx context.Context, s *chain.Sender, registry common.Address, parent string, records map[string]map[string]string) (txs []chain.Tx, _ error) {
	names, texts := contracts.NewDevENSRegistry(), contracts.NewDevResolver()
	answer, err := s.Client().Call(ctx, chain.Call{To: registry, Data: names.PackResolver(ens.Namehash(parent))})
	if err != nil {
		return nil, err
	}
	resolver := common.BytesToAddress(answer)
	if resolver == (common.Address{}) {
		return nil, fmt.Errorf("%s has %w", parent, ens.ErrNoResolver)
	}
	taken := map[string]bool{"": true}
	var take func(name string)
	take = func(name string) {
		if taken[name] {
			return
		}
		taken[name] = true
		label, above, _ := strings.Cut(name, ".")
		take(above)
		txs = append(txs, chain.Tx{To: &registry, Data: names.PackSetSubnodeRecord(ens.Namehash(above), crypto.Keccak256Hash([]byte(label)), s.Address(), resolver, 0)})
	}
	for group := range slices.Chunk(slices.Sorted(maps.Keys(records)), namesPerWrite) {
		var calls [][]byte
		for _, name := range group {
			take(name)
			node := ens.Namehash(name)
			for key, value := range records[name] {
				if value != "" {
					calls = append(calls, texts.PackSetText(node, key, value))
				}
			}
		}
		txs = append(txs, chain.Tx{To: &resolver, Data: texts.PackMulticall(calls)})
	}
	return txs, nil
}

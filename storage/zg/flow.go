package zg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

// quote is the state of the Flow contract.
type quote struct {
	submissions uint64
	price       *big.Int // in wei for each sector
}

func (s *Store) quote(ctx context.Context) (quote, error) {
	client, flow := s.config.Chain, s.config.Flow
	id, err := client.ID(ctx)
	if err != nil {
		return quote{}, err
	}
	if id != s.config.ChainID {
		return quote{}, fmt.Errorf("the RPC endpoint serves chain %d, but 0G Storage is configured for chain %d", id, s.config.ChainID)
	}
	answers, err := client.CallBatch(ctx,
		chain.Call{To: flow, Data: wire.Selector("market()")},
		chain.Call{To: flow, Data: wire.Selector("numSubmissions()")})
	var price []byte
	if err == nil {
		price, err = client.Call(ctx, chain.Call{To: common.BytesToAddress(answers[0]), Data: wire.Selector("pricePerSector()")})
	}
	if err == nil && (len(answers[0]) != 32 || len(answers[1]) != 32 || len(price) != 32) {
		err = errors.New("it does not answer as a Flow contract does; check the address")
	}
	if err != nil {
		return quote{}, fmt.Errorf("reading the price of storage from Flow %s: %w", flow, err)
	}
	return quote{submissions: new(big.Int).SetBytes(answers[1]).Uint64(), price: new(big.Int).SetBytes(price)}, nil
}

// submission returns the one transaction that pays for the files.
func (s *Store) submission(files []*file, price *big.Int) (*chain.Tx, error) {
	var described []wire.Data
	sectors := 0
	for _, f := range files {
		described = append(described, wire.Describe(f.tree, len(f.data)))
		sectors += merkle.Sectors(len(f.data))
	}
	// The contract refuses a zero submitter, so a plan made for nobody names the Flow.
	flow := s.config.Flow
	data, err := wire.BatchSubmit(cmp.Or(s.config.From, flow), described)
	if err != nil {
		return nil, err
	}
	// A submission has used from 130,000 to 440,000 gas, by where in the flow it lands.
	const spareGas = 320_000
	return &chain.Tx{To: &flow, Data: data, Value: new(big.Int).Mul(price, big.NewInt(int64(sectors))), SpareGas: spareGas * uint64(len(files))}, nil
}

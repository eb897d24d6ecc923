package ens

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
)

// SetTexts makes the name's records equal to these, and leaves its other keys
// alone. It sends nothing unless the checks of [Client.CheckControl] pass. One
// transaction creates each missing name, or gives the name a resolver, and one
// more writes all the records that differ, or are only inherited from an ENSv2
// resolver's default record. It then reads them as a reader would. It returns the
// receipts of what was mined, also beside an error.
func (c *Client) SetTexts(ctx context.Context, s *chain.Sender, name string, records map[string]string) ([]*types.Receipt, error) {
	transactions, err := c.plan(ctx, name, s.Address(), records)
	if err != nil {
		return nil, err
	}
	var receipts []*types.Receipt
	for _, tx := range transactions {
		receipt, err := s.Send(ctx, chain.Tx{To: &tx.to, Data: tx.data})
		if receipt != nil {
			receipts = append(receipts, receipt)
		}
		if err != nil {
			return receipts, fmt.Errorf("trying to %s: %w", tx.What, err)
		}
	}
	return receipts, c.readBack(ctx, name, records)
}

// readBack checks that a reader now sees the records.
func (c *Client) readBack(ctx context.Context, name string, records map[string]string) error {
	keys := slices.Sorted(maps.Keys(records))
	seen, err := c.Texts(ctx, name, keys...)
	if err != nil {
		return fmt.Errorf("reading the records back: %w", err)
	}
	for _, key := range keys {
		if seen[key] != records[key] {
			return fmt.Errorf("the record %q of %s reads %.80q after writing %.80q; someone else may be writing it", key, name, seen[key], records[key])
		}
	}
	return nil
}

package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rpc"
)

// GetLogs serves eth_getLogs. A range may reach past the head.
func (api *ethAPI) GetLogs(ctx context.Context, f filter) ([]*types.Log, error) {
	return withLedger(ctx, api.chain, func(l *ledger) ([]*types.Log, error) {
		first, last, err := f.blocks(l)
		if err != nil {
			return nil, err
		}
		logs := []*types.Log{}
		next := func(number uint64) uint64 {
			if len(f.Topics) > 0 && len(f.Topics[0]) == 1 {
				return l.nextWith(f.Topics[0][0], number)
			}
			return number
		}
		for number := next(first); number <= last && ctx.Err() == nil; number = next(number + 1) {
			logs = append(logs, l.logs(number, f.matches)...)
		}
		return logs, ctx.Err()
	})
}

type filter struct {
	BlockHash *common.Hash          `json:"blockHash"`
	FromBlock *rpc.BlockNumber      `json:"fromBlock"`
	ToBlock   *rpc.BlockNumber      `json:"toBlock"`
	Address   anyOf[common.Address] `json:"address"`
	Topics    []anyOf[common.Hash]  `json:"topics"`
}

func (f filter) blocks(l *ledger) (first, last uint64, err error) {
	if f.BlockHash != nil {
		if f.FromBlock != nil || f.ToBlock != nil {
			return 0, 0, errors.New("a filter takes blockHash or a range of blocks, not both")
		}
		first, err = l.resolveHash(*f.BlockHash)
		return first, first, err
	}
	first, last = l.at.Head, l.at.Head
	if f.FromBlock != nil {
		first = l.resolve(*f.FromBlock)
	}
	if f.ToBlock != nil && *f.ToBlock != rpc.LatestBlockNumber {
		if last = l.resolve(*f.ToBlock); first > last {
			return 0, 0, fmt.Errorf("fromBlock (%d) is after toBlock (%d)", first, last)
		}
	}
	return first, min(last, l.at.Head), nil
}

func (f filter) matches(log *types.Log) bool {
	return f.Address.admits(log.Address) && len(f.Topics) <= len(log.Topics) &&
		slices.EqualFunc(f.Topics, log.Topics[:len(f.Topics)], anyOf[common.Hash].admits)
}

// anyOf is one value or a list of alternatives. An empty one admits all values.
type anyOf[T comparable] []T

func (a anyOf[T]) admits(value T) bool { return len(a) == 0 || slices.Contains(a, value) }

// UnmarshalJSON implements [json.Unmarshaler].
func (a *anyOf[T]) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte(`"`)) {
		*a = make([]T, 1)
		return json.Unmarshal(text, &(*a)[0])
	}
	return json.Unmarshal(text, (*[]T)(a))
}

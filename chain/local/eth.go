package local

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rpc"
)

// ethAPI is the eth_ namespace of JSON-RPC: each exported method serves the
// call of that name.
type ethAPI struct{ chain *Chain }

// object is a JSON object. A nil one is JSON-RPC's "not found".
type object = map[string]any

// ChainId serves eth_chainId.
func (*ethAPI) ChainId() hexutil.Uint64 { return ChainID } //nolint:revive // the name on the wire comes from this spelling

// GasPrice serves eth_gasPrice.
func (*ethAPI) GasPrice() hexutil.Uint64 { return 0 }

// MaxPriorityFeePerGas serves eth_maxPriorityFeePerGas.
func (*ethAPI) MaxPriorityFeePerGas() hexutil.Uint64 { return 0 }

// BlockNumber serves eth_blockNumber.
func (api *ethAPI) BlockNumber(ctx context.Context) (hexutil.Uint64, error) {
	return withLedger(ctx, api.chain, func(l *ledger) (hexutil.Uint64, error) {
		return hexutil.Uint64(l.at.Head), nil
	})
}

// SendRawTransaction serves eth_sendRawTransaction.
func (api *ethAPI) SendRawTransaction(ctx context.Context, raw hexutil.Bytes) (common.Hash, error) {
	tx, err := decodeTx(raw)
	if err != nil {
		return common.Hash{}, err
	}
	return withLedger(ctx, api.chain, func(l *ledger) (common.Hash, error) {
		_, err := l.mine(api.chain.now(), tx)
		return tx.Hash(), err
	})
}

// SendRawTransactions serves eth_sendRawTransactions, which only this chain has. It mines them
// in order, and saves the index once. One that fails is an error, and no later one is mined.
func (api *ethAPI) SendRawTransactions(ctx context.Context, raws []hexutil.Bytes) (mined int, err error) {
	txs := make([]*types.Transaction, len(raws))
	for i, raw := range raws {
		if txs[i], err = decodeTx(raw); err != nil {
			return 0, err
		}
		_, _ = types.Sender(types.NewLondonSigner(big.NewInt(ChainID)), txs[i]) // kept in the transaction, so that the lock is held for less
	}
	mined, err = withLedger(ctx, api.chain, func(l *ledger) (int, error) { return l.mine(api.chain.now(), txs...) })
	if err == nil && mined < len(txs) {
		err = fmt.Errorf("transaction %s was mined but failed, so those after it were not", txs[mined].Hash())
	}
	return mined, err
}

func decodeTx(raw []byte) (*types.Transaction, error) {
	if len(raw) > maxTxSize {
		return nil, fmt.Errorf("the transaction has %d bytes; the local chain takes at most %d", len(raw), maxTxSize)
	}
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(raw); err != nil {
		return nil, fmt.Errorf("not a signed transaction: %w", err)
	}
	return tx, nil
}

// GetBlockByNumber serves eth_getBlockByNumber.
func (api *ethAPI) GetBlockByNumber(ctx context.Context, tag rpc.BlockNumber, fullTx bool) (object, error) {
	return withLedger(ctx, api.chain, func(l *ledger) (object, error) {
		if number := l.resolve(tag); number <= l.at.Head {
			return l.block(number).render(fullTx)
		}
		return nil, nil
	})
}

// GetBlockByHash serves eth_getBlockByHash.
func (api *ethAPI) GetBlockByHash(ctx context.Context, hash common.Hash, fullTx bool) (object, error) {
	return withLedger(ctx, api.chain, func(l *ledger) (object, error) {
		if number, found := l.number(blockNumbers, hash); found {
			return l.block(number).render(fullTx)
		}
		return nil, nil
	})
}

// GetTransactionReceipt serves eth_getTransactionReceipt.
func (api *ethAPI) GetTransactionReceipt(ctx context.Context, hash common.Hash) (object, error) {
	return withLedger(ctx, api.chain, func(l *ledger) (object, error) {
		number, found := l.number(txNumbers, hash)
		if !found {
			return nil, nil
		}
		b := l.block(number)
		var created *common.Address
		if b.Tx.To() == nil {
			created = new(crypto.CreateAddress(b.From, b.Tx.Nonce()))
		}
		return extend(&types.Receipt{
			Status:            b.Status,
			CumulativeGasUsed: b.Header.GasUsed,
			GasUsed:           b.Header.GasUsed,
			EffectiveGasPrice: b.Tx.GasTipCap(), // the base fee is zero
			Bloom:             b.Header.Bloom,
			Logs:              l.logs(number, func(*types.Log) bool { return true }),
			TxHash:            hash,
			BlockHash:         b.Header.Hash(),
			BlockNumber:       b.Header.Number,
		}, object{"type": hexutil.Uint64(b.Tx.Type()), "from": b.From, "to": b.Tx.To(), "contractAddress": created})
	})
}

// resolve turns a tag into a number. Every block is final and none is pending,
// so all tags but "earliest" mean the head.
func (l *ledger) resolve(tag rpc.BlockNumber) uint64 {
	switch {
	case tag == rpc.EarliestBlockNumber:
		return 0
	case tag < 0:
		return l.at.Head
	}
	return uint64(tag)
}

func (l *ledger) resolveHash(hash common.Hash) (uint64, error) {
	number, found := l.number(blockNumbers, hash)
	if !found {
		return 0, fmt.Errorf("the local chain has no block %s", hash)
	}
	return number, nil
}

func (b *block) render(fullTx bool) (object, error) {
	txs := []any{}
	switch {
	case b.Tx == nil:
	case fullTx:
		tx, err := extend(b.Tx, object{
			"from":             b.From,
			"blockHash":        b.Header.Hash(),
			"blockNumber":      (*hexutil.Big)(b.Header.Number),
			"transactionIndex": hexutil.Uint64(0),
		})
		if err != nil {
			return nil, err
		}
		txs = append(txs, tx)
	default:
		txs = append(txs, b.Tx.Hash())
	}
	return extend(b.Header, object{"transactions": txs, "uncles": []any{}, "withdrawals": []any{}})
}

// extend returns the value's JSON form with more fields.
func extend(value json.Marshaler, more object) (object, error) {
	text, err := value.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var fields object
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, more)
	return fields, nil
}

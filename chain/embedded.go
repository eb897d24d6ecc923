package chain

import (
	"context"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"
)

// SendEmbedded mines transactions on the embedded chain, in order and in one request. Gas is
// free there, so none is simulated first. One that fails is an error, and no later one is mined.
func (s *Sender) SendEmbedded(ctx context.Context, txs []Tx) error {
	chainID, unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	var count nonces
	if err := s.client.read(ctx, count.of(s.address)...); err != nil {
		return err
	}
	signed := make([]hexutil.Bytes, len(txs))
	for i, tx := range txs {
		d := draft{Tx: tx, chainID: chainID, nonce: count.next() + uint64(i), gas: params.MaxTxGas}
		one, err := types.SignNewTx(s.key, signer(chainID), d.data())
		if err == nil {
			signed[i], err = one.MarshalBinary()
		}
		if err != nil {
			return err
		}
	}
	return s.client.ask(ctx, request(new(int), "eth_sendRawTransactions", signed))
}

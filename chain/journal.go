package chain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/internal/durable"
)

// journalFormat is the version of the file beside a sender's lock, which is
// {"format": 1, "data": the signed transaction under way, as JSON-RPC writes one}.
// No standard request finds a pending transaction by its nonce, so without the
// file a later process could neither raise its fees nor tell it from one that
// the key's owner sent from a wallet.
const journalFormat = 1

func (s *Sender) journal(chainID uint64) string { return s.path(chainID, "pending") }

// record keeps a transaction before it is sent. One that pays nothing for gas,
// as on the embedded chain, has no fees to raise.
func (s *Sender) record(chainID uint64, tx *types.Transaction) error {
	if tx.GasFeeCap().Sign() == 0 {
		return nil
	}
	return durable.WriteJSON(s.journal(chainID), journalFormat, tx)
}

// forget removes the record. One that stays is harmless, since its nonce is used.
func (s *Sender) forget(chainID uint64) { _ = os.Remove(s.journal(chainID)) }

// resume takes over the recorded transaction, if it is the next to be mined and
// the pool still has it. One that was dropped is left to be forgotten.
func (s *Sender) resume(ctx context.Context, chainID uint64, count nonces) (*pendingTx, error) {
	tx := new(types.Transaction)
	switch err := durable.ReadJSON(s.journal(chainID), journalFormat, tx); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, durable.IfDamaged(err, "delete the file to go on without it")
	case tx.Nonce() != uint64(count.mined):
		return nil, nil
	}
	// Its contents are about to be signed again, so they must be this key's own.
	if from, err := types.Sender(signer(chainID), tx); err != nil || from != s.address {
		return nil, fmt.Errorf("%s is not signed by this account (delete the file to go on without it)", s.journal(chainID))
	}
	// Some nodes leave out of the pending count what bids less than the base fee.
	var pooled *struct{}
	market, err := s.client.quote(ctx, request(&pooled, "eth_getTransactionByHash", tx.Hash()))
	if err != nil || pooled == nil && count.pending <= count.mined {
		return nil, err
	}
	p := s.newPendingTx(draft{
		Tx:      Tx{To: tx.To(), Data: tx.Data(), Value: tx.Value()},
		offer:   offer{tip: tx.GasTipCap(), most: tx.GasFeeCap(), legacy: tx.Type() == types.LegacyTxType},
		chainID: chainID, nonce: tx.Nonce(), gas: tx.Gas(),
	})
	// The cap follows today's rate, or each new run would raise it fourfold.
	p.ceiling, p.resumed = market.ceiling(), true
	if info, err := os.Stat(s.journal(chainID)); err == nil {
		p.priced = info.ModTime() // or a run of short-lived processes would never find it stuck
	}
	p.signed, p.reserved = []*types.Transaction{tx}, []reservation{{amount: tx.Cost()}}
	return p, nil
}

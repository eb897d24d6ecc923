package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rpc"
)

var (
	// errNonceTaken means that no node ever took the transaction, so that it is
	// safe to sign it again with another nonce.
	errNonceTaken = errors.New("its nonce is taken; another program may be using this key")
	// errNoReceipt means that the nonce is used, and nobody says by what.
	errNoReceipt = errors.New("its nonce is used, but the endpoint has no receipt for it: another program that uses this key " +
		"may have replaced it; look it up in an explorer before you try again")

	knownWords = regexp.MustCompile(`(?i)already.?(known|imported|exists|in (the )?mempool)|^known transaction`)
	takenWords = regexp.MustCompile(`(?i)nonce (is )?too low|OldNonce|replacement.*(underpriced|too low)`)
)

// flight is one nonce, from its first signature to its receipt. Everything that
// it signs has that nonce, so the chain can mine only one.
type flight struct {
	sender  *Sender
	draft   draft // as last signed
	ceiling *big.Int
	signed  []*types.Transaction // oldest first
	holds   []hold

	refused bool // no node took it, because the nonce was taken
	resumed bool // an earlier process signed it, perhaps more than once

	priced time.Time // when the fees were last considered
	used   time.Time // since when the nonce is seen as used; zero if it is not
	held   error     // why the fees were not raised, if they were not
}

// hold is an amount that the budget has set aside.
type hold struct {
	amount *big.Int
	settle func(spent *big.Int) error
}

func (s *Sender) newFlight(d draft) *flight {
	return &flight{sender: s, draft: d, ceiling: d.ceiling(), priced: time.Now()}
}

func signer(chainID uint64) types.Signer {
	return types.NewLondonSigner(new(big.Int).SetUint64(chainID))
}

func (f *flight) newest() *types.Transaction { return f.signed[len(f.signed)-1] }

// run signs and sends the draft, and waits for its receipt.
func (f *flight) run(ctx context.Context) (*types.Receipt, error) {
	s := f.sender
	ctx, cancel := context.WithTimeout(ctx, s.mining)
	defer cancel()
	if err := f.sign(f.draft); err != nil {
		return nil, errors.Join(err, f.settle(new(big.Int)))
	}
	hash := f.newest().Hash()
	switch repeated, err := f.broadcast(ctx); {
	case err == nil, says(err, knownWords):
	case says(err, takenWords):
		// It may be taken by this very transaction, if the node had it twice.
		f.refused, f.used = !repeated, time.Now()
	case !repeated && (answered(err) || throttled(err) || status(err)/100 == 4):
		return nil, f.abandon(fmt.Errorf("sending transaction %s: %w", hash, underfunded(s.address, err)))
	default: // only the answer may have been lost
		var count nonces
		if s.client.ask(ctx, count.of(s.address)...) != nil || count.next() <= f.draft.nonce {
			return nil, fmt.Errorf("transaction %s may not have been sent, and may still be mined: %w", hash, err)
		}
	}
	if !f.refused {
		s.notify(hash, stepSent)
	}
	return f.watch(ctx)
}

// sign asks the budget for what d adds to the cost, and makes d the newest.
func (f *flight) sign(d draft) (err error) {
	s := f.sender
	more := hold{amount: d.cost()}
	for _, h := range f.holds {
		more.amount.Sub(more.amount, h.amount)
	}
	if s.Budget != nil {
		if more.settle, err = s.Budget(new(big.Int).Set(more.amount)); err != nil {
			return err
		}
	}
	f.holds = append(f.holds, more)
	tx, err := types.SignNewTx(s.key, signer(d.chainID), d.data())
	if err != nil {
		return err
	}
	if err := s.record(d.chainID, tx); err != nil {
		return err
	}
	f.draft, f.signed = d, append(f.signed, tx)
	return nil
}

// settle shares what was spent among the holds, oldest first.
func (f *flight) settle(spent *big.Int) (err error) {
	for _, h := range f.holds {
		share := smaller(spent, h.amount)
		spent = new(big.Int).Sub(spent, share)
		if h.settle != nil {
			err = errors.Join(err, h.settle(share))
		}
	}
	return err
}

// abandon ends a flight that no node took.
func (f *flight) abandon(cause error) error {
	f.sender.forget(f.draft.chainID)
	return errors.Join(cause, f.settle(new(big.Int)))
}

// broadcast offers the newest transaction to the endpoint.
func (f *flight) broadcast(ctx context.Context) (repeated bool, err error) {
	raw, err := f.newest().MarshalBinary()
	if err != nil {
		return false, err
	}
	send := request(new(common.Hash), "eth_sendRawTransaction", hexutil.Bytes(raw))
	if repeated, err = f.sender.client.exchange(ctx, send); err != nil {
		return repeated, err
	}
	return repeated, f.sender.client.failure(send)
}

// watch waits for the receipt. The money may be spent by then, so a failed
// look-up is repeated.
func (f *flight) watch(ctx context.Context) (*types.Receipt, error) {
	s := f.sender
	var trouble error
	for start, checked := time.Now(), f.priced; ; {
		receipt, err := f.receipt(ctx)
		if receipt != nil {
			return receipt, f.land(receipt)
		}
		switch {
		case err != nil:
		case f.refused && time.Since(f.used) > s.lag:
			return nil, f.abandon(fmt.Errorf("sending transaction %s: %w", f.newest().Hash(), errNonceTaken))
		case f.refused:
		case time.Since(checked) > s.lag:
			checked, err = time.Now(), f.tend(ctx)
			if err == nil && !f.used.IsZero() && (f.resumed || time.Since(f.used) > s.receipt) {
				return nil, fmt.Errorf("transaction %s: %w", f.newest().Hash(), errNoReceipt)
			}
		}
		if ctx.Err() == nil {
			trouble = cmp.Or(err, f.held, errors.New("it has no receipt yet"))
		}
		if err := pace(ctx, start); err != nil {
			if trouble != nil {
				err = fmt.Errorf("%w: %w", trouble, err)
			}
			return nil, fmt.Errorf("transaction %s was sent, and may still be mined; running the command again waits for it: %w", f.newest().Hash(), err)
		}
	}
}

// receipt returns the receipt of whichever transaction is in a canonical block,
// or nil. A node may keep the receipt of a block that a reorganisation undid.
func (f *flight) receipt(ctx context.Context) (*types.Receipt, error) {
	c := f.sender.client
	receipts := make([]*types.Receipt, len(f.signed))
	requests := make([]*rpc.BatchElem, len(f.signed))
	for i, tx := range f.signed {
		requests[i] = request(&receipts[i], "eth_getTransactionReceipt", tx.Hash())
	}
	if _, err := c.exchange(ctx, requests...); err != nil {
		return nil, err
	}
	for i, receipt := range receipts {
		if receipt == nil || receipt.BlockNumber == nil || receipt.TxHash != f.signed[i].Hash() {
			continue
		}
		var block *header
		if err := c.ask(ctx, request(&block, "eth_getBlockByNumber", (*hexutil.Big)(receipt.BlockNumber), false)); err != nil {
			return nil, err
		}
		if block != nil && block.Hash == receipt.BlockHash {
			return receipt, nil
		}
	}
	return nil, c.failure(requests...)
}

// land ends a flight that was mined.
func (f *flight) land(receipt *types.Receipt) error {
	s := f.sender
	s.next.Store(f.draft.nonce + 1)
	s.client.written.Store(receipt.BlockNumber.Uint64())
	s.forget(f.draft.chainID)
	s.notify(receipt.TxHash, stepMined)
	spent := new(big.Int).SetUint64(receipt.GasUsed)
	spent.Mul(spent, cmp.Or(receipt.EffectiveGasPrice, f.draft.most))
	if receipt.Status == types.ReceiptStatusSuccessful {
		spent.Add(spent, f.newest().Value())
	}
	return f.settle(spent)
}

// tend finds out why there is no receipt, and does what can be done about it.
func (f *flight) tend(ctx context.Context) error {
	s := f.sender
	var count nonces
	if err := s.client.read(ctx, count.of(s.address)...); err != nil {
		return err
	}
	if uint64(count.mined) > f.draft.nonce {
		f.used = cmp.Or(f.used, time.Now())
		return nil
	}
	f.used = time.Time{}
	if time.Since(f.priced) > s.stuck {
		f.priced = time.Now()
		if f.held = f.replace(ctx); f.held == nil {
			return nil
		}
	}
	if count.next() > f.draft.nonce {
		return nil
	}
	_, err := f.broadcast(ctx)
	if err == nil {
		s.notify(f.newest().Hash(), stepSentAgain)
	}
	if says(err, knownWords) || says(err, takenWords) {
		return nil
	}
	return underfunded(s.address, err)
}

// replace sends the transaction with higher fees.
func (f *flight) replace(ctx context.Context) error {
	s := f.sender
	var balance hexutil.Big
	askBalance := request(&balance, "eth_getBalance", s.address, "latest")
	going, err := s.client.quote(ctx, askBalance)
	if err = cmp.Or(err, s.client.failure(askBalance)); err != nil {
		return err
	}
	d, ok := f.draft, false
	if d.offer, ok = d.outbid(going.offer, f.ceiling); !ok {
		return fmt.Errorf("it offers %s wei for a unit of gas, the going rate is %s, and the cap is %s", f.draft.most, going.likely, f.ceiling)
	}
	if balance.ToInt().Cmp(d.cost()) < 0 {
		return fmt.Errorf("its fees cannot be raised: %w", lowBalance(s.address, balance.ToInt(), d.cost()))
	}
	if err := f.sign(d); err != nil {
		return fmt.Errorf("its fees cannot be raised: %w", err)
	}
	if _, err := f.broadcast(ctx); err != nil && !says(err, knownWords) {
		return fmt.Errorf("raising its fees: %w", err)
	}
	s.notify(f.newest().Hash(), stepReplaced)
	return nil
}

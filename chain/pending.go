package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"net/http"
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

	knownMessage = regexp.MustCompile(`(?i)already.?(known|imported|exists|in (the )?mempool)|^known transaction`)
	takenMessage = regexp.MustCompile(`(?i)nonce (is )?too low|OldNonce|replacement.*(underpriced|too low)`)
	// rejectedMessage is a node's reason for not taking a transaction.
	rejectedMessage = regexp.MustCompile(`(?i)insufficient|underpriced|too (low|high)|exceeds|less than|below|oversized|pool is full|` +
		`invalid (sender|chain|signature|transaction|api key)|not (supported|allowed|found)|does not exist|forbidden`)
)

// pendingTx is a transaction and its replacements, from the first signature to a
// receipt. All have one nonce, so the chain can mine only one.
type pendingTx struct {
	sender   *Sender
	draft    draft // as last signed
	ceiling  *big.Int
	signed   []*types.Transaction // oldest first
	reserved []reservation

	refused bool // no node took it, because the nonce was taken
	resumed bool // an earlier process signed it, perhaps more than once

	priced    time.Time // when the fees were last considered
	used      time.Time // since when the nonce is seen as used; zero if it is not
	notRaised error     // why the fees were not raised, if they were not
}

// reservation is an amount that the budget has set aside.
type reservation struct {
	amount *big.Int
	settle func(spent *big.Int) error
}

func (s *Sender) newPendingTx(d draft) *pendingTx {
	return &pendingTx{sender: s, draft: d, ceiling: d.ceiling(), priced: time.Now()}
}

func signer(chainID uint64) types.Signer {
	return types.NewLondonSigner(new(big.Int).SetUint64(chainID))
}

func (p *pendingTx) newest() *types.Transaction { return p.signed[len(p.signed)-1] }

// run signs and sends the draft, and waits for its receipt.
func (p *pendingTx) run(ctx context.Context) (*types.Receipt, error) {
	s := p.sender
	ctx, cancel := context.WithTimeout(ctx, s.mining)
	defer cancel()
	if err := p.sign(p.draft); err != nil {
		return nil, errors.Join(err, p.settle(new(big.Int)))
	}
	hash := p.newest().Hash()
	switch repeated, err := p.broadcast(ctx); {
	case err == nil, errorMatches(err, knownMessage):
	case errorMatches(err, takenMessage):
		// It may be taken by this very transaction, if the node had it twice.
		p.refused, p.used = !repeated, time.Now()
	case !repeated && s.client.rejected(err):
		return nil, p.abandon(fmt.Errorf("sending transaction %s: %w", hash, underfunded(s.address, err)))
	default: // only the answer may have been lost
		var count nonces
		if s.client.ask(ctx, count.of(s.address)...) != nil || count.next() <= p.draft.nonce {
			return nil, fmt.Errorf("transaction %s may not have been sent, and may still be mined: %w", hash, err)
		}
	}
	if !p.refused {
		s.notify(hash, stepSent)
	}
	return p.watch(ctx)
}

// rejected reports whether a send that failed so cannot have reached a pool. Not every
// error says that: a gateway passes on its own troubles with the node, such as a
// timeout, in the same form as the node's verdict.
func (c *Client) rejected(err error) bool {
	switch code := status(err); {
	case busy(err), code == http.StatusRequestTimeout:
		return false
	case code/100 == 4, throttled(err) && code < http.StatusInternalServerError:
		return true
	}
	return answered(err) && (c.endpoint == nil || errorMatches(err, rejectedMessage))
}

// sign asks the budget for what d adds to the cost, and makes d the newest.
func (p *pendingTx) sign(d draft) (err error) {
	s := p.sender
	more := reservation{amount: d.cost()}
	for _, h := range p.reserved {
		more.amount.Sub(more.amount, h.amount)
	}
	if s.Budget != nil {
		if more.settle, err = s.Budget(new(big.Int).Set(more.amount)); err != nil {
			return err
		}
	}
	p.reserved = append(p.reserved, more)
	tx, err := types.SignNewTx(s.key, signer(d.chainID), d.data())
	if err != nil {
		return err
	}
	if err := s.record(d.chainID, tx); err != nil {
		return err
	}
	p.draft, p.signed = d, append(p.signed, tx)
	return nil
}

// settle shares what was spent among the reservations, oldest first.
func (p *pendingTx) settle(spent *big.Int) (err error) {
	for _, h := range p.reserved {
		share := smaller(spent, h.amount)
		spent = new(big.Int).Sub(spent, share)
		if h.settle != nil {
			err = errors.Join(err, h.settle(share))
		}
	}
	return err
}

// abandon ends a transaction that no node took.
func (p *pendingTx) abandon(cause error) error {
	p.sender.forget(p.draft.chainID)
	return errors.Join(cause, p.settle(new(big.Int)))
}

// broadcast offers the newest transaction to the endpoint.
func (p *pendingTx) broadcast(ctx context.Context) (repeated bool, err error) {
	raw, err := p.newest().MarshalBinary()
	if err != nil {
		return false, err
	}
	send := request(new(common.Hash), "eth_sendRawTransaction", hexutil.Bytes(raw))
	if repeated, err = p.sender.client.exchange(ctx, send); err != nil {
		return repeated, err
	}
	return repeated, p.sender.client.failure(send)
}

// watch waits for the receipt. The money may be spent by then, so a failed
// look-up is repeated.
func (p *pendingTx) watch(ctx context.Context) (*types.Receipt, error) {
	s := p.sender
	var trouble error
	for start, checked := time.Now(), p.priced; ; {
		receipt, err := p.receipt(ctx)
		if receipt != nil {
			return receipt, p.finish(receipt)
		}
		switch {
		case err != nil:
		case p.refused && time.Since(p.used) > s.lag:
			return nil, p.abandon(fmt.Errorf("sending transaction %s: %w", p.newest().Hash(), errNonceTaken))
		case p.refused:
		case time.Since(checked) > s.lag:
			checked, err = time.Now(), p.diagnose(ctx)
			if err == nil && !p.used.IsZero() && (p.resumed || time.Since(p.used) > s.receipt) {
				return nil, fmt.Errorf("transaction %s: %w", p.newest().Hash(), errNoReceipt)
			}
		}
		if ctx.Err() == nil {
			trouble = cmp.Or(err, p.notRaised, errors.New("it has no receipt yet"))
		}
		if err := pollPause(ctx, start); err != nil {
			if trouble != nil {
				err = fmt.Errorf("%w: %w", trouble, err)
			}
			return nil, fmt.Errorf("transaction %s was sent, and may still be mined; running the command again waits for it: %w", p.newest().Hash(), err)
		}
	}
}

// receipt returns the receipt of whichever transaction is in a canonical block,
// or nil. A node may keep the receipt of a block that a reorganisation undid.
func (p *pendingTx) receipt(ctx context.Context) (*types.Receipt, error) {
	c := p.sender.client
	receipts := make([]*types.Receipt, len(p.signed))
	requests := make([]*rpc.BatchElem, len(p.signed))
	for i, tx := range p.signed {
		requests[i] = request(&receipts[i], "eth_getTransactionReceipt", tx.Hash())
	}
	if _, err := c.exchange(ctx, requests...); err != nil {
		return nil, err
	}
	for i, receipt := range receipts {
		if receipt == nil || receipt.BlockNumber == nil || receipt.TxHash != p.signed[i].Hash() {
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

// finish ends a transaction that was mined.
func (p *pendingTx) finish(receipt *types.Receipt) error {
	s := p.sender
	s.next.Store(p.draft.nonce + 1)
	s.client.written.Store(receipt.BlockNumber.Uint64())
	s.forget(p.draft.chainID)
	s.notify(receipt.TxHash, stepMined)
	spent := new(big.Int).SetUint64(receipt.GasUsed)
	spent.Mul(spent, cmp.Or(receipt.EffectiveGasPrice, p.draft.most))
	if receipt.Status == types.ReceiptStatusSuccessful {
		spent.Add(spent, p.newest().Value())
	}
	return p.settle(spent)
}

// diagnose finds out why there is no receipt, and does what can be done about it.
func (p *pendingTx) diagnose(ctx context.Context) error {
	s := p.sender
	var count nonces
	if err := s.client.read(ctx, count.of(s.address)...); err != nil {
		return err
	}
	if uint64(count.mined) > p.draft.nonce {
		p.used = cmp.Or(p.used, time.Now())
		return nil
	}
	p.used = time.Time{}
	if time.Since(p.priced) > s.stuck {
		p.priced = time.Now()
		if p.notRaised = p.replace(ctx); p.notRaised == nil {
			return nil
		}
	}
	if count.next() > p.draft.nonce {
		return nil
	}
	_, err := p.broadcast(ctx)
	if err == nil {
		s.notify(p.newest().Hash(), stepSentAgain)
	}
	if errorMatches(err, knownMessage) || errorMatches(err, takenMessage) {
		return nil
	}
	return underfunded(s.address, err)
}

// replace sends the transaction with higher fees.
func (p *pendingTx) replace(ctx context.Context) error {
	s := p.sender
	var balance hexutil.Big
	askBalance := request(&balance, "eth_getBalance", s.address, "latest")
	market, err := s.client.quote(ctx, askBalance)
	if err = cmp.Or(err, s.client.failure(askBalance)); err != nil {
		return err
	}
	d, ok := p.draft, false
	if d.offer, ok = d.bump(market.offer, p.ceiling); !ok {
		return fmt.Errorf("it offers %s wei for a unit of gas, the going rate is %s, and the cap is %s", p.draft.most, market.likely, p.ceiling)
	}
	if balance.ToInt().Cmp(d.cost()) < 0 {
		return fmt.Errorf("its fees cannot be raised: %w", lowBalance(s.address, balance.ToInt(), d.cost()))
	}
	if err := p.sign(d); err != nil {
		return fmt.Errorf("its fees cannot be raised: %w", err)
	}
	if _, err := p.broadcast(ctx); err != nil && !errorMatches(err, knownMessage) {
		return fmt.Errorf("raising its fees: %w", err)
	}
	s.notify(p.newest().Hash(), stepReplaced)
	return nil
}

package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"
)

// maxFeeFactor caps the fees of a stuck transaction's replacements: none offers
// more for a unit of gas than this many times the offer at the start.
const maxFeeFactor = 4

// ErrLowBalance means that the account cannot pay for a transaction.
var ErrLowBalance = errors.New("the balance is too low")

var fundsMessage = regexp.MustCompile(`(?i)insufficient (funds|balance)|OutOfFunds`)

// minimumTips holds, by chain id, the tip below which nodes refuse a
// transaction, whatever they suggest.
var minimumTips = map[uint64]int64{
	16602: 2 * params.GWei, // 0G Galileo
	16661: 2 * params.GWei, // 0G mainnet
}

// offer is what a transaction bids for a unit of gas, in wei.
type offer struct {
	tip, most *big.Int
	legacy    bool // the chain has no base fee, so the price is most
}

// quote is the going rate for gas.
type quote struct {
	offer
	likely  *big.Int // what the offer would be charged now
	chainID uint64
	head    header
}

// quote reads the going rate, and gets answers to more requests in the same round trip.
func (c *Client) quote(ctx context.Context, more ...*rpc.BatchElem) (q quote, err error) {
	var id hexutil.Uint64
	var tip, price hexutil.Big
	askID, askHead := request(&id, "eth_chainId"), q.head.latest()
	askTip, askPrice := request(&tip, "eth_maxPriorityFeePerGas"), request(&price, "eth_gasPrice")
	if err := c.tryRead(ctx, append(more, askID, askHead, askTip, askPrice)...); err != nil {
		return q, err
	}
	if err := c.failure(askID, askHead); err != nil {
		return q, err
	}
	if err := c.identify(uint64(id)); err != nil {
		return q, err
	}
	q.chainID, q.legacy = uint64(id), q.head.BaseFee == nil
	base, suggested := cmp.Or(q.head.BaseFee.ToInt(), new(big.Int)), tip.ToInt()
	if q.legacy || askTip.Error != nil {
		if err := c.failure(askPrice); err != nil {
			return q, err
		}
		suggested = new(big.Int).Sub(price.ToInt(), base)
	}
	q.tip = larger(suggested, big.NewInt(minimumTips[q.chainID]))
	q.likely = new(big.Int).Add(base, q.tip)
	// Twice the base fee outlasts five full blocks in a row. Only the base fee of
	// the block is charged.
	q.most = new(big.Int).Add(base, q.likely)
	return q, nil
}

// GasPrice returns what a unit of gas is likely to cost now, in wei: the base
// fee and the tip that a [Sender] would give.
func (c *Client) GasPrice(ctx context.Context) (*big.Int, error) {
	q, err := c.quote(ctx)
	return q.likely, err
}

// EstimateGas returns the gas that the transaction would use now. The account
// needs no funds for gas, nor for the value where the node takes state overrides
// ([ErrLowBalance] where it does not).
func (c *Client) EstimateGas(ctx context.Context, from common.Address, tx Tx) (uint64, error) {
	var gas hexutil.Uint64
	err := c.read(ctx, request(&gas, "eth_estimateGas", tx.from(from)))
	if !errorMatches(err, fundsMessage) {
		return uint64(gas), err
	}
	plenty := map[common.Address]any{from: map[string]string{"balance": hexutil.EncodeBig(new(big.Int).Lsh(common.Big1, 128))}}
	funded := c.read(ctx, request(&gas, "eth_estimateGas", tx.from(from), "latest", plenty))
	if answered(funded) {
		return 0, fmt.Errorf("%w: the endpoint gives no estimate until %s is funded: %w", ErrLowBalance, from, err)
	}
	return uint64(gas), funded
}

// draft is a transaction that lacks only its signature.
type draft struct {
	Tx
	offer
	chainID, nonce, gas uint64
}

func (d draft) data() types.TxData {
	if d.legacy {
		return &types.LegacyTx{Nonce: d.nonce, Gas: d.gas, GasPrice: d.most, To: d.To, Value: d.Value, Data: d.Data}
	}
	return &types.DynamicFeeTx{Nonce: d.nonce, Gas: d.gas, GasTipCap: d.tip, GasFeeCap: d.most, To: d.To, Value: d.Value, Data: d.Data}
}

// cost is the most that the transaction can take from the account.
func (d draft) cost() *big.Int { return types.NewTx(d.data()).Cost() }

// nonces counts an account's transactions.
type nonces struct{ pending, mined hexutil.Uint64 }

func (n *nonces) of(account common.Address) []*rpc.BatchElem {
	return []*rpc.BatchElem{
		request(&n.pending, "eth_getTransactionCount", account, "pending"),
		request(&n.mined, "eth_getTransactionCount", account, "latest"),
	}
}

// next allows for a pending count that came from a node which lags.
func (n *nonces) next() uint64 { return uint64(max(n.pending, n.mined)) }

// prepare gives the transaction its nonce, gas and fees, in one round trip, and
// refuses it if it cannot succeed. It returns the nonces whenever it has read
// them, since a refusal may be due to a state that is about to change.
func (c *Client) prepare(ctx context.Context, from common.Address, tx Tx) (draft, *nonces, error) {
	var (
		balance hexutil.Big
		gas     hexutil.Uint64
		code    hexutil.Bytes
		count   nonces
	)
	account := append(count.of(from), request(&balance, "eth_getBalance", from, "latest"))
	callsContract := tx.To != nil && len(tx.Data) > 0
	if callsContract {
		account = append(account, request(&code, "eth_getCode", tx.To, "latest"))
	}
	estimate := request(&gas, "eth_estimateGas", tx.from(from))
	q, err := c.quote(ctx, append(account, estimate)...)
	if err = cmp.Or(err, c.failure(account...)); err != nil {
		return draft{}, nil, err
	}
	// The margin covers a change of state before the transaction is mined. What
	// it does not use is not charged.
	limit := max(gas, min(gas+gas/4+hexutil.Uint64(tx.SpareGas), q.head.GasLimit, hexutil.Uint64(params.MaxTxGas)))
	d := draft{Tx: tx, offer: q.offer, chainID: q.chainID, nonce: count.next(), gas: uint64(limit)}
	switch value := cmp.Or(tx.Value, new(big.Int)); {
	case balance.ToInt().Cmp(value) < 0: // the estimate fails then, in the server's own words
		err = lowBalance(from, balance.ToInt(), value)
	case estimate.Error != nil:
		err = underfunded(from, c.failure(estimate))
	case callsContract && len(code) == 0:
		err = noContract(*tx.To)
	case balance.ToInt().Cmp(d.cost()) < 0:
		err = lowBalance(from, balance.ToInt(), d.cost())
	}
	return d, &count, err
}

func (o offer) ceiling() *big.Int { return new(big.Int).Mul(o.most, big.NewInt(maxFeeFactor)) }

// bump returns an offer that can replace o: half as much again, or the going
// rate if that is more, but no more than ceiling. Nodes want both fees a tenth
// higher, so there is none once the ceiling is near.
func (o offer) bump(market offer, ceiling *big.Int) (_ offer, ok bool) {
	raise := func(fee *big.Int, part int64) *big.Int {
		step := new(big.Int).Div(fee, big.NewInt(part))
		return step.Add(step, fee).Add(step, common.Big1)
	}
	most := smaller(larger(raise(o.most, 2), market.most), ceiling)
	tip := smaller(larger(raise(o.tip, 2), market.tip), most)
	return offer{tip: tip, most: most, legacy: o.legacy}, most.Cmp(raise(o.most, 10)) >= 0
}

func larger(a, b *big.Int) *big.Int  { return slices.MaxFunc([]*big.Int{a, b}, (*big.Int).Cmp) }
func smaller(a, b *big.Int) *big.Int { return slices.MinFunc([]*big.Int{a, b}, (*big.Int).Cmp) }

func lowBalance(account common.Address, balance, needed *big.Int) error {
	return fmt.Errorf("%w: %s holds %s of the chain's coin, and this transaction needs %s; fund the account and try again",
		ErrLowBalance, account, Coins(balance), Coins(needed))
}

// underfunded makes a node's complaint about funds an [ErrLowBalance], and
// leaves any other error as it is.
func underfunded(account common.Address, err error) error {
	if !errorMatches(err, fundsMessage) {
		return err
	}
	return fmt.Errorf("%w: fund %s and try again (%s)", ErrLowBalance, account, err.Error())
}

// Coins writes an amount of wei in whole coins, exactly.
func Coins(wei *big.Int) string {
	text := new(big.Rat).SetFrac(wei, big.NewInt(params.Ether)).FloatString(18)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

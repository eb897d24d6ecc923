package network

import (
	"context"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
)

// Estimate is what some transactions would cost.
type Estimate struct {
	Transactions []Planned `json:"transactions"`
	// Costs has a line for each chain on which something would be sent.
	Costs []Cost `json:"costs"`

	account common.Address
}

// Step is a transaction before it has a price.
type Step struct {
	What       string
	Gas, Spare uint64
	Value      *big.Int
}

// Estimate prices an account's steps on the registry's chain and on ENS's.
func (c *Conn) Estimate(ctx context.Context, on *Chains, account common.Address, onMain, onENS []Step) (Estimate, error) {
	e := Estimate{Transactions: []Planned{}, Costs: []Cost{}, account: account}
	if on.ENS == on.Main {
		onMain, onENS = append(onMain, onENS...), nil
	}
	err := e.price(ctx, on.Main, Cost{Chain: "the registry's chain", Coin: c.Settings.Network.Coin}, onMain)
	if err == nil {
		err = e.price(ctx, on.ENS, Cost{Chain: "ENS's chain", Coin: c.Settings.Network.ENSCoin}, onENS)
	}
	return e, err
}

// Planned is one transaction. Its amounts are estimates, in whole coins.
type Planned struct {
	What string `json:"what"`
	Gas  uint64 `json:"gas"`
	Cost string `json:"cost"`
	Coin string `json:"coin"`
}

// Cost is what one chain would charge, beside what the account has there.
type Cost struct {
	Chain   string `json:"chain"`
	Coin    string `json:"coin"`
	Cost    string `json:"cost"`
	Balance string `json:"balance"`
	// Needed is the balance to start with. It is above the cost, as a transaction
	// must be able to pay for a rise in fees.
	Needed string `json:"needed"`
	Short  bool   `json:"short"`
}

// price adds one chain's transactions to the estimate.
func (e *Estimate) price(ctx context.Context, on *chain.Client, cost Cost, steps []Step) error {
	if len(steps) == 0 {
		return nil
	}
	price, err := on.GasPrice(ctx)
	if err != nil {
		return Unreachable(err)
	}
	balance, err := on.Balance(ctx, e.account)
	if err != nil {
		return Unreachable(err)
	}
	total, margin := new(big.Int), new(big.Int)
	for _, s := range steps {
		wei := new(big.Int).Mul(price, new(big.Int).SetUint64(s.Gas))
		// A sender offers a quarter more gas, at up to twice the price.
		if extra := new(big.Int).Mul(price, new(big.Int).SetUint64(s.Gas+s.Gas/2+2*s.Spare)); extra.Cmp(margin) > 0 {
			margin = extra
		}
		if s.Value != nil {
			wei.Add(wei, s.Value)
		}
		total.Add(total, wei)
		e.Transactions = append(e.Transactions, Planned{What: s.What, Gas: s.Gas, Cost: chain.Coins(wei), Coin: cost.Coin})
	}
	cost.Cost, cost.Balance = chain.Coins(total), chain.Coins(balance)
	needed := margin.Add(margin, total)
	cost.Needed, cost.Short = chain.Coins(needed), balance.Cmp(needed) < 0
	e.Costs = append(e.Costs, cost)
	return nil
}

// Affordable keeps a publisher from paying on one chain for what cannot be finished on the other.
func (e *Estimate) Affordable() error {
	for _, cost := range e.Costs {
		if cost.Short {
			return fmt.Errorf("%w: %s holds %s %s on %s, and publishing needs %s to start with; nothing was sent, so fund it and try again",
				chain.ErrLowBalance, e.account, cost.Balance, cost.Coin, cost.Chain, cost.Needed)
		}
	}
	return nil
}

package ens

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

// Upper estimates of gas, for transactions that cannot be simulated until
// earlier ones are mined.
const (
	gasPlain  = 100_000 // a change to the version 1 registry
	gasToken  = 300_000 // a name that is also a token: wrapped, or in ENSv2
	gasWrite  = 50_000  // a multicall, without its records
	gasRecord = 25_000  // a record's checks and event
	gasWord   = 24_000  // sending, storing and logging 32 bytes

	gasOwnRecord = 50_000 // giving a name a record of its own in an ENSv2 resolver
)

// gasToStore counts a word for the text's length as well.
func gasToStore(text string) uint64 { return gasWord * uint64(1+(len(text)+31)/32) }

// Step is a transaction that a write takes.
type Step struct {
	What string // such as "create reader.example.eth"
	Gas  uint64 // the chain's estimate for the first step, and one that errs high for the rest
}

type transaction struct {
	Step
	to   common.Address
	data []byte
}

func (s *destination) add(what string, gas uint64, to common.Address, data []byte) {
	s.setUp = append(s.setUp, transaction{Step: Step{What: what, Gas: gas}, to: to, data: data})
}

// CheckControl returns nil if [Client.SetTexts] could write the name's records
// as this account, and costs nothing. The account must own the name, or its
// nearest ancestor that exists, or be an operator for that owner: a subname is
// never taken from another owner. The registry and the resolver must accept its
// transactions in simulation ([ErrNotControlled]), and there must be a resolver
// ([ErrNoResolver]) that keeps records on the chain ([ErrOffchain]).
func (c *Client) CheckControl(ctx context.Context, name string, account common.Address) error {
	// Nothing is sent, so any value serves that the record is unlikely to have.
	_, err := c.plan(ctx, name, account, map[string]string{"url": "ClawGuard's trial write"})
	return err
}

// Plan returns the transactions that [Client.SetTexts] would send now, after the
// same checks, and costs nothing.
func (c *Client) Plan(ctx context.Context, name string, account common.Address, records map[string]string) ([]Step, error) {
	transactions, err := c.plan(ctx, name, account, records)
	if err != nil {
		return nil, err
	}
	steps := make([]Step, len(transactions))
	for i, tx := range transactions {
		steps[i] = tx.Step
		if i > 0 {
			continue
		}
		if steps[i].Gas, err = c.chain.EstimateGas(ctx, account, chain.Tx{To: &tx.to, Data: tx.data}); err != nil {
			return nil, fmt.Errorf("estimating the gas to %s: %w", tx.What, err)
		}
	}
	return steps, nil
}

func (c *Client) plan(ctx context.Context, name string, account common.Address, records map[string]string) ([]transaction, error) {
	name, err := Normalize(name)
	if err != nil {
		return nil, err
	}
	keys := slices.Sorted(maps.Keys(records))
	if err := checkRecords(name, keys, records); err != nil {
		return nil, err
	}
	s, err := c.locate(ctx, name, account)
	if err != nil {
		return nil, err
	}

	// Records outlive a name's owner, so even a new name may have some.
	current, err := c.read(ctx, s.resolver, []string{name}, keys)
	if err != nil {
		return nil, err
	}
	if err := current[0].Err; err != nil && !errors.Is(err, errTooLarge) { // writing them all mends that
		return nil, err
	}
	kind, err := c.probeResolver(ctx, s, name)
	if err != nil {
		return nil, err
	}
	if current[0].Err == nil {
		// An inherited text is lost at the name's first write, so it is written even if it reads right.
		keys = slices.DeleteFunc(keys, func(key string) bool {
			return current[0].Texts[key] == records[key] && (!kind.inherits || records[key] == "")
		})
	}
	encode := c.setter(kind, keys, records)
	if err := c.checkSetUp(ctx, s, account); err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return s.setUp, nil
	}
	if err := c.checkWrite(ctx, s, name, account, encode); err != nil {
		return nil, err
	}
	write := transaction{Step: Step{What: "write the records of " + name, Gas: gasWrite}, to: s.resolver, data: encode(name)}
	for _, key := range keys {
		write.Gas += gasRecord + gasToStore(records[key])
	}
	if kind.inherits {
		write.Gas += gasOwnRecord
	}
	return append(s.setUp, write), nil
}

func checkRecords(name string, keys []string, records map[string]string) error {
	total := 0
	for _, key := range keys {
		if err := checkSize(name, key, records[key]); err != nil {
			return err
		}
		if !utf8.ValidString(records[key]) {
			return fmt.Errorf("the record %q of %s is not UTF-8 text", key, name)
		}
		total += len(key) + len(records[key])
	}
	if total > maxWriteSize {
		return fmt.Errorf("the records of %s have %d bytes together; the most is %d", name, total, maxWriteSize)
	}
	return nil
}

// resolverKind is how a resolver keeps one name's texts.
type resolverKind struct {
	byName   bool // its setter takes the name, and not its node
	inherits bool // the name has no record of its own, and reads the resolver's default one
}

func (c *Client) probeResolver(ctx context.Context, s *destination, name string) (kind resolverKind, _ error) {
	later := contracts.NewIResolver()
	supports := func(method string) chain.Call { // an interface of one method has its selector as id
		return chain.Call{To: s.resolver, Data: c.resolver.PackSupportsInterface([4]byte(later.GetABI().Methods[method].ID))}
	}
	answers, err := c.probe(ctx, supports("setText"), supports("resolve"))
	if err != nil {
		return kind, fmt.Errorf("probing the resolver of %s: %w", name, err)
	}
	if extended := asBool(answers[1]); s.wildcard && !extended {
		return kind, fmt.Errorf("there is %w for %s: %s, which is set above it, does not answer for subnames; register the name with a resolver first", ErrNoResolver, name, s.resolver)
	}
	if kind.byName = asBool(answers[0]); !kind.byName {
		return kind, nil
	}
	answers, err = c.probe(ctx, chain.Call{To: s.resolver, Data: later.PackGetRecordId(Namehash(name))})
	if err != nil {
		return kind, fmt.Errorf("asking whether %s has a record of its own: %w", name, err)
	}
	kind.inherits = len(answers[0]) > 0 && firstWord(answers[0]) == common.Hash{}
	return kind, nil
}

// setter returns what encodes the call that gives a name these records.
func (c *Client) setter(kind resolverKind, keys []string, records map[string]string) func(name string) []byte {
	later := contracts.NewIResolver()
	return func(name string) []byte {
		calls := make([][]byte, len(keys))
		for i, key := range keys {
			if kind.byName {
				calls[i] = later.PackSetText(dnsEncode(name), key, records[key])
			} else {
				calls[i] = c.resolver.PackSetText(Namehash(name), key, records[key])
			}
		}
		return c.resolver.PackMulticall(calls)
	}
}

// checkSetUp simulates the first transaction. Any others are on names that the
// account will own by then.
func (c *Client) checkSetUp(ctx context.Context, s *destination, account common.Address) error {
	if len(s.setUp) == 0 {
		return nil
	}
	first := s.setUp[0]
	_, err := c.chain.Call(ctx, chain.Call{From: account, To: first.to, Data: first.data})
	switch {
	case reverted(err):
		return fmt.Errorf("%w: %s does not let %s %s (%w); check the expiry, fuses and roles of %s, which belongs to %s",
			ErrNotControlled, first.to, account, first.What, err, s.nearest.name, s.nearest.owner)
	case err != nil && !errors.Is(err, chain.ErrNoContract): // a setter answers with nothing
		return fmt.Errorf("checking that %s can %s: %w", account, first.What, err)
	}
	return nil
}

// checkWrite simulates the write. A resolver that goes by ownership refuses it
// for a name that does not exist yet. Such a one is known by letting the
// ancestor's owner write the ancestor, but not this name.
func (c *Client) checkWrite(ctx context.Context, s *destination, name string, account common.Address, encode func(string) []byte) error {
	_, refusal := c.chain.Call(ctx, chain.Call{From: account, To: s.resolver, Data: encode(name)})
	if refusal == nil {
		return nil
	}
	if !reverted(refusal) {
		return fmt.Errorf("checking that %s can write the records of %s: %w", account, name, refusal)
	}
	if len(s.setUp) > 0 && s.nearest.name != name && !s.wildcard {
		answers, err := c.probe(ctx,
			chain.Call{From: s.nearest.owner, To: s.resolver, Data: encode(s.nearest.name)},
			chain.Call{From: s.nearest.owner, To: s.resolver, Data: encode(name)})
		if err != nil {
			return fmt.Errorf("checking who can write to the resolver of %s: %w", name, err)
		}
		if len(answers[0]) > 0 && len(answers[1]) == 0 {
			return nil
		}
	}
	return fmt.Errorf("%w: %s belongs to %s, but its resolver %s does not let %s write the records of %s (%w); approve that account on the resolver, or set a resolver that it can write to",
		ErrNotControlled, cmp.Or(s.nearest.name, "the ENS root"), s.nearest.owner, s.resolver, account, name, refusal)
}

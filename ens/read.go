package ens

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

const (
	// namesPerCall names share the gas of one eth_call. Where that is 30 million,
	// each has enough for an answer of maxAnswerSize.
	namesPerCall = 8
	// maxAnswerSize bounds the encoded records of one name.
	maxAnswerSize = 32 << 10
)

// Records are one name's text records, or why they could not be read.
type Records struct {
	Texts map[string]string
	Err   error
}

// Texts is [Client.TextsOf] for one name.
func (c *Client) Texts(ctx context.Context, name string, keys ...string) (map[string]string, error) {
	records, err := c.TextsOf(ctx, []string{name}, keys...)
	if err != nil {
		return nil, err
	}
	return records[0].Texts, records[0].Err
}

// TextsOf returns each name's records under these keys, in order and in one
// round trip; a record that is not set is empty. A name's records come from one
// block, so an update is never seen in half. What is wrong with one name, such
// as [ErrNoResolver] or [ErrOffchain], is in its [Records] and leaves the others
// alone; the error is for a chain that gave no answer.
func (c *Client) TextsOf(ctx context.Context, names []string, keys ...string) ([]Records, error) {
	return c.read(ctx, common.Address{}, names, keys)
}

// read asks this resolver or, given none, each name's own.
func (c *Client) read(ctx context.Context, resolver common.Address, names, keys []string) ([]Records, error) {
	if len(keys) > maxKeys {
		return nil, fmt.Errorf("%d ENS records were asked for; the most is %d", len(keys), maxKeys)
	}
	records, normal := make([]Records, len(names)), make([]string, len(names))
	var valid []int
	for i, name := range names {
		if normal[i], records[i].Err = Normalize(name); records[i].Err == nil {
			valid = append(valid, i)
		}
	}

	reader, code := contracts.NewENSReader(), common.FromHex(contracts.ENSReaderMetaData.Bin)
	groups := slices.Collect(slices.Chunk(valid, namesPerCall))
	calls := make([]chain.Call, len(groups))
	for g, group := range groups {
		var encoded [][]byte
		for _, i := range group {
			encoded = append(encoded, dnsEncode(normal[i]))
		}
		arguments := reader.PackConstructor(c.address, c.universal, resolver, encoded, keys, big.NewInt(maxAnswerSize))
		calls[g] = chain.Call{Create: true, Data: slices.Concat(code, arguments)}
	}
	results, err := c.chain.TryBatch(ctx, calls...)
	if err != nil {
		return nil, fmt.Errorf("asking ENS: %w", err)
	}
	for g, group := range groups {
		outcomes, err := outcomesOf(reader, results[g], len(group))
		for j, i := range group {
			records[i].Err = err
			if err == nil {
				records[i].Texts, records[i].Err = c.decode(normal[i], keys, outcomes[j])
			}
		}
	}
	return records, nil
}

// outcomesOf decodes the revert with which the reader contract answers.
func outcomesOf(reader *contracts.ENSReader, result chain.Result, count int) ([]contracts.ENSReaderOutcome, error) {
	if revert, ok := errors.AsType[*chain.RevertError](result.Err); ok {
		if data, ok := errorData(revert.Data, contracts.ENSReaderAnswersErrorID()); ok {
			if answers, err := reader.UnpackAnswersError(data); err == nil && len(answers.Outcomes) == count {
				return answers.Outcomes, nil
			}
		}
	} else if result.Err != nil && !errors.Is(result.Err, chain.ErrNoContract) {
		return nil, fmt.Errorf("asking ENS: %w", result.Err)
	}
	return nil, errors.New("the RPC endpoint did not pass on ENS's answer; use one whose eth_call runs creation code and returns revert data")
}

// decode leaves out the decoder's errors, which would quote the whole answer.
func (c *Client) decode(name string, keys []string, outcome contracts.ENSReaderOutcome) (map[string]string, error) {
	if outcome.TooLarge {
		return nil, fmt.Errorf("%w: the resolver of %s answered with over %d bytes", errTooLarge, name, maxAnswerSize)
	}
	if !outcome.Ok {
		return nil, c.failure(name, outcome.Data)
	}
	answers, err := c.resolver.UnpackMulticall(outcome.Data)
	if err != nil || len(answers) != len(keys) {
		return nil, fmt.Errorf("the resolver of %s did not answer with %d records", name, len(keys))
	}
	texts := make(map[string]string, len(keys))
	for i, key := range keys {
		// The Universal Resolver leaves an error, selector first, in an answer's place.
		if len(answers[i])%32 == 4 {
			return nil, c.failure(name, answers[i])
		}
		if texts[key], err = c.resolver.UnpackText(answers[i]); err != nil {
			return nil, fmt.Errorf("the resolver of %s did not answer with text for %q", name, key)
		}
		if err := checkSize(name, key, texts[key]); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// failure explains the data with which a look-up reverted.
func (c *Client) failure(name string, revert []byte) error {
	if data, ok := errorData(revert, contracts.IUniversalResolverResolverErrorErrorID()); ok {
		if wrapped, err := contracts.NewIUniversalResolver().UnpackResolverErrorError(data); err == nil {
			revert = wrapped.ErrorData
		}
	}
	is := func(id common.Hash) bool { return bytes.HasPrefix(revert, id[:4]) }
	switch {
	case is(contracts.IUniversalResolverResolverNotFoundErrorID()):
		return fmt.Errorf("%s has %w", name, ErrNoResolver)
	case is(contracts.IUniversalResolverOffchainLookupErrorID()):
		return fmt.Errorf("%w, and the resolver of %s asks for one; its owner can give it a resolver that keeps records on the chain", ErrOffchain, name)
	case is(contracts.IUniversalResolverResolverNotContractErrorID()):
		return fmt.Errorf("the resolver of %s is an address with no contract; its owner can set another", name)
	case is(contracts.ENSLookupNotRegistryErrorID()) && asBool(revert[4:]):
		return c.notRegistry()
	case is(contracts.ENSLookupNotRegistryErrorID()):
		return fmt.Errorf("%w at %s, where ENS's registry should be: check the address and the network", chain.ErrNoContract, c.address)
	case len(revert) == 0:
		return fmt.Errorf("the resolver of %s reverted, ran out of gas or gave an answer that cannot be read", name)
	default:
		return fmt.Errorf("the resolver of %s reverted with the error %#.4x", name, revert)
	}
}

// errorData returns the arguments of a revert, if it is the error with this id.
func errorData(revert []byte, id common.Hash) ([]byte, bool) { return bytes.CutPrefix(revert, id[:4]) }

func checkSize(name, key, value string) error {
	if len(value) > maxTextSize {
		return fmt.Errorf("%w: the record %q of %s has %d bytes; the most is %d", errTooLarge, key, name, len(value), maxTextSize)
	}
	return nil
}

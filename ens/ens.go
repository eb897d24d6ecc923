package ens

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
)

// ENS's own contracts, which have the same addresses on Ethereum and on Sepolia.
const (
	// Registry is the address of the version 1 registry.
	Registry = "0x00000000000C2E074eC69A0dFb2997BA6C7d2e1e"
	// universalResolver is the address of the contract that resolves any name,
	// in whichever version of ENS is current.
	universalResolver = "0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe"
)

const (
	// maxTextSize is the size in bytes of the largest record that is read or written.
	maxTextSize = 8 << 10
	// maxWriteSize is the most bytes that the records of one write may have
	// together. Much more would not fit the gas of a transaction.
	maxWriteSize = 16 << 10
	// maxKeys is the most keys in one read or write.
	maxKeys = 64
)

var (
	// ErrNoResolver means that a name has nowhere to keep records, as is so for
	// one that does not exist, unless a wildcard resolver answers for it.
	ErrNoResolver = errors.New("no ENS resolver")
	// ErrNotControlled means that an account may not write a name's records.
	ErrNotControlled = errors.New("the ENS name is not under this account's control")
	// ErrOffchain means that a resolver asked for a URL to be fetched (EIP-3668).
	ErrOffchain = errors.New("off-chain ENS look-ups (CCIP-Read) are refused")

	errTooLarge = errors.New("too much text")
)

// Client is a client of one ENS registry. It is safe for concurrent use.
type Client struct {
	chain     *chain.Client
	address   common.Address
	universal common.Address // zero unless the registry is ENS's own
	// Our contracts have the standard interfaces, so their bindings encode calls
	// to ENS's own as well.
	registry *contracts.DevENSRegistry
	resolver *contracts.DevResolver
}

// New returns a client of the registry at this address, without contacting it.
// The Universal Resolver speaks for ENS's own [Registry] and for no other.
func New(c *chain.Client, registry common.Address) *Client {
	client := &Client{chain: c, address: registry, registry: contracts.NewDevENSRegistry(), resolver: contracts.NewDevResolver()}
	if registry == common.HexToAddress(Registry) {
		client.universal = common.HexToAddress(universalResolver)
	}
	return client
}

func (c *Client) notRegistry() error {
	return fmt.Errorf("%s does not answer as an ENS registry does", c.address)
}

// probe makes calls, in one round trip, that a contract may not understand. The
// answer to one that reverts, or that finds no code, is empty.
func (c *Client) probe(ctx context.Context, calls ...chain.Call) ([][]byte, error) {
	results, err := c.chain.TryBatch(ctx, calls...)
	if err != nil {
		return nil, err
	}
	answers := make([][]byte, len(results))
	for i, result := range results {
		if result.Err == nil {
			answers[i] = result.Data
		} else if !reverted(result.Err) && !errors.Is(result.Err, chain.ErrNoContract) {
			return nil, result.Err
		}
	}
	return answers, nil
}

func reverted(err error) bool {
	_, ok := errors.AsType[*chain.RevertError](err)
	return ok
}

// firstWord returns the first value of an answer, or zero if there is none.
func firstWord(answer []byte) common.Hash {
	if len(answer) < common.HashLength {
		return common.Hash{}
	}
	return common.Hash(answer)
}

func asAddress(answer []byte) common.Address { return common.BytesToAddress(firstWord(answer).Bytes()) }

func asBool(answer []byte) bool { return firstWord(answer) == common.Hash{31: 1} }

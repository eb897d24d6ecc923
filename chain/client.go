package chain

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/rpc"
)

// requestTimeout bounds a request whose context has no earlier deadline.
const requestTimeout = 30 * time.Second

// ErrNoContract means that an address has no code, or answered with nothing.
var ErrNoContract = errors.New("no contract")

// IsDevelopment reports whether the id is one that development chains use:
// 1337 (the embedded chain, geth --dev) or 31337 (anvil, Hardhat).
func IsDevelopment(chainID uint64) bool { return chainID == 1337 || chainID == 31337 }

// Client is a connection to one chain. It is safe for concurrent use.
type Client struct {
	rpc      *rpc.Client
	endpoint *endpoint // nil unless dialled

	expected   uint64        // the chain id to insist on, or 0
	maxHeadAge time.Duration // 0 is the chain's default
	timeout    time.Duration // 0 is requestTimeout

	id        atomic.Uint64 // 0 until known, and again after an outage
	batchSize atomic.Int64  // 0 until the endpoint has refused a larger one
	written   atomic.Uint64 // the block of the last transaction sent through this client
}

// NewClient wraps an open connection.
func NewClient(connection *rpc.Client) *Client { return &Client{rpc: connection} }

// NewEmbeddedClient wraps the embedded chain's connection. A request there may
// first have to replay a long log, so it is given an hour.
func NewEmbeddedClient(connection *rpc.Client) *Client {
	return &Client{rpc: connection, timeout: time.Hour}
}

// Close ends the connection.
func (c *Client) Close() {
	c.rpc.Close()
	if c.endpoint != nil {
		c.endpoint.transport.CloseIdleConnections()
	}
}

// ID returns the chain's EIP-155 identifier. It asks once, and again after an
// outage, since another chain may then be at the same address.
func (c *Client) ID(ctx context.Context) (uint64, error) {
	if id := c.id.Load(); id != 0 {
		return id, nil
	}
	var id hexutil.Uint64
	if err := c.ask(ctx, request(&id, "eth_chainId")); err != nil {
		return 0, err
	}
	return uint64(id), c.identify(uint64(id))
}

// Balance returns what an account holds, in wei.
func (c *Client) Balance(ctx context.Context, address common.Address) (*big.Int, error) {
	var balance hexutil.Big
	if err := c.read(ctx, request(&balance, "eth_getBalance", address, "latest")); err != nil {
		return nil, err
	}
	return balance.ToInt(), nil
}

// Code returns the code at an address, which is empty if it is no contract.
func (c *Client) Code(ctx context.Context, address common.Address) ([]byte, error) {
	var code hexutil.Bytes
	if err := c.read(ctx, request(&code, "eth_getCode", address, "latest")); err != nil {
		return nil, err
	}
	return code, nil
}

// Call is a read of a contract.
type Call struct {
	From common.Address // optional
	To   common.Address
	Data []byte
	// Create runs Data as creation code, and ignores To. The answer is what the
	// constructor returns, which the EVM holds to its rules for contract code:
	// at most 24,576 bytes, the first of them not 0xef.
	Create bool
}

// Result is the outcome of one call of a batch.
type Result struct {
	Data []byte
	// Err is a [*RevertError], [ErrNoContract] for an empty answer, or the
	// node's own complaint about this call, such as running out of gas.
	Err error
}

// Call runs one call on the latest block, and returns its answer.
func (c *Client) Call(ctx context.Context, call Call) ([]byte, error) {
	answers, err := c.CallBatch(ctx, call)
	if err != nil {
		return nil, err
	}
	return answers[0], nil
}

// CallBatch is [Client.TryBatch], but fails if any call does.
func (c *Client) CallBatch(ctx context.Context, calls ...Call) ([][]byte, error) {
	results, err := c.TryBatch(ctx, calls...)
	if err != nil {
		return nil, err
	}
	answers := make([][]byte, len(results))
	for i, result := range results {
		if result.Err != nil {
			return nil, result.Err
		}
		answers[i] = result.Data
	}
	return answers, nil
}

// TryBatch runs the calls on the latest block, and returns their outcomes in
// order. It fails only if the endpoint leaves a call unanswered. Up to 6,000
// calls take one round trip, as parallel requests. A block may be mined between
// two calls.
func (c *Client) TryBatch(ctx context.Context, calls ...Call) ([]Result, error) {
	results := make([]Result, len(calls))
	requests := make([]*rpc.BatchElem, len(calls))
	for i, call := range calls {
		m := message{From: call.From, Data: call.Data}
		if !call.Create {
			m.To = &call.To
		}
		requests[i] = request((*hexutil.Bytes)(&results[i].Data), "eth_call", m, "latest")
	}
	if err := c.tryRead(ctx, requests...); err != nil {
		return nil, err
	}
	for i, r := range requests {
		switch {
		case r.Error != nil:
			results[i] = Result{Err: c.failure(r)}
		case len(results[i].Data) > 0:
		case calls[i].Create:
			results[i] = Result{Err: fmt.Errorf("%w: the creation code returned nothing", ErrNoContract)}
		default:
			results[i] = Result{Err: noContract(calls[i].To)}
		}
	}
	return results, nil
}

func noContract(address common.Address) error {
	return fmt.Errorf("%w at %s: check the address and the network", ErrNoContract, address)
}

// message is a transaction as eth_call and eth_estimateGas take it.
type message struct {
	From  common.Address  `json:"from,omitzero"`
	To    *common.Address `json:"to,omitempty"`
	Data  hexutil.Bytes   `json:"data,omitempty"`
	Value *hexutil.Big    `json:"value,omitempty"`
	Gas   hexutil.Uint64  `json:"gas,omitempty"`
}

func (tx Tx) from(sender common.Address) message {
	return message{From: sender, To: tx.To, Data: tx.Data, Value: (*hexutil.Big)(tx.Value)}
}

package chain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/clawguard/clawguard/internal/retry"
)

const (
	// defaultMaxHeadAge is how old the newest block of a public chain may be.
	defaultMaxHeadAge = 3 * time.Minute
	// lagTimeout is how long one node behind a load balancer is given to catch
	// up with what another has said. After that it is believed: the chain may
	// have been reorganised or restarted.
	lagTimeout = 3 * time.Second
	// lagPause is the time between two looks at such a node.
	lagPause = 100 * time.Millisecond
)

var (
	// ErrWrongChain means that the endpoint serves another chain than expected.
	ErrWrongChain = errors.New("wrong chain")
	// ErrStale means that the endpoint's newest block is too old for its answers
	// to be believed. It is also [ErrUnreachable].
	ErrStale = fmt.Errorf("%w about the present", ErrUnreachable)
)

// header is as much of a block as is used. Chains differ in the other fields.
type header struct {
	Hash     common.Hash    `json:"hash"`
	Number   hexutil.Uint64 `json:"number"`
	Time     hexutil.Uint64 `json:"timestamp"`
	GasLimit hexutil.Uint64 `json:"gasLimit"`
	BaseFee  *hexutil.Big   `json:"baseFeePerGas"`
}

func (h *header) latest() *rpc.BatchElem { return request(h, "eth_getBlockByNumber", "latest", false) }

func (h *header) time() time.Time { return time.Unix(int64(min(h.Time, math.MaxInt64/2)), 0) }

// Head returns the number and the time of the newest block. Like any read, it
// fails with [ErrStale] if that is too old.
func (c *Client) Head(ctx context.Context) (number uint64, at time.Time, err error) {
	var head header
	if err := c.read(ctx, head.latest()); err != nil {
		return 0, time.Time{}, err
	}
	return uint64(head.Number), head.time(), nil
}

// read is tryRead, but fails if any request does.
func (c *Client) read(ctx context.Context, requests ...*rpc.BatchElem) error {
	if err := c.tryRead(ctx, requests...); err != nil {
		return err
	}
	return c.failure(requests...)
}

// tryRead exchanges the requests, and fails unless the answers are from the
// right chain and up to date. It asks a node again that has not yet seen
// this client's last transaction.
func (c *Client) tryRead(ctx context.Context, requests ...*rpc.BatchElem) error {
	if len(requests) == 0 {
		return nil
	}
	for start := time.Now(); ; {
		written := c.written.Load()
		head, err := c.exchangeChecked(ctx, requests)
		if err != nil || head == nil || uint64(head.Number) >= written {
			return err
		}
		if time.Since(start) > lagTimeout {
			c.written.CompareAndSwap(written, 0)
			return nil
		}
		if err := retry.Sleep(ctx, lagPause); err != nil {
			return fmt.Errorf("%s is at block %d, and has not seen the transaction in block %d: %w", c.name(), head.Number, written, err)
		}
	}
}

// exchangeChecked returns the newest block too, on a chain where its age matters.
func (c *Client) exchangeChecked(ctx context.Context, requests []*rpc.BatchElem) (*header, error) {
	var head header
	id := hexutil.Uint64(c.id.Load())
	askID, askHead := request(&id, "eth_chainId"), head.latest()
	requests = slices.Clip(requests)
	if c.headAgeLimit(uint64(id)) > 0 {
		requests = append(requests, askHead)
	}
	if id == 0 && c.endpoint != nil {
		requests = append(requests, askID)
	}
	if _, err := c.exchange(ctx, requests...); err != nil {
		return nil, err
	}
	if requests[len(requests)-1] == askID {
		if err := c.failure(askID); err != nil {
			return nil, err
		}
		if err := c.identify(uint64(id)); err != nil {
			return nil, err
		}
	}
	limit := c.headAgeLimit(uint64(id))
	if limit == 0 {
		return nil, nil
	}
	if err := c.failure(askHead); err != nil {
		return nil, err
	}
	if head.Time == 0 {
		return nil, fmt.Errorf("%w: %s gives no time for its newest block; it may still be syncing: wait, or configure another endpoint", ErrStale, c.name())
	}
	if age := time.Since(head.time()); age > limit {
		return nil, fmt.Errorf("%w: the newest block at %s (number %d) is %s old, and the limit is %s; check this machine's clock, which says %s, or configure another endpoint",
			ErrStale, c.name(), head.Number, age.Round(time.Second), limit, time.Now().UTC().Format(time.RFC3339))
	}
	return &head, nil
}

// headAgeLimit is 0 where there is none. An unknown chain counts as public.
func (c *Client) headAgeLimit(chainID uint64) time.Duration {
	if c.maxHeadAge > 0 || c.endpoint == nil || IsDevelopment(chainID) {
		return c.maxHeadAge
	}
	return defaultMaxHeadAge
}

// identify checks and remembers the id that the endpoint gave.
func (c *Client) identify(id uint64) error {
	if c.expected != 0 && id != c.expected {
		c.id.Store(0)
		return fmt.Errorf("%w: %s serves chain %d, but chain %d is configured; check the RPC address and the network", ErrWrongChain, c.name(), id, c.expected)
	}
	c.id.Store(id)
	return nil
}

// name is what errors call the endpoint.
func (c *Client) name() string {
	if c.endpoint == nil {
		return "the chain"
	}
	return c.endpoint.origin
}

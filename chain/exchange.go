package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/rpc"
	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/retry"
)

const (
	// maxBatch is how many requests travel in one HTTP request, until an
	// endpoint refuses that many.
	maxBatch = 100
	// maxParallel is how many HTTP requests one exchange has under way.
	maxParallel = 64

	// A request is repeated after firstPause, and then after twice as long each
	// time. An endpoint that is down is given up on within half a second, and
	// one that asks for patience within 10 s, or as its Retry-After says.
	firstPause      = 50 * time.Millisecond
	outageRetries   = 2
	throttleRetries = 7
)

func request(result any, method string, args ...any) *rpc.BatchElem {
	return &rpc.BatchElem{Method: method, Args: args, Result: result}
}

// ask exchanges the requests, and returns the first failure.
func (c *Client) ask(ctx context.Context, requests ...*rpc.BatchElem) error {
	if _, err := c.exchange(ctx, requests...); err != nil {
		return err
	}
	return c.failure(requests...)
}

// failure returns the first error among answered requests.
func (c *Client) failure(requests ...*rpc.BatchElem) error {
	for _, r := range requests {
		if r.Error == nil {
			continue
		}
		if revert := asRevert(r.Error); revert != nil {
			return revert
		}
		return c.transportError(r.Method, r.Error)
	}
	return nil
}

// exchange gets the node's answer to every request, or fails. An answer may be
// an error, which is left in its request. Only what is unanswered is asked
// again; repeated says that the node may have had a request more than once.
func (c *Client) exchange(ctx context.Context, requests ...*rpc.BatchElem) (repeated bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.timeout, requestTimeout))
	defer cancel()
	size, shrunk := cmp.Or(int(c.batchSize.Load()), maxBatch), false
	for retries := 0; len(requests) > 0; {
		left, refused := c.post(ctx, requests, size)
		if len(left) < len(requests) {
			retries = 0
		}
		requests = left
		if refused > 0 {
			size, shrunk = max(1, refused/3), true
			continue
		}
		if len(left) == 0 {
			break
		}
		if err := c.pause(ctx, left, retries); err != nil {
			if outage(err) {
				c.id.Store(0)
			}
			return repeated, err
		}
		retries++
		repeated = repeated || !throttled(left[0].Error)
	}
	if shrunk { // only now is it plain that the size was the trouble
		c.batchSize.Store(int64(size))
	}
	return repeated, nil
}

// post sends the requests once, in parallel batches. It returns those left
// unanswered and, if a batch seems to have been too large, its size.
func (c *Client) post(ctx context.Context, requests []*rpc.BatchElem, size int) (left []*rpc.BatchElem, refused int) {
	batches := slices.Collect(slices.Chunk(requests, size))
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for _, batch := range batches {
		group.Go(func() error {
			c.postBatch(ctx, batch)
			return nil
		})
	}
	_ = group.Wait() // each request holds its own error
	for _, batch := range batches {
		if len(batch) > 1 && slices.ContainsFunc(batch, func(r *rpc.BatchElem) bool { return refusesBatch(r.Error) }) {
			left, refused = append(left, batch...), max(refused, len(batch))
			continue
		}
		for _, r := range batch {
			if r.Error != nil && !answered(r.Error) {
				left = append(left, r)
			}
		}
	}
	return left, refused
}

func (c *Client) postBatch(ctx context.Context, batch []*rpc.BatchElem) {
	if only := batch[0]; len(batch) == 1 {
		only.Error = c.rpc.CallContext(ctx, only.Result, only.Method, only.Args...)
		return
	}
	elements := make([]rpc.BatchElem, len(batch))
	for i, r := range batch {
		elements[i] = *r
	}
	err := c.rpc.BatchCallContext(context.WithValue(ctx, batchKey{}, true), elements)
	for i, r := range batch {
		r.Error = cmp.Or(err, elements[i].Error)
	}
}

// pause waits until the failed requests are worth repeating, or says why not.
func (c *Client) pause(ctx context.Context, failed []*rpc.BatchElem, retries int) error {
	wait := firstPause << retries
	wait += rand.N(wait / 2) // so that guards which share a provider do not return together
	var failure *transportError
	for _, r := range failed {
		var asked time.Duration
		if refused, ok := errors.AsType[*refusal](r.Error); ok {
			asked = refused.retryAfter
		}
		allowed := 0
		switch {
		case c.endpoint == nil: // the embedded chain has no passing faults
		case throttled(r.Error), outage(r.Error) && asked > 0:
			allowed = throttleRetries
		case outage(r.Error):
			allowed = outageRetries
		}
		if failure == nil || asked > wait || retries >= allowed {
			failure, wait = c.explain(r, asked), max(wait, asked)
		}
		if retries >= allowed {
			return failure
		}
	}
	if deadline, _ := ctx.Deadline(); time.Until(deadline) < wait {
		return failure
	}
	if err := retry.Sleep(ctx, wait); err != nil {
		return fmt.Errorf("%w: %w", failure, err)
	}
	return nil
}

// explain adds advice to the failure of a request that the endpoint put off.
func (c *Client) explain(r *rpc.BatchElem, asked time.Duration) *transportError {
	failure := c.transportError(r.Method, r.Error)
	switch {
	case asked > 0:
		failure.text += fmt.Sprintf("; the endpoint asks for a pause of %s: try again then, or configure another", asked.Round(time.Second))
	case throttled(r.Error):
		failure.text += "; the endpoint limits the rate of requests: try again later, or configure another"
	}
	return failure
}

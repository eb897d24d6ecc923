package chain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rpc"
)

const (
	// logsPerTrip is how many pieces of a search are asked for at once.
	logsPerTrip = 50
	// newestBlock ends a search at whichever block is the newest.
	newestBlock = math.MaxUint64
)

// ErrLogsRefused means that the endpoint answers, but will not give these logs,
// or only in more pieces than are asked for.
var ErrLogsRefused = errors.New("the endpoint refuses the search for logs")

// tooManyResultsMessage tells a cap on the number of results from one on the range.
var tooManyResultsMessage = regexp.MustCompile(`(?i)results|too many logs|more than \d+ logs|response (size|too large)`)

// Logs returns a contract's events in the blocks from first to last, oldest first, and
// never just some of them. A last of [math.MaxUint64] is the newest block. topics holds
// the alternatives for each topic; none admits any value.
//
// Where the endpoint caps the range or the number of results, Logs reads the range in
// pieces, and fails with [ErrLogsRefused] if that takes more than so many requests.
func (c *Client) Logs(ctx context.Context, contract common.Address, topics [][]common.Hash, first, last, requests uint64) ([]types.Log, error) {
	logs, cause := c.pieces(ctx, contract, topics, first, last, newestBlock)
	if !refusesLogs(cause) {
		return logs, cause
	}
	if last == newestBlock {
		var err error
		if last, _, err = c.Head(ctx); err != nil {
			return nil, err
		}
	}
	from, width, count := first, (last+1-min(first, last))/2, uint64(1)
	for used := uint64(1); used < requests && width > 0; {
		// A cap on results binds only where logs are dense. One on the range binds
		// everywhere, so it is known at once whether the requests will suffice.
		tooManyResults := oversized(cause) || errorMatches(cause, tooManyResultsMessage)
		if !tooManyResults && (last-from)/width >= requests-used {
			break
		}
		end := min(last, from+count*width-1)
		more, err := c.pieces(ctx, contract, topics, from, end, width)
		used += count
		if refusesLogs(err) {
			cause, width, count = err, min(width, end-from+1)/2, 1
			continue
		}
		if err != nil {
			return nil, err
		}
		logs, from = append(logs, more...), end+1
		if end == last {
			return logs, nil
		}
		if tooManyResults {
			width = min(2*width, last-end)
		} else {
			count = logsPerTrip
		}
	}
	// The cause is quoted and not wrapped: a refusal by HTTP status is no outage.
	return nil, fmt.Errorf("%w: blocks %d to %d cannot be read in %d requests (%s); configure an endpoint that allows wider searches",
		ErrLogsRefused, first, last, requests, cause.Error())
}

// pieces reads the blocks from first to last in one round trip, so many a request.
func (c *Client) pieces(ctx context.Context, contract common.Address, topics [][]common.Hash, first, last, width uint64) ([]types.Log, error) {
	var requests []*rpc.BatchElem
	found := make([][]types.Log, logsPerTrip)
	for done := false; !done; first += width {
		done = last-first <= width-1 || last == newestBlock
		end := "latest"
		if last != newestBlock {
			end = hexutil.EncodeUint64(first + min(last-first, width-1))
		}
		filter := map[string]any{"address": contract, "topics": topics, "fromBlock": hexutil.Uint64(first), "toBlock": end}
		requests = append(requests, request(&found[len(requests)], "eth_getLogs", filter))
	}
	if err := c.read(ctx, requests...); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// refusesLogs reports whether a search that failed so might pass if narrower.
func refusesLogs(err error) bool {
	code := status(err)
	return answered(err) || oversized(err) || code/100 == 4 && code != http.StatusUnauthorized && !throttled(err)
}

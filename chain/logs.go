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
	// spansPerTrip is the same for chosen blocks, where no request is wasted.
	spansPerTrip = 2_500
	// maxAlternatives is how many values of one topic a request names. Gateways take no more.
	maxAlternatives = 32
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
	logs, cause := c.search(ctx, contract, topics, span{first, last})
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
		more, err := c.search(ctx, contract, topics, split(from, end, width)...)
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

// LogsIn is [Client.Logs] for a caller that knows which blocks hold the events. It may
// return those of the blocks between them too. However far apart they are, it takes at
// most one request for each block, beside those that show what the endpoint allows.
func (c *Client) LogsIn(ctx context.Context, contract common.Address, topics [][]common.Hash, blocks []uint64) (logs []types.Log, _ error) {
	blocks = slices.Sorted(slices.Values(blocks))
	widths := []uint64{math.MaxUint64, 1_000, 100, 10, 1} // each is used until the endpoint refuses it
	for len(blocks) > 0 {
		spans, rest := cover(blocks, widths[0])
		more, err := c.search(ctx, contract, topics, spans...)
		switch {
		case err == nil:
			logs, blocks = append(logs, more...), rest
		case !refusesLogs(err):
			return nil, err
		case len(widths) > 1:
			widths = widths[1:]
		default:
			return nil, fmt.Errorf("%w, even in a single block (%s); configure another endpoint", ErrLogsRefused, err.Error())
		}
	}
	return logs, nil
}

// span is the blocks from first to last.
type span struct{ first, last uint64 }

// split cuts the blocks from first to last into spans of this width.
func split(first, last, width uint64) (spans []span) {
	for ; last-first >= width; first += width {
		spans = append(spans, span{first, first + width - 1})
	}
	return append(spans, span{first, last})
}

// cover returns one round trip's spans, no wider than width, over the first of some sorted blocks.
func cover(blocks []uint64, width uint64) (spans []span, rest []uint64) {
	for i, block := range blocks {
		switch n := len(spans); {
		case n > 0 && block-spans[n-1].first < width:
			spans[n-1].last = block
		case n == spansPerTrip:
			return spans, blocks[i:]
		default:
			spans = append(spans, span{block, block})
		}
	}
	return spans, nil
}

// search reads the spans in one round trip, with a request for each. A topic with
// too many alternatives is left open in the requests, and compared here.
func (c *Client) search(ctx context.Context, contract common.Address, topics [][]common.Hash, spans ...span) ([]types.Log, error) {
	asked := slices.Clone(topics)
	for i := range asked {
		if len(asked[i]) > maxAlternatives {
			asked[i] = nil
		}
	}
	requests, found := make([]*rpc.BatchElem, len(spans)), make([][]types.Log, len(spans))
	for i, s := range spans {
		filter := map[string]any{"address": contract, "topics": asked, "fromBlock": hexutil.Uint64(s.first), "toBlock": hexutil.Uint64(s.last)}
		if s.last == newestBlock {
			filter["toBlock"] = "latest"
		}
		requests[i] = request(&found[i], "eth_getLogs", filter)
	}
	if err := c.read(ctx, requests...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Concat(found...), func(log types.Log) bool { return !hasTopics(log, topics) }), nil
}

func hasTopics(log types.Log, topics [][]common.Hash) bool {
	return len(log.Topics) >= len(topics) && slices.EqualFunc(topics, log.Topics[:len(topics)], func(alternatives []common.Hash, topic common.Hash) bool {
		return len(alternatives) == 0 || slices.Contains(alternatives, topic)
	})
}

// refusesLogs reports whether a search that failed so might pass if narrower.
func refusesLogs(err error) bool {
	code := status(err)
	return answered(err) || oversized(err) || code/100 == 4 && code != http.StatusUnauthorized && !throttled(err) && !busy(err)
}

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
	// maxEntryRequests bounds a search for entries, which is a command's whole job.
	// Badges are only shown beside another answer, and must not hold it up for long.
	maxEntryRequests, maxBadgeRequests = 10_000, 1_000
	// logsPerTrip is how many pieces of a search are asked for at once.
	logsPerTrip = 50
	// newestBlock ends a search at whichever block is the newest.
	newestBlock = math.MaxUint64
)

// ErrLogsRefused means that the endpoint answers, but will not give these logs,
// or only in more pieces than are asked for.
var ErrLogsRefused = errors.New("the endpoint refuses the search for logs")

// crowdedWords tell a cap on the number of results from one on the range.
var crowdedWords = regexp.MustCompile(`(?i)results|too many logs|more than \d+ logs|response (size|too large)`)

// search asks for one kind of the registry's events.
type search struct {
	event string
	// indexed holds the alternatives for each indexed field. None admits any value.
	indexed  [][]common.Hash
	from, to uint64
	// requests is the most that it may take.
	requests uint64
}

// allEvents returns all such events since the registry was deployed.
func (r *Registry) allEvents(ctx context.Context, event string, requests uint64, indexed ...[]common.Hash) ([]types.Log, error) {
	id, err := r.DeploymentID(ctx)
	if err != nil {
		return nil, err
	}
	return r.logs(ctx, search{event, indexed, firstBlock(id), newestBlock, requests})
}

// logs returns the events that match, oldest first, and never just some of them.
// Where the endpoint caps the range or the number of results, it reads the range
// in pieces, or fails with [ErrLogsRefused].
func (r *Registry) logs(ctx context.Context, s search) ([]types.Log, error) {
	logs, cause := r.pieces(ctx, s, s.from, s.to, newestBlock)
	if !refusesLogs(cause) {
		return logs, cause
	}
	if s.to == newestBlock {
		var err error
		if s.to, _, err = r.client.Head(ctx); err != nil {
			return nil, err
		}
	}
	from, width, count := s.from, (s.to+1-min(s.from, s.to))/2, uint64(1)
	for used := uint64(1); used < s.requests && width > 0; {
		// A cap on results binds only where logs are dense. One on the range binds
		// everywhere, so it is known at once whether the requests will suffice.
		crowded := oversized(cause) || says(cause, crowdedWords)
		if !crowded && (s.to-from)/width >= s.requests-used {
			break
		}
		end := min(s.to, from+count*width-1)
		more, err := r.pieces(ctx, s, from, end, width)
		if used += count; refusesLogs(err) {
			cause, width, count = err, min(width, end-from+1)/2, 1
			continue
		}
		if err != nil {
			return nil, err
		}
		if logs, from = append(logs, more...), end+1; end == s.to {
			return logs, nil
		}
		if crowded {
			width = min(2*width, s.to-end)
		} else {
			count = logsPerTrip
		}
	}
	// The cause is quoted and not wrapped: a refusal by HTTP status is no outage.
	return nil, fmt.Errorf("%w: blocks %d to %d cannot be read in %d requests (%s); configure an endpoint that allows wider searches",
		ErrLogsRefused, s.from, s.to, s.requests, cause.Error())
}

// pieces reads the blocks from first to last in one round trip, so many a request.
func (r *Registry) pieces(ctx context.Context, s search, first, last, width uint64) ([]types.Log, error) {
	topics := append([][]common.Hash{{r.abi.GetABI().Events[s.event].ID}}, s.indexed...)
	var requests []*rpc.BatchElem
	found := make([][]types.Log, logsPerTrip)
	for done := false; !done; first += width {
		done = last-first <= width-1 || last == newestBlock
		end := "latest"
		if last != newestBlock {
			end = hexutil.EncodeUint64(first + min(last-first, width-1))
		}
		filter := map[string]any{"address": r.address, "topics": topics, "fromBlock": hexutil.Uint64(first), "toBlock": end}
		requests = append(requests, request(&found[len(requests)], "eth_getLogs", filter))
	}
	if err := r.client.read(ctx, requests...); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// refusesLogs reports whether a search that failed so might pass if narrower.
func refusesLogs(err error) bool {
	code := status(err)
	return answered(err) || oversized(err) || code/100 == 4 && code != http.StatusUnauthorized && !throttled(err)
}

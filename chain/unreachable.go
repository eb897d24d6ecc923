package chain

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"

	"github.com/ethereum/go-ethereum/rpc"
)

// ErrUnreachable means that an endpoint did not answer. An answer that is wrong
// or too large is not this, because a contract could have caused it.
var ErrUnreachable = errors.New("no answer from the endpoint")

func (e *transportError) Is(target error) bool {
	return target == ErrUnreachable && (unanswered(e.cause) || throttled(e.cause) || busy(e.cause))
}

// Providers agree on no error codes, so their words have to be read.
var (
	throttleMessage = regexp.MustCompile(`(?i)rate.?limit|too many requests|request (rate|limit|count)|per second|compute units`)
	// busyMessage is a gateway's report that the node behind it did not answer.
	busyMessage  = regexp.MustCompile(`(?i)too busy|no full node available|bad full node connection|bad gateway|service unavailable|gateway time-?out`)
	batchMessage = regexp.MustCompile(`(?i)batch|response too large`)
)

// errorMatches reports whether the endpoint's own words match. A revert's reason is a
// contract's words, and never does.
func errorMatches(err error, words *regexp.Regexp) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return words.MatchString(refused.body)
	}
	failure, ok := errors.AsType[rpc.Error](err)
	return ok && asRevert(err) == nil && words.MatchString(failure.Error())
}

// status returns the HTTP status of a refusal, and 0 for any other error.
func status(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return 0
}

// answered reports whether err is the node's verdict on one request.
func answered(err error) bool {
	return errors.As(err, new(rpc.Error)) && !throttled(err) && !busy(err)
}

func busy(err error) bool { return errorMatches(err, busyMessage) }

func oversized(err error) bool { return errors.As(err, new(*http.MaxBytesError)) }

// unanswered reports whether the connection or the HTTP request failed.
func unanswered(err error) bool {
	return errors.As(err, new(net.Error)) && !oversized(err) || errors.Is(err, io.ErrUnexpectedEOF)
}

// outage reports whether a failure is of a kind that may pass in a moment.
func outage(err error) bool {
	if busy(err) {
		return true
	}
	if code := status(err); code != 0 {
		return code >= http.StatusInternalServerError
	}
	return unanswered(err) && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}

func throttled(err error) bool {
	failure, ok := errors.AsType[rpc.Error](err)
	return status(err) == http.StatusTooManyRequests || ok && failure.ErrorCode() == http.StatusTooManyRequests || errorMatches(err, throttleMessage)
}

// refusesBatch reports whether a batch that failed so might pass in smaller parts.
func refusesBatch(err error) bool {
	suspect := []int{http.StatusOK, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge, http.StatusNotImplemented}
	return errorMatches(err, batchMessage) || oversized(err) || slices.Contains(suspect, status(err)) && !throttled(err) && !busy(err)
}

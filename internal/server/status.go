package server

import (
	"errors"
	"net/http"

	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
)

type statusError struct {
	error
	status int
}

// withStatus says how an error refuses a request.
func withStatus(status int, err error) error { return statusError{err, status} }

// statusOf returns the status with which an error refuses a request.
func statusOf(err error) int {
	switch given, isGiven := errors.AsType[statusError](err); {
	case isGiven:
		return given.status
	case errors.Is(err, sidecar.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, mandate.ErrUnknown), errors.Is(err, mandate.ErrExpired):
		return http.StatusUnauthorized
	case errors.Is(err, mandate.ErrRevoked), errors.Is(err, mandate.ErrUsed), errors.Is(err, mandate.ErrTooDeep),
		errors.Is(err, sidecar.ErrForeign), errors.Is(err, sidecar.ErrNotDelegable):
		return http.StatusForbidden
	}
	return http.StatusServiceUnavailable
}

// denial is the body of a request that was not judged, so that a client which ignores the status still denies.
func denial(err error) policy.Answer {
	reason := policy.UnreadableCall
	if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		reason = policy.PolicyDenied
	} else if status >= http.StatusInternalServerError {
		reason = policy.FetchError
	}
	return policy.Answer{Reason: reason, Rule: "S-01", Message: err.Error()}
}

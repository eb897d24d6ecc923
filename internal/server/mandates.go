package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// statusOf returns the status that refuses a request about a mandate.
func statusOf(err error) int {
	switch {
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

// report is a [sidecar.Report], or the same as Predicate's verifier spells it.
type report struct {
	sidecar.Report
	ID     string `json:"mandate_id"`
	Actual *struct {
		mandate.Scope
		URL      *string        `json:"final_url"`
		ExitCode *int64         `json:"exit_code"`
		Rest     jsontext.Value `json:",embed"`
	} `json:"actual"`
	// These are that client's own opinion.
	Verified   bool   `json:"verified"`
	Reason     string `json:"reason"`
	VerifiedAt string `json:"verified_at"`
}

func (a *api) verify(ctx context.Context, r *fasthttp.RequestCtx, principal string) {
	var body report
	status, err := a.read(r, &body)
	if err != nil {
		refuse(r, status, err)
		return
	}
	if actual, e := body.Actual, &body.Evidence; actual != nil {
		body.Tool, body.Resource, e.URL, e.ExitCode = actual.Action, actual.Resource, cmp.Or(e.URL, actual.URL), cmp.Or(e.ExitCode, actual.ExitCode)
	}
	switch {
	case body.Token != "":
	case body.ID != "":
		body.Token, err = a.Authority.Filed(ctx, body.ID)
	default:
		err = fmt.Errorf("%w: it needs a mandate_token", sidecar.ErrInvalid)
	}
	var verdict sidecar.Verdict
	if err == nil {
		verdict, err = a.Verify(ctx, &body.Report, principal)
	}
	switch {
	case err != nil:
		refuse(r, statusOf(err), err)
	case body.Verified && !verdict.Verified: // that client reads only the status
		respond(r, http.StatusForbidden, verdict)
	default:
		respond(r, http.StatusOK, verdict)
	}
}

// describe serves Predicate's verifier, which looks a mandate up before it reports.
func (a *api) describe(ctx context.Context, r *fasthttp.RequestCtx, principal string) {
	var c *mandate.Claims
	token, err := a.Authority.Filed(ctx, string(r.Path()[len(mandatesPath):]))
	if err == nil {
		c, err = a.Held(ctx, token, principal)
	}
	if err == nil {
		err = a.Authority.Usable(ctx, c)
	}
	if err != nil && statusOf(err) == http.StatusServiceUnavailable {
		refuse(r, http.StatusServiceUnavailable, err)
		return
	} else if err != nil {
		refuse(r, http.StatusNotFound, errors.New("no mandate of yours with this id stands; use its token"))
		return
	}
	utc := func(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.RFC3339) }
	respond(r, http.StatusOK, map[string]string{
		"mandate_id": c.ID, "principal": c.Principal, "action": c.Action, "resource": c.Resource, "intent_hash": c.IntentHash,
		"issued_at": utc(c.Issued), "expires_at": utc(c.Expires),
	})
}

func (a *api) delegate(ctx context.Context, r *fasthttp.RequestCtx, principal string) {
	var body sidecar.Delegation
	if status, err := a.read(r, &body); err != nil {
		refuse(r, status, err)
	} else if child, err := a.Delegate(ctx, &body, principal); err != nil {
		refuse(r, statusOf(err), err)
	} else {
		respond(r, http.StatusOK, child)
	}
}

func (a *api) revoke(ctx context.Context, r *fasthttp.RequestCtx, principal string) {
	var body struct {
		Token string `json:"mandate_token"`
	}
	if status, err := a.read(r, &body); err != nil {
		refuse(r, status, err)
	} else if body.Token == "" {
		refuse(r, http.StatusBadRequest, errors.New("it needs a mandate_token"))
	} else if id, err := a.Revoke(ctx, body.Token, principal); err != nil {
		refuse(r, statusOf(err), err)
	} else {
		respond(r, http.StatusOK, map[string]string{"mandate_id": id})
	}
}

// keys needs no token, so it leaves the cause of a failure to the log.
func (a *api) keys(ctx context.Context, r *fasthttp.RequestCtx, _ string) {
	set, err := a.Authority.Keys(ctx)
	if err != nil {
		a.Logger.Warn("the keys cannot be listed", "error", err)
		refuse(r, http.StatusServiceUnavailable, errors.New("the keys cannot be listed; the log says why"))
		return
	}
	respond(r, http.StatusOK, set)
}

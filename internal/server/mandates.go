package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/sidecar"
)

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

func (a *api) verify(r request, body *report) (_ any, err error) {
	if actual, e := body.Actual, &body.Evidence; actual != nil {
		body.Tool, body.Resource, e.URL, e.ExitCode = actual.Action, actual.Resource, cmp.Or(e.URL, actual.URL), cmp.Or(e.ExitCode, actual.ExitCode)
	}
	switch {
	case body.Token != "":
	case body.ID != "":
		body.Token, err = a.Authority.Filed(r.ctx, body.ID)
	default:
		err = fmt.Errorf("%w: it needs a mandate_token", sidecar.ErrInvalid)
	}
	if err != nil {
		return nil, err
	}
	verdict, err := a.Verify(r.ctx, &body.Report, r.principal)
	if body.Verified && !verdict.Verified { // that client reads only the status
		r.SetStatusCode(http.StatusForbidden)
	}
	return verdict, err
}

// describe serves Predicate's verifier, which looks a mandate up before it reports.
func (a *api) describe(r request) (any, error) {
	var c *mandate.Claims
	token, err := a.Authority.Filed(r.ctx, string(r.Path()[len(mandatesPath):]))
	if err == nil {
		c, err = a.Held(r.ctx, token, r.principal)
	}
	if err == nil {
		err = a.Authority.Usable(r.ctx, c)
	}
	if err != nil && statusOf(err) != http.StatusServiceUnavailable {
		err = withStatus(http.StatusNotFound, errors.New("you have no valid mandate with this id; use its token"))
	}
	if err != nil {
		return nil, err
	}
	utc := func(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.RFC3339) }
	return map[string]string{
		"mandate_id": c.ID, "principal": c.Principal, "action": c.Action, "resource": c.Resource, "intent_hash": c.IntentHash,
		"issued_at": utc(c.Issued), "expires_at": utc(c.Expires),
	}, nil
}

func (a *api) delegate(r request, body *sidecar.Delegation) (any, error) {
	return a.Delegate(r.ctx, body, r.principal)
}

type revocation struct {
	Token string `json:"mandate_token"`
}

func (a *api) revoke(r request, body *revocation) (any, error) {
	if body.Token == "" {
		return nil, withStatus(http.StatusBadRequest, errors.New("it needs a mandate_token"))
	}
	id, err := a.Revoke(r.ctx, body.Token, r.principal)
	return map[string]string{"mandate_id": id}, err
}

// keys needs no token, so it leaves the cause of a failure to the log.
func (a *api) keys(r request) (any, error) {
	set, err := a.Authority.Keys(r.ctx)
	if err != nil {
		a.Logger.Warn("the keys cannot be listed", "error", err)
		return nil, errors.New("the keys cannot be listed; the log says why")
	}
	return set, nil
}

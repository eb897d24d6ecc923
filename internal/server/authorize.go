package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/evidence"
	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// predicateRequest is Predicate's request. The keys from session on are ClawGuard's.
type predicateRequest struct {
	Principal string `json:"principal"`
	mandate.Scope
	Scopes []struct {
		mandate.Scope
		Rest jsontext.Value `json:",embed"`
	} `json:"scopes"`
	IntentHash string   `json:"intent_hash"`
	Labels     []string `json:"labels"`
	Context    any      `json:"context"`

	Session string          `json:"session"`
	Skill   string          `json:"skill"`
	TTL     int64           `json:"ttl_seconds"`
	State   *evidence.State `json:"state"`
	Rest    jsontext.Value  `json:",embed"`
}

// predicateReply is Predicate's reply. The keys from message on are ClawGuard's.
type predicateReply struct {
	Allowed       bool             `json:"allowed"`
	Reason        string           `json:"reason"`
	MandateID     *string          `json:"mandate_id"`
	ViolatedRule  *string          `json:"violated_rule"`
	MissingLabels []string         `json:"missing_labels"`
	MandateToken  string           `json:"mandate_token,omitempty"`
	Scopes        []predicateScope `json:"scopes_authorized,omitempty"`

	Message   string          `json:"message,omitempty"`
	Approval  string          `json:"approval,omitempty"`
	Needs     *evidence.Needs `json:"needs,omitzero"`
	StateHash string          `json:"state_hash,omitempty"`
}

type predicateScope struct {
	mandate.Scope
	Rule string `json:"matched_rule"`
}

// authorize refuses a request that it cannot read in Predicate's words, too.
func (a *api) authorize(r request) (any, error) {
	var body predicateRequest
	err := a.read(r.RequestCtx, &body)
	asked, invalid := body.authorization(r.principal)
	if err := cmp.Or(err, r.admit(&asked.Call, invalid)); err != nil {
		r.SetStatusCode(statusOf(err))
		return predicateReply{Reason: "INVALID_REQUEST: " + err.Error()}, nil
	}
	result := a.Authorize(r.ctx, asked)
	asked.Tool = result.Tool
	a.note(r, &asked.Call, result.Answer)
	if result.Mandate == nil {
		r.SetStatusCode(http.StatusForbidden)
	}
	return predicateReplyTo(asked, &result), nil
}

func (p *predicateRequest) authorization(tied string) (*sidecar.Authorization, error) {
	a := &sidecar.Authorization{IntentHash: p.IntentHash, Request: sidecar.Request{TTL: p.TTL, State: p.State}}
	for _, scope := range p.Scopes {
		a.Scopes = append(a.Scopes, scope.Scope)
	}
	// Some clients send empty texts beside scopes, or repeat the first.
	if p.Scope != (mandate.Scope{}) && (a.Scopes == nil || a.Scopes[0] != p.Scope) {
		a.Scopes = append(a.Scopes, p.Scope)
	}
	context, _ := p.Context.(map[string]any)
	text := func(key string) string {
		value, _ := context[key].(string)
		return value
	}
	a.Call = policy.Call{
		Params: context, Principal: p.Principal, Labels: p.Labels, Source: sidecar.SourceOf(text("source"), p.Labels), Tenant: text("tenant_id"),
		Session: cmp.Or(p.Session, text("session_id")), Skill: cmp.Or(p.Skill, text("skill")), Cwd: text("cwd"),
	}
	if p.Principal == "" && tied == "" {
		return a, errors.New("it needs a principal")
	}
	return a, a.Validate()
}

func predicateReplyTo(request *sidecar.Authorization, result *sidecar.Authorized) *predicateReply {
	reply := &predicateReply{Message: result.Message, Approval: result.Approval, StateHash: result.StateHash, MissingLabels: result.Missing}
	if m := result.Mandate; m != nil {
		reply.Allowed, reply.Reason, reply.MandateID, reply.MandateToken, reply.Needs = true, "allowed", &m.ID, m.Token, m.Needs
		for i, scope := range request.Scopes {
			reply.Scopes = append(reply.Scopes, predicateScope{scope, result.Rules[i]})
		}
		return reply
	}
	reply.Reason, reply.ViolatedRule = "explicit_deny", &result.Rule
	switch {
	case result.Missing != nil, result.Effect == policy.Ask:
		reply.Reason = "missing_required_verification"
	case result.Reason == policy.SessionLimitExceeded:
		reply.Reason = "rate_limit_exceeded"
	case result.Default, result.Reason == policy.NotInAllowedTools, result.Reason == policy.OutOfScope:
		reply.Reason, reply.ViolatedRule = "no_matching_policy", nil
	}
	if len(request.Scopes) > 1 {
		reply.Reason += fmt.Sprintf(" (action: %.200s, resource: %.300s)", result.Refused.Action, result.Refused.Resource)
	}
	return reply
}

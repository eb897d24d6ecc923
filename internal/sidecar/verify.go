package sidecar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clawguard/clawguard/internal/evidence"
	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
)

// Report is a call as it was really made, and what came of it.
type Report struct {
	Token    string            `json:"mandate_token"`
	Tool     string            `json:"tool"`
	Params   map[string]any    `json:"params"`
	Resource string            `json:"resource"`
	Evidence evidence.Evidence `json:"evidence"`
}

// Verdict is the answer to a [Report].
type Verdict struct {
	Verified bool   `json:"verified"`
	Reason   string `json:"reason,omitempty"`
	Message  string `json:"message,omitempty"`
	Stopped  bool   `json:"stopped,omitzero"`
}

// Verify compares a report with its mandate, and uses that up. A mismatch or a
// failed check is a violation, which in strict mode stops the session. A principal
// that is not empty must hold the mandate.
func (s *Sidecar) Verify(ctx context.Context, report *Report, principal string) (Verdict, error) {
	if report.Tool == "" {
		return Verdict{}, fmt.Errorf("%w: it needs the tool that was called", ErrInvalid)
	}
	// Once the mandate is used, a client that hangs up must not keep its session from being stopped.
	ctx = context.WithoutCancel(ctx)
	p, err := s.Engine.Policy()
	if err != nil {
		return Verdict{}, err
	}
	claims, err := s.Held(ctx, report.Token, principal)
	if err != nil {
		return unusable(err)
	}
	call := claims.Call()
	verdict, err := s.compare(ctx, p, claims, report, call)
	if err == nil {
		err = s.Authority.Use(ctx, claims)
	}
	if err != nil {
		return unusable(err)
	}
	if verdict.Verified {
		return verdict, nil
	}

	if claims.Calls != nil && verdict.Reason == "check_failed" {
		call.Params, call.Resource = nil, "" // the call was noted when it was judged, unless it holds secrets
	}
	session := SessionOf(call)
	call.Session, call.Principal = cmp.Or(call.Session, session), claims.Principal
	decision := s.Engine.Refuse(ctx, call, &policy.Ruling{Reason: policy.VerificationFailed, Rule: verdict.Reason, Why: verdict.Message})
	s.Logger.InfoContext(ctx, "violation", "reason", policy.VerificationFailed, "rule", verdict.Reason, "mandate", claims.ID,
		"session", call.Session, "principal", claims.Principal)
	if verdict.Stopped = !decision.Waived && session != ""; verdict.Stopped {
		err = s.Stop(ctx, session, fmt.Sprintf("the mandate %s failed its verification (%s)", claims.ID, verdict.Reason))
	}
	return verdict, err
}

// unusable returns the verdict on a mandate that cannot be used, or else the error.
func unusable(err error) (Verdict, error) {
	for _, reason := range []error{mandate.ErrUnknown, mandate.ErrExpired, mandate.ErrRevoked, mandate.ErrUsed} {
		if errors.Is(err, reason) {
			return Verdict{Reason: reason.Error(), Message: err.Error()}, nil
		}
	}
	return Verdict{}, err
}

// compare fills in the call that a report describes, and judges it and its evidence.
func (s *Sidecar) compare(ctx context.Context, p *policy.Policy, claims *mandate.Claims, report *Report, call *policy.Call) (Verdict, error) {
	var reason string
	checks := claims.Checks
	call.Tool, call.Resource, call.Params = report.Tool, report.Resource, report.Params
	if claims.Calls != nil {
		reason = mismatchOfCall(p, claims, call)
	} else if reason = s.mismatchOfScopes(ctx, p, claims, call); reason == "" {
		// The policy has seen the scope as it is written. It has not seen each match of a pattern, or further parameters.
		literal := slices.ContainsFunc(claims.Scopes(), func(scope mandate.Scope) bool {
			return kindFor(p, scope.Action) == kindFor(p, report.Tool) && p.ActsOn(call, scope.Resource)
		})
		if !literal || len(report.Params) > 0 {
			switch decision := s.Engine.Try(ctx, call); {
			case decision.Reason == policy.FetchError:
				return Verdict{}, errors.New(decision.Message())
			case decision.Effect == policy.Deny, decision.Effect == policy.Ask && !literal:
				return Verdict{Reason: "not_allowed", Message: decision.Message()}, nil
			}
			checks = checks.With(policy.ChecksOf(s.Engine.Explain(ctx, call))...)
		}
	}
	if reason != "" {
		return Verdict{Reason: reason, Message: fmt.Sprintf("what was done is not the call that the mandate is for: %.200q on %.300q", claims.Action, claims.Resource)}, nil
	}
	if err := report.Evidence.Failure(checks); err != nil {
		return Verdict{Reason: "check_failed", Message: err.Error()}, nil
	}
	return Verdict{Verified: true}, nil
}

// mismatchOfCall says how a call differs from the only one that a mandate is for, if it does.
func mismatchOfCall(p *policy.Policy, claims *mandate.Claims, call *policy.Call) string {
	if kindFor(p, call.Tool) != kindFor(p, claims.Action) {
		return "action_mismatch"
	}
	if len(call.Params) == 0 && call.Resource != "" {
		setScope(p, call, call.Tool, call.Resource)
	}
	resource := p.ResourceOf(call)
	switch {
	case setParams(p, claims, call, call.Params):
		return ""
	case resource != claims.Resource:
		return "resource_mismatch"
	}
	return "intent_mismatch"
}

// mismatchOfScopes says how a call lies outside all of a mandate's scopes, if it does.
func (s *Sidecar) mismatchOfScopes(ctx context.Context, p *policy.Policy, claims *mandate.Claims, call *policy.Call) string {
	tool, params := call.Tool, call.Params
	inParams := p.ResourceOf(&policy.Call{Tool: kindFor(p, tool), Params: params})
	resource := cmp.Or(call.Resource, inParams)
	s.setAction(ctx, p, call, mandate.Scope{Action: tool, Resource: resource})
	if inParams != "" && p.Maps(call.Tool) { // the parameters say it all
		call.Resource, call.Params = "", map[string]any{}
	}
	maps.Copy(call.Params, params)
	reason := "action_mismatch"
	for _, scope := range claims.Scopes() {
		if coversAction(p, scope.Action, tool) {
			reason = "resource_mismatch"
			if cmp.Or(inParams, resource) == resource && p.Within(call, scope.Resource) {
				return ""
			}
		}
	}
	return reason
}

package sidecar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
)

// MaxScopes is how many scopes one request may have.
const MaxScopes = 100

// Authorization asks for actions on resources, all or none.
type Authorization struct {
	// Request says who asks. Its parameters are for conditions on tools of no known kind.
	Request
	Scopes     []mandate.Scope
	IntentHash string
}

// Authorized is the answer to an [Authorization].
type Authorized struct {
	// Reply has the answer to the scope that was refused or, if none was, the mandate.
	Reply
	// Refused is that scope. Default says that no rule is about it, and Missing
	// holds the labels with which a rule would allow it.
	Refused mandate.Scope
	Default bool
	Missing []string
	// Rules names the rule that allowed each scope.
	Rules []string
}

// Validate returns why a request cannot be judged, or nil.
func (a *Authorization) Validate() error {
	switch {
	case len(a.Scopes) == 0 || slices.ContainsFunc(a.Scopes, func(scope mandate.Scope) bool { return scope.Action == "" || scope.Resource == "" }):
		return errors.New("it needs an action and a resource, or scopes that each have both")
	case len(a.Scopes) > MaxScopes || len(a.IntentHash) > MaxName:
		return fmt.Errorf("it may have at most %d scopes, and an intent_hash of %d bytes", MaxScopes, MaxName)
	}
	return a.Request.Validate()
}

// Authorize judges each scope of a valid request as [Sidecar.Check] would, and
// issues one mandate for all. Those that will be refused go first, so that a
// refused request spends nothing.
func (s *Sidecar) Authorize(ctx context.Context, a *Authorization) (result Authorized) {
	p, err := s.Engine.Policy()
	if err != nil { // the engine words and records this refusal
		a.Tool = a.Scopes[0].Action
		return s.refusal(ctx, &a.Call, a.Scopes[0], s.Engine.Refuse(ctx, &a.Call, s.Engine.Try(ctx, &a.Call).Ruling))
	}
	s.hashState(&a.Request)
	calls, effects, order := make([]policy.Call, len(a.Scopes)), make([]policy.Effect, len(a.Scopes)), make([]int, len(a.Scopes))
	for i, scope := range a.Scopes {
		call := &calls[i]
		*call, order[i] = a.Call, i
		s.setAction(ctx, p, call, scope)
		if call.Resource != "" {
			call.Params = maps.Clone(a.Params)
		}
		if len(calls) == 1 {
			break
		}
		effects[i] = s.Engine.Try(ctx, call).Effect
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(effects[i], effects[j]) })
	if len(calls) > 1 && p.Mode() == policy.Strict && effects[order[0]] != policy.Deny {
		if i, lack := s.Engine.Lacks(withCaller(ctx, &a.Call, &caller{}), calls); lack != nil {
			return s.refusal(ctx, &calls[i], a.Scopes[i], s.Engine.Refuse(ctx, &calls[i], lack))
		}
	}
	if len(calls) > 1 && effects[order[0]] == policy.Ask && effects[order[1]] == policy.Ask {
		if refusal, refused := s.askAll(ctx, a, calls, effects); refused {
			return refusal
		}
	}

	var callers []*caller
	defer func() { // an approved scope is allowed only if all are
		for _, c := range callers {
			s.reportApproved(ctx, c, result.Mandate != nil, &result.Reply)
		}
	}()
	life, _ := mandate.Life(a.TTL) // the request is valid
	claims, rules := mandate.Root(&a.Call, life), make([]string, len(calls))
	for _, i := range order {
		j := s.judge(ctx, &calls[i], caller{mayAsk: true})
		s.note(&calls[i], &j)
		callers = append(callers, j.caller)
		if !j.Allowed() {
			result = s.refusal(ctx, &calls[i], a.Scopes[i], j.Decision)
			result.Approval = j.pending
			return result
		}
		if result.Tool == "" || j.Waived {
			result.Answer = policy.AnswerOf(j.Decision, nil)
		}
		claims.Checks, rules[i] = claims.Checks.With(j.checks...), j.Rule
	}
	claims.Scope, claims.More, claims.IntentHash, result.Rules = a.Scopes[0], a.Scopes[1:], a.IntentHash, rules
	if result.Mandate, err = s.issue(ctx, claims); err != nil {
		return s.refusal(ctx, &calls[0], a.Scopes[0], s.Engine.Refuse(ctx, &calls[0], engine.Refusal(err)))
	}
	result.StateHash = a.StateHash
	return result
}

// askAll queues the question of each scope that needs approval, so that a person sees them all. It refuses the
// request until every one is approved. It uses none of the approvals, as each is good only once.
func (s *Sidecar) askAll(ctx context.Context, a *Authorization, calls []policy.Call, effects []policy.Effect) (result Authorized, refused bool) {
	for i, call := range calls { // a copy, since judging may fill in the skill
		if effects[i] != policy.Ask {
			continue
		}
		j := s.judge(ctx, &call, caller{mayAsk: true, keepsApproval: true})
		if j.kept || j.Allowed() {
			continue
		}
		s.note(&call, &j)
		if j.pending == "" {
			return s.refusal(ctx, &call, a.Scopes[i], j.Decision), true
		}
		if !refused {
			result, refused = s.refusal(ctx, &call, a.Scopes[i], j.Decision), true
			result.Approval = j.pending
		}
	}
	return result, refused
}

func (s *Sidecar) refusal(ctx context.Context, call *policy.Call, scope mandate.Scope, d policy.Decision) Authorized {
	result := Authorized{Reply: Reply{Answer: policy.AnswerOf(d, nil), StateHash: call.StateHash}, Refused: scope, Default: d.Rule == "defaults" && d.IsDefault()}
	p, err := s.Engine.Policy()
	if err != nil || d.Firm || d.Reason != policy.PolicyDenied {
		return result
	}
	// A rule's labels are missing only if the call would be allowed with them.
	for _, gate := range p.Gates(call) {
		trial := *call
		trial.Labels, trial.Source = slices.Concat(call.Labels, gate.Labels), cmp.Or(gate.Source, call.Source)
		if with := s.Engine.Try(ctx, &trial); with.Effect == policy.Allow && (with.Rule == gate.Rule || with.Entry) {
			result.Rule, result.Default, result.Missing = gate.Rule, false, gate.Labels
			if gate.Source != "" {
				result.Missing = append(result.Missing, sourceLabel+gate.Source)
			}
			break
		}
	}
	return result
}

const sourceLabel = "source:"

// SourceOf returns the least trusted of a source and those that labels name as
// "source:x". One that is not known is the least of all.
func SourceOf(source string, labels []string) string {
	distrust := func(name string) uint { return uint(slices.Index(policy.Sources, name)) } //nolint:gosec // -1 is meant to be the largest
	for _, label := range labels {
		if named, is := strings.CutPrefix(label, sourceLabel); is && (source == "" || distrust(named) > distrust(source)) {
			source = named
		}
	}
	return source
}

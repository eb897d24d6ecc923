package sidecar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/evidence"
	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/convert"
)

var (
	// ErrForeign means that a token which is tied to a principal was used on another's mandate.
	ErrForeign = errors.New("the mandate is another principal's")
	// ErrNotDelegable means that the parent or the policy does not allow what a child asks for.
	ErrNotDelegable = errors.New("scope_exceeded")
)

// Mandate is a mandate as its holder gets it.
type Mandate struct {
	ID        string          `json:"mandate_id"`
	Token     string          `json:"mandate_token"`
	Expires   int64           `json:"expires_at"`
	Depth     int             `json:"delegation_depth"`
	ChainHash string          `json:"delegation_chain_hash"`
	Needs     *evidence.Needs `json:"needs,omitzero"`
}

// hashState puts the hash of a valid request's state in its call.
func (s *Sidecar) hashState(request *Request) {
	if request.State != nil {
		place, _ := policy.PlaceAt(s.Workspace, "") // the guard started there
		request.StateHash = request.State.Hash(place)
	}
}

// bind holds a mandate to one call, as it was asked or as it is to run.
func (j *judged) bind(claims *mandate.Claims, call *policy.Call) {
	claims.IntentHash = mandate.Hash(j.asked)
	claims.Calls = slices.Compact([]string{mandate.CallHash(j.original(call)), mandate.CallHash(call)})
}

// grant gives an allowed call its mandate. If it cannot, the call is denied.
func (s *Sidecar) grant(ctx context.Context, request *Request, j *judged) *Mandate {
	call := &request.Call
	if j.policy == nil {
		j.Decision = s.Engine.Refuse(ctx, call, policyChanged)
		return nil
	}
	life, _ := mandate.Life(request.TTL) // the request is valid
	claims := mandate.Root(call, life)
	claims.Scope, claims.Checks = mandate.Scope{Action: call.Tool, Resource: j.policy.ResourceOf(j.original(call))}, j.checks
	if request.Masked != nil {
		claims.Resource = "" // whoever holds a token can read it, and the call's hash binds it all the same
	}
	j.bind(claims, call)
	issued, err := s.issue(ctx, claims)
	if err != nil {
		j.Decision = s.Engine.Refuse(ctx, call, engine.Refusal(err))
	}
	return issued
}

func (s *Sidecar) issue(ctx context.Context, c *mandate.Claims) (*Mandate, error) {
	token, err := s.Authority.Sign(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("its mandate cannot be issued: %w", err)
	}
	if c.Calls == nil { // Predicate's verifier asks for these by id
		s.Authority.File(ctx, c, token)
	}
	return &Mandate{c.ID, token, c.Expires, c.Depth, c.ChainHash, evidence.NeedsOf(c.Checks)}, nil
}

// Held returns a mandate's claims. A principal that is not empty must be its holder.
func (s *Sidecar) Held(ctx context.Context, token, principal string) (*mandate.Claims, error) {
	claims, err := s.Authority.Read(ctx, token)
	if err == nil && principal != "" && principal != claims.Principal {
		return nil, ErrForeign
	}
	return claims, err
}

// Revoke ends a mandate and its descendants, and returns its id. A principal that
// is not empty must hold it, or one from which it descends.
func (s *Sidecar) Revoke(ctx context.Context, token, principal string) (string, error) {
	claims, err := s.Authority.Read(ctx, token)
	if err != nil {
		return "", err
	}
	if principal != "" && principal != claims.Principal &&
		!slices.ContainsFunc(claims.Ancestors, func(a mandate.Ancestor) bool { return a.Principal == principal }) {
		return "", ErrForeign
	}
	return claims.ID, s.Authority.Revoke(ctx, claims)
}

// Delegation asks for a child of a mandate.
type Delegation struct {
	Parent   string `json:"parent_mandate_token"`
	Target   string `json:"target_agent_id"`
	Action   string `json:"requested_action"`
	Resource string `json:"requested_resource"`
	// Params are those of the parent's call, for a policy that has conditions on them.
	Params     map[string]any `json:"params"`
	IntentHash string         `json:"intent_hash"`
	TTL        int64          `json:"ttl_seconds"`
}

// Delegate issues a child that lies within its parent. The child is judged and
// counted as a call of the root's caller, and nobody is asked about it, so that
// children get round neither a session's limit nor an approval that was good once.
func (s *Sidecar) Delegate(ctx context.Context, d *Delegation, principal string) (*Mandate, error) {
	life, err := mandate.Life(d.TTL)
	if d.Parent == "" || d.Target == "" || d.Action == "" || len(d.Target) > MaxName || len(d.IntentHash) > MaxName {
		err = fmt.Errorf("it needs parent_mandate_token, target_agent_id and requested_action; an id or a hash may have %d bytes", MaxName)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	parent, err := s.Held(ctx, d.Parent, principal)
	if err != nil {
		return nil, err
	}
	p, err := s.Engine.Policy()
	if err = cmp.Or(s.Authority.Usable(ctx, parent), err); err != nil {
		return nil, err
	}
	child, err := parent.Child(d.Target, life)
	if err != nil {
		return nil, err
	}
	child.Scope = mandate.Scope{Action: d.Action, Resource: d.Resource}
	call := parent.Call()
	var j judged
	if s.childCall(ctx, p, parent, d, call) {
		j = s.judge(ctx, call, caller{})
	} else {
		j.Decision = s.Engine.Refuse(ctx, call, &policy.Ruling{Reason: policy.OutOfScope, Rule: "mandate", Firm: true,
			Why: fmt.Sprintf("a child must lie within its parent, which is for %.200q on %.300q", parent.Action, parent.Resource)})
	}
	switch {
	case j.Reason == policy.FetchError:
		return nil, errors.New(j.Message())
	case !j.Allowed():
		return nil, fmt.Errorf("%w: %s", ErrNotDelegable, j.Message())
	case parent.Calls == nil:
		child.IntentHash = cmp.Or(d.IntentHash, child.IntentHash)
	case child.Scope == parent.Scope:
		child.Calls = parent.Calls
	default:
		j.bind(child, call)
	}
	child.Checks = child.Checks.With(j.checks...)
	return s.issue(ctx, child)
}

// childCall fills in the call that a delegation amounts to, and reports whether that lies within the parent.
func (s *Sidecar) childCall(ctx context.Context, p *policy.Policy, parent *mandate.Claims, d *Delegation, call *policy.Call) bool {
	scope := mandate.Scope{Action: d.Action, Resource: d.Resource}
	if parent.Calls != nil && scope == parent.Scope {
		setScope(p, call, d.Action, d.Resource)
		return d.Params == nil || setParams(p, parent, call, d.Params)
	}
	s.setAction(ctx, p, call, scope)
	// A mandate for one call can be narrowed only if its resource is all there is to that call.
	if d.Params != nil || parent.Calls != nil && !slices.Contains(parent.Calls, mandate.CallHash(new(p.Request(parent.Action, parent.Resource)))) {
		return false
	}
	return slices.ContainsFunc(parent.Scopes(), func(wide mandate.Scope) bool {
		return coversAction(p, wide.Action, d.Action) && p.Narrows(call, wide.Resource)
	})
}

func setScope(p *policy.Policy, call *policy.Call, tool, resource string) {
	model := p.Request(tool, resource)
	call.Tool, call.Params, call.Resource = model.Tool, model.Params, model.Resource
}

// setParams gives a call other parameters, and reports whether it is then the one
// that a mandate is bound to. Its resource may repeat what they say.
func setParams(p *policy.Policy, claims *mandate.Claims, call *policy.Call, params map[string]any) bool {
	call.Params = params
	if slices.Contains(claims.Calls, mandate.CallHash(call)) {
		return true
	}
	repeated := call.Resource
	call.Resource = ""
	return slices.Contains(claims.Calls, mandate.CallHash(call)) && (repeated == "" || repeated == p.ResourceOf(call))
}

// kindFor returns the kind that one of Predicate's names stands for, or else the name.
func kindFor(p *policy.Policy, name string) string {
	if p.Maps(name) {
		return name
	}
	return cmp.Or(convert.KindOf(name), name)
}

func coversAction(p *policy.Policy, wide, narrow string) bool {
	return p.CoversTool(wide, narrow) || p.CoversTool(kindFor(p, wide), kindFor(p, narrow))
}

// setAction makes a call of a scope. One of Predicate's names is judged as its
// kind, unless a rule about that very name decides it and the kind's are no stricter.
func (s *Sidecar) setAction(ctx context.Context, p *policy.Policy, call *policy.Call, scope mandate.Scope) {
	kind := kindFor(p, scope.Action)
	setScope(p, call, kind, scope.Resource)
	if kind == scope.Action || !p.Names(scope.Action) {
		return
	}
	named := *call
	setScope(p, &named, scope.Action, scope.Resource)
	byKind, byName := s.Engine.Try(ctx, call), s.Engine.Try(ctx, &named)
	if !byName.IsDefault() && byName.Reason != policy.NotInAllowedTools && byName.Rule != "" && (byKind.IsDefault() || byKind.Effect >= byName.Effect) {
		*call = named
	}
}

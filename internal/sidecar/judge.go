package sidecar

import (
	"context"
	"time"

	"github.com/clawguard/clawguard/internal/policy"
)

var policyChanged = &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Firm: true,
	Why: "the policy changed while it was judged, so what must be verified is not known; send it again"}

// caller travels in a context through the engine, to the sidecar's counter and [Sidecar.approve].
type caller struct {
	session string
	// masked is as in [Request].
	masked map[string]any
	// mayAsk says that a person may be asked, and wait for how long the request waits for the answer.
	mayAsk bool
	wait   time.Duration
	// pending names a question that has no answer yet, and approval one that a person has approved.
	pending, approval string
	// keepsApproval leaves a person's yes in the store for a later judgement, and kept says that there was one.
	keepsApproval, kept bool
}

type callerKey struct{}

func withCaller(ctx context.Context, call *policy.Call, c *caller) context.Context {
	c.session = SessionOf(call)
	return context.WithValue(ctx, callerKey{}, c)
}

func callerOf(ctx context.Context) *caller { return ctx.Value(callerKey{}).(*caller) }

// judged is a decision, with what a mandate for it needs.
type judged struct {
	policy.Decision
	*caller
	// asked holds the parameters before the policy rewrote any.
	asked  map[string]any
	checks policy.Checks
	policy *policy.Policy
}

// judge decides and counts a call. For one that is allowed, it also finds what the rules require afterwards.
func (s *Sidecar) judge(ctx context.Context, call *policy.Call, c caller) judged {
	before, _ := s.Engine.Policy()
	j := judged{caller: &c, asked: call.Params}
	j.Decision, _ = s.Engine.DecideMasked(withCaller(ctx, call, &c), call, c.masked) // its message names the cause
	j.policy, _ = s.Engine.Policy()
	if !j.Allowed() || !before.Verifies() && !j.policy.Verifies() {
		return j
	}
	steps := s.Engine.Explain(ctx, j.original(call))
	// If the policy was edited meanwhile, the checks are the new one's, which must let the call run too.
	for after, _ := s.Engine.Policy(); steps != nil && after != before; after, _ = s.Engine.Policy() {
		now := s.Engine.Try(ctx, j.original(call))
		approved := now.Effect == policy.Ask && now.Rule == j.Rule && j.approval != ""
		if before, steps = after, nil; now.Effect == policy.Allow || approved || j.Waived && !now.Firm {
			steps = s.Engine.Explain(ctx, j.original(call))
		}
	}
	if steps == nil {
		j.Decision = s.Engine.Refuse(ctx, call, policyChanged)
	}
	j.checks = policy.ChecksOf(steps)
	return j
}

// original returns the call as it was asked.
func (j *judged) original(call *policy.Call) *policy.Call {
	original := *call
	original.Params = j.asked
	return &original
}

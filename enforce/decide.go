package enforce

import (
	"context"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/policy"
)

// Approval is a question for a person.
type Approval struct {
	SkillID string
	Call    policy.Call
	// Rule is what asks for approval, and Message says so in a sentence.
	Rule, Message string
}

// ErrPending is what [Config.Approve] returns while nobody has answered yet.
var ErrPending = errors.New("the question has no answer yet")

var (
	closedGuard  = &policy.Ruling{Reason: policy.FetchError, Rule: "S-01", Why: ErrClosed.Error(), Firm: true}
	unknownSkill = &policy.Ruling{Reason: policy.ManifestNotFound, Rule: "S-01", Firm: true,
		Why: "the call must name one of the skills that this guard was given"}
	sessionsFull = &policy.Ruling{Reason: policy.SessionLimitExceeded, Rule: "session capacity",
		Why: "the guard holds as many sessions as it can; each expires after 24 idle hours, or the operator can raise MaxSessions"}
)

// Decide answers a call, which the caller may run only if the decision is
// [policy.Decision.Allowed], and then with the parameters that Decide leaves in
// it. An allowed call is counted, and a violation is recorded. The error is why
// the skill or the policy could not be had, if it could not.
func (g *Guard) Decide(ctx context.Context, call *policy.Call) (decision policy.Decision, err error) {
	err = g.DecideInto(ctx, &decision, call)
	return decision, err
}

// DecideInto is [Guard.Decide], less the cost of copying the decision.
func (g *Guard) DecideInto(ctx context.Context, decision *policy.Decision, call *policy.Call) error {
	w, unknown := g.watchOf(call)
	switch {
	case g.closed.Load():
		*decision = policy.Decision{Ruling: closedGuard, Tool: call.Tool}
		return ErrClosed
	case w == nil:
		*decision = policy.Decision{Ruling: unknown, Tool: call.Tool}
		g.record(&standing{operator: g.operator.Load()}, call, decision)
		return nil
	}
	s := w.current(ctx)
	g.judge(ctx, decision, w, s, call, nil)
	if decision.Effect == policy.Allow && s.quiet && !g.recordAllowed && call.StateHash == "" {
		return nil
	}
	if decision.Effect == policy.Ask && !decision.Waived && g.approve != nil {
		switch err := g.ask(ctx, Approval{s.skill.ID, *call, decision.Rule, decision.Message()}); {
		case errors.Is(err, ErrPending):
		case err != nil:
			refused := *decision.Ruling
			refused.Effect, refused.Why = policy.Deny, err.Error()
			decision.Ruling = &refused
		default:
			// A person takes time: the skill may be revoked by now, or its quota spent.
			s = w.current(ctx)
			g.judge(ctx, decision, w, s, call, decision.Ruling)
		}
	}
	g.record(s, call, decision)
	if decision.Allowed() {
		call.Params = s.rules.Rewrite(call)
	}
	return s.err
}

// watchOf returns the skill that a call names or, if that is nil, why not.
func (g *Guard) watchOf(call *policy.Call) (*watch, *policy.Ruling) {
	if call.Skill == "" {
		return g.fallback, unknownSkill
	}
	if w := g.byName[call.Skill]; w != nil || g.demanded == nil {
		return w, unknownSkill
	}
	return g.demand(call.Skill)
}

// Try returns the ruling on a call, before the session's limit and the mode are
// applied. It asks nobody, and counts and records nothing.
func (g *Guard) Try(ctx context.Context, call *policy.Call) policy.Decision {
	w, refusal := g.watchOf(call)
	if w != nil {
		s := w.current(ctx)
		if refusal = s.refusal; refusal == nil {
			return s.rules.Decide(call)
		}
	}
	return policy.Decision{Ruling: refusal, Tool: call.Tool}
}

// Lacks returns the ruling on a session that cannot pay for n more calls like
// this one, or nil if it can. It counts and records nothing.
func (g *Guard) Lacks(ctx context.Context, call *policy.Call, n int) *policy.Ruling {
	if w, _ := g.watchOf(call); w != nil {
		if s := w.current(ctx); s.refusal == nil && s.limit >= 0 && errors.Is(g.take(ctx, w, call.Session, 0, max(0, s.limit-n+1)), errLimitReached) {
			return s.overLimit
		}
	}
	return nil
}

// Refuse records a violation that the caller has found, such as a failed verification.
// Unless the ruling is firm, a mode other than strict waives it.
func (g *Guard) Refuse(ctx context.Context, call *policy.Call, ruling *policy.Ruling) policy.Decision {
	waived := !ruling.Firm && g.operator.Load().mode() != policy.Strict
	return g.Record(ctx, call, policy.Decision{Ruling: ruling, Tool: call.Tool, Waived: waived})
}

// Record records a decision that was made elsewhere, as by a sandbox, and returns it as it then stands.
func (g *Guard) Record(ctx context.Context, call *policy.Call, decision policy.Decision) policy.Decision {
	s := &standing{operator: g.operator.Load()}
	if w, _ := g.watchOf(call); w != nil {
		s = w.current(ctx)
	}
	g.record(s, call, &decision)
	return decision
}

// Policy returns the operator's policy as it stands, or why every call is denied.
func (g *Guard) Policy() (*policy.Policy, error) {
	o := g.operator.Load()
	return o.policy, o.err
}

// Explain returns each action of a call, with what decides it. It counts and records nothing.
func (g *Guard) Explain(ctx context.Context, call *policy.Call) (steps []policy.Step) {
	if w, _ := g.watchOf(call); w != nil {
		if s := w.current(ctx); s.refusal == nil {
			_, steps = s.rules.Explain(call)
		}
	}
	return steps
}

// RulesOut is [policy.Rules.RulesOut] under the rules in force. A skill that
// cannot be resolved yet rules nothing out.
func (g *Guard) RulesOut(ctx context.Context, call *policy.Call) bool {
	w, _ := g.watchOf(call)
	if w == nil {
		return false
	}
	s := w.current(ctx)
	return s.refusal == nil && s.rules.RulesOut(call)
}

// judge applies the rules, then the session's limit, and then the mode.
// approved is the ask that a person has agreed to, if any.
func (g *Guard) judge(ctx context.Context, decision *policy.Decision, w *watch, s *standing, call *policy.Call, approved *policy.Ruling) {
	if s.refusal != nil {
		// The limit is unknown, but the session must not expire while it is in use.
		_ = g.take(ctx, w, call.Session, 0, 0)
		*decision = policy.Decision{Ruling: s.refusal, Tool: call.Tool}
		return
	}
	s.rules.DecideInto(decision, call)
	if approved != nil && decision.Effect == policy.Ask && decision.Rule == approved.Rule {
		decision.Ruling = &policy.Ruling{Effect: policy.Allow, Rule: decision.Rule, Why: "a person approved it"}
	}
	if s.limit >= 0 && !decision.Free {
		cost := 0
		if decision.Effect == policy.Allow {
			cost = 1
		}
		switch err := g.take(ctx, w, call.Session, cost, s.limit); {
		case err == nil, decision.Effect == policy.Deny:
		case errors.Is(err, errSessionsFull):
			*decision = policy.Decision{Ruling: sessionsFull, Tool: call.Tool}
		case errors.Is(err, errLimitReached):
			*decision = policy.Decision{Ruling: s.overLimit, Tool: call.Tool}
		default:
			*decision = policy.Decision{Ruling: Refusal(fmt.Errorf("the session's calls cannot be counted: %w", durable.Explain(err))), Tool: call.Tool}
		}
	}
	if decision.Effect != policy.Allow {
		decision.Waived = !decision.Firm && s.rules.Mode() != policy.Strict
	}
}

func (g *Guard) take(ctx context.Context, w *watch, session string, n, limit int) error {
	if g.counter == nil {
		return g.sessions.take(w.key, session, n, limit)
	}
	left, err := g.counter.Take(ctx, w.name()+"\x00"+session, n, limit)
	if err == nil && !left {
		return errLimitReached
	}
	return err
}

// ask returns nil only if the call was approved in time.
func (g *Guard) ask(ctx context.Context, question Approval) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("asking for approval failed: %v", cause)
		}
	}()
	approved, err := g.approve(ctx, question)
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return fmt.Errorf("asking for approval failed: %w", err)
	}
	if !approved {
		return fmt.Errorf("approval was refused (%s)", question.Rule)
	}
	return nil
}

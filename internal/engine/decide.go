package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
)

// Approval is a question for a person.
type Approval struct {
	SkillID string
	Call    policy.Call
	// Rule is what asks for approval, and Message says so in a sentence.
	Rule, Message string

	question string
}

// QuestionOf puts an approval in the words of a chat's question.
func QuestionOf(a Approval) string { return a.question }

// ErrPending is what [Config.Approve] returns while nobody has answered yet.
var ErrPending = errors.New("the question has no answer yet")

// ErrAsked is what [Config.Approve] returns if the caller will put the question itself. Nothing is
// recorded then: the caller decides the call again after a yes, and otherwise records the denial.
var ErrAsked = errors.New("the question is being put")

var closedEngine = &policy.Ruling{Reason: policy.FetchError, Rule: "S-01", Why: ErrClosed.Error(), Firm: true}

// Decide answers a call, which the caller may run only if the decision is
// [policy.Decision.Allowed], and then with the parameters that Decide leaves in
// it. One that names no skill is left with the active one that answered.
// An allowed call is counted, and a violation is recorded. The error is why
// the skill or the policy could not be had, if it could not.
func (e *Engine) Decide(ctx context.Context, call *policy.Call) (policy.Decision, error) {
	return e.DecideMasked(ctx, call, nil)
}

// DecideMasked is [Engine.Decide] for a call whose parameters hold secrets, if masked is not nil. No record
// or message then quotes them, and a person who is asked sees masked in their place.
func (e *Engine) DecideMasked(ctx context.Context, call *policy.Call, masked map[string]any) (policy.Decision, error) {
	if e.closed.Load() {
		return policy.Decision{Ruling: closedEngine, Tool: call.Tool}, ErrClosed
	}
	j := judge{Engine: e, counter: e.cfg.Counter, masked: masked}
	first := j.decide(ctx, call, nil)
	v := j.mask(first)
	if v.isQuestion() && e.cfg.Approve != nil {
		switch err := e.ask(ctx, Approval{v.by.ID, j.maskCall(*call), v.Rule, v.Message(), j.phraseOnce(v)}); {
		case errors.Is(err, ErrAsked):
			return v.Decision, nil
		case errors.Is(err, ErrPending):
		case err != nil:
			refused := *v.Ruling
			refused.Effect, refused.Why = policy.Deny, err.Error()
			v.Ruling = &refused
		default:
			// A person takes time: the skill may be revoked by now, its quota spent, or the session stopped.
			v = j.mask(j.decide(ctx, call, first.Ruling))
		}
	}
	if i := slices.Index(j.active, v.by); i >= 0 && call.Skill == "" {
		call.Skill = j.names[i]
	}
	if err := j.record(call, &v); err != nil {
		e.cfg.Logger.Error("clawguard: "+err.Error(), "reason", v.Reason)
	}
	if v.Allowed() {
		j.noteUse(&v, &first)
		call.Params = j.operator.whole.Rewrite(call)
	}
	if v.by != nil && v.by.Err != nil {
		return v.Decision, v.by.Err
	}
	return v.Decision, j.operator.err
}

// decide resolves the skills, judges the call and counts it. approved is the ask that a person has agreed to, if any.
func (j *judge) decide(ctx context.Context, call *policy.Call, approved *policy.Ruling) (v verdict) {
	if refused, ok := j.resolve(ctx, call); !ok {
		return refused
	}
	described := j.describe(call)
	if j.cfg.Confines {
		described = policy.InSandbox(described)
	}
	// If another call takes a skill's last one meanwhile, the next skill may pay.
	for range j.active {
		v = j.combine(ctx, described)
		if v.Effect != policy.Allow {
			v = j.adviseUser(described, v)
		}
		if approved != nil && v.Effect == policy.Ask && v.Rule == approved.Rule && v.Why == approved.Why {
			v.Ruling = &policy.Ruling{Effect: policy.Allow, Rule: v.Rule, Why: "a person approved it"}
		}
		if j.charge(ctx, call, &v) {
			break
		}
	}
	v.Tool, v.by = call.Tool, cmp.Or(v.by, v.payer, j.active[0])
	return v
}

// charge counts an allowed call. If its payer has no call left, it denies the call instead, and reports false.
func (j *judge) charge(ctx context.Context, call *policy.Call, v *verdict) (paid bool) {
	if v.payer == nil {
		return true
	}
	cost := 0
	if v.Effect == policy.Allow {
		cost = 1
	}
	lack := j.take(ctx, v.payer, call.Session, cost, *v.payer.limit())
	if lack == nil || v.Effect == policy.Deny {
		return true
	}
	*v = ruled(call, v.payer, lack)
	j.settle(v)
	return false
}

// resolve finds the policy, and the skills in force: the one that a call names, and those that
// are active in its session. If the call cannot be judged under them, it returns the refusal.
func (j *judge) resolve(ctx context.Context, call *policy.Call) (refused verdict, ok bool) {
	j.operator, j.active, j.names, j.named = j.Engine.operator.Load(), nil, nil, nil
	names, stopped := []string{call.Skill}, ""
	if j.cfg.Session != nil {
		active, why, err := j.cfg.Session(ctx, call)
		if err != nil {
			return ruled(call, nil, Refusal(fmt.Errorf("the session's state cannot be read: %w", err))), false
		}
		names, stopped = append(names, active...), why
		if call.Skill == "" && len(active) > 0 {
			names = active
		}
	}
	for _, name := range names {
		s, unknown := j.find(name, j.counter != nil)
		if s == nil {
			return ruled(call, nil, unknown), false
		}
		m := s.current(ctx, j.Engine)
		if m.refusal != nil {
			j.take(ctx, m, call.Session, 0, 0) // its limit is unknown, but the count must not expire while the session is in use
			return ruled(call, m, m.refusal), false
		}
		if !slices.Contains(j.active, m) {
			j.active, j.names = append(j.active, m), append(j.names, name)
		}
	}
	if call.Skill != "" {
		j.named = j.active[0]
	}
	switch {
	case j.operator.err != nil:
		return ruled(call, j.active[0], j.operator.refusal), false
	case stopped != "" && j.counter != nil:
		return ruled(call, j.active[0], &policy.Ruling{Reason: policy.SessionStopped, Rule: "stopped session", Firm: true,
			Why: "the session was stopped, as " + stopped + "; the operator can resume it in the console"}), false
	}
	return verdict{}, true
}

// ask returns nil only if the call was approved in time.
func (e *Engine) ask(ctx context.Context, question Approval) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("asking for approval failed: %v", cause)
		}
	}()
	approved, err := e.cfg.Approve(ctx, question)
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return fmt.Errorf("asking for approval failed: %w", err)
	}
	if !approved {
		return fmt.Errorf("approval was refused (%s)", question.Rule)
	}
	return nil
}

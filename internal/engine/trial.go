package engine

import (
	"context"
	"errors"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
)

// These ask about a call, and change nothing: they count and record nothing, and ask nobody.

// Try returns the ruling on a call, before a limit, a stop or the mode is applied.
func (e *Engine) Try(ctx context.Context, call *policy.Call) policy.Decision {
	j := judge{Engine: e}
	v := j.decide(ctx, call, nil)
	v.Waived = false
	return v.Decision
}

// Preview is the answer that a call would get in a new session.
type Preview struct {
	policy.Decision
	Steps []policy.Step
	// Mode is the one that applies to the ruling, and Skill the one that gave it, if any.
	Mode  policy.Mode
	Skill skill.Resolved
}

// Preview is [Engine.Try] with the mode applied, and with what explains the answer.
func (e *Engine) Preview(ctx context.Context, call *policy.Call) Preview {
	j := judge{Engine: e}
	v := j.decide(ctx, call, nil)
	preview := Preview{Decision: v.Decision, Mode: j.operator.modeFor(v.Ruling)}
	if v.by != nil {
		preview.Skill = v.by.Resolved
	}
	if preview.Skill.Err == nil { // else it would wait for the network again
		preview.Steps = e.Explain(ctx, call)
	}
	return preview
}

// Lacks returns the ruling on a session that cannot pay for all of some calls, or nil if it can.
// at is the first that it could not.
func (e *Engine) Lacks(ctx context.Context, calls []policy.Call) (at int, lack *policy.Ruling) {
	owed, counting := map[string]int{}, judge{Engine: e, counter: e.cfg.Counter}
	for i := range calls {
		trial := judge{Engine: e}
		v := trial.decide(ctx, &calls[i], nil)
		if v.payer == nil || v.Effect == policy.Deny || len(trial.granting) > 1 { // of several skills, another may pay
			continue
		}
		if lack := counting.take(ctx, v.payer, calls[i].Session, 0, *v.payer.limit()-owed[v.payer.account]); lack != nil {
			return i, lack
		}
		owed[v.payer.account]++
	}
	return 0, nil
}

// Rules returns the rules of the skill that a call names, for a sandbox to apply.
// They are the same value for as long as nothing changes.
func (e *Engine) Rules(ctx context.Context, call *policy.Call) (*policy.Rules, error) {
	j := judge{Engine: e}
	switch refused, ok := j.resolve(ctx, call); {
	case ok:
		return j.active[0].under(j.operator).whole()
	case refused.by == nil:
		return nil, errors.New(refused.Why)
	case refused.by.Err != nil:
		return nil, refused.by.Err
	}
	return nil, j.operator.err
}

// Explain returns each action of a call, with what decides it, under each skill in force.
func (e *Engine) Explain(ctx context.Context, call *policy.Call) (steps []policy.Step) {
	j := judge{Engine: e}
	if _, ok := j.resolve(ctx, call); !ok {
		return nil
	}
	for _, m := range j.active {
		rules, err := m.under(j.operator).whole()
		if err != nil {
			return nil
		}
		_, its := rules.Explain(j.describe(call))
		if steps == nil {
			steps = its
		} else {
			steps = append(steps, its...)
		}
	}
	return steps
}

// RulesOut is [policy.Rules.RulesOut] under the rules in force. A skill that
// cannot be resolved yet rules nothing out.
func (e *Engine) RulesOut(ctx context.Context, call *policy.Call) bool {
	rules, err := e.Rules(ctx, call)
	return err == nil && rules.RulesOut(call)
}

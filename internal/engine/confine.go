package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

// Confinement holds the terms on which a call in a chat runs in the sandbox.
type Confinement struct {
	// Skills are the declared ones that are active once the call is approved, and
	// Exceptions the protections that the owner has then lifted.
	Skills     []skill.Resolved
	Exceptions []string
	// Params are the call's, and hold a command.
	Params map[string]any
}

// runWith returns the parameters with which a call runs, if they are not its own. A call
// that must be confined and cannot be gets a denial in place of its verdict.
func (j *judge) runWith(ctx context.Context, v verdict) (map[string]any, verdict) {
	c := j.chat
	var forced map[string]any
	if c.Host.TakesForcedParams {
		forced = j.operator.whole.ForcedParams(&c.Given()[0])
	}
	// The sandbox would stop what other modes than strict let run.
	level := j.operator.file.Exec.Sandbox.In(c.Host.Name)
	if c.Rewrite == nil || level == "" || level == policy.ConfineNone || j.operator.mode() != policy.Strict {
		return forced, v
	}
	after := &session.Session{Skills: slices.Clone(c.Session.Skills), Granted: session.Grant{Exceptions: slices.Clone(c.Session.Granted.Exceptions)}}
	after.Apply(*j.running)
	if v.approval != nil {
		after.Apply(*v.approval)
	}
	i := slices.IndexFunc(after.Skills, func(l skill.Loaded) bool {
		return l.Name != "" || level == policy.ConfineDeclared && l.Declared() && !l.Advisory
	})
	if i < 0 {
		return forced, v
	}
	confined, err := j.confine(ctx, after, forced)
	switch cause := after.Skills[i]; {
	case err != nil:
		by := &activeSkill{Resolved: skill.Resolved{Skill: policy.Skill{ID: cause.ID}, Name: cause.Name, Hash: cause.Hash}}
		return nil, ruled(&c.Given()[0], by, &policy.Ruling{Reason: policy.PolicyDenied, Rule: "exec.sandbox", Why: fmt.Sprintf(
			"the operator's exec.sandbox confines commands while the skill %s is active, but %s; the owner can say \"guard release %[1]s\", or the operator can turn that off for %[3]s",
			cause.ID, err, c.Host.Name)})
	case confined == nil:
		return forced, v
	}
	return confined, v
}

// confine returns the parameters with which the call runs in the sandbox, or nil if it starts no program.
func (j *judge) confine(ctx context.Context, after *session.Session, forced map[string]any) (map[string]any, error) {
	c := j.chat
	terms := Confinement{Exceptions: after.Granted.Exceptions, Params: forced}
	if forced == nil {
		terms.Params = c.Event.Input
	}
	_, isText := terms.Params["command"].(string)
	switch isShell := isText && slices.Contains(c.Host.Shells, c.Event.Tool); {
	case !isShell && !j.startsPrograms():
		return nil, nil
	case !c.Host.Confines():
		return nil, fmt.Errorf("a hook cannot do that in %s", c.Host.Name)
	case !isShell:
		return nil, fmt.Errorf("only a command given to %s can be confined", c.Host.Shells[0])
	}
	for i := range after.Skills {
		if m := j.prepare(ctx, &after.Skills[i]); m.refusal != nil {
			return nil, errors.New(m.refusal.Why)
		} else if m.loaded.Declared() {
			terms.Skills = append(terms.Skills, m.Resolved)
		}
	}
	return c.Rewrite(terms)
}

// startsPrograms reports whether the event's tool would start any that does more than print files.
func (j *judge) startsPrograms() bool {
	c := j.chat
	if slices.Contains(c.Host.OtherShells, c.Event.Tool) {
		return true
	}
	return !c.Event.ToProcess && slices.ContainsFunc(c.Given(), func(call policy.Call) bool {
		call.Cwd = c.Event.Cwd
		steps := j.operator.steps(&call)
		return slices.ContainsFunc(steps, func(step policy.Step) bool { return step.Kind == action.Exec }) && (!c.Host.ReadsByShell || describe.AsRead(steps) == nil)
	})
}

// diverted denies what a link in one skill's write scope has brought within another's
// grant, as the sandbox does. Each skill's own rules know only its own scope.
func (j *judge) diverted(call *policy.Call, active []*activeSkill, steps []policy.Step) []verdict {
	var all []*policy.Rules
	for _, m := range active {
		if m.refusal != nil || m.Declaration == nil {
			continue
		}
		if rules, err := m.under(j.operator).declaration(); err == nil {
			all = append(all, rules)
		}
	}
	for _, d := range policy.Diversions(all...) {
		for _, step := range steps {
			if d.Reaches(&step.Target) {
				v := ruled(call, nil, &policy.Ruling{Reason: policy.OutOfScope, Rule: "allowed tools", Why: d.Error()})
				v.Kind, v.Resource = step.Kind, step.Resource()
				return []verdict{v}
			}
		}
	}
	return nil
}

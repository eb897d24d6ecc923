package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/secret"
)

// watchInterval is the least time between two looks at a running command's rules.
const watchInterval = 250 * time.Millisecond

// watch follows the rules until ctx ends, or returns why the command must stop.
func (s *Sandbox) watch(ctx context.Context) *policy.Ruling {
	last := s.plan.command.Rules
	for pause := watchInterval; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		start := time.Now()
		rules, err := s.plan.command.Renew(ctx)
		// A skill of very many files takes long to look over.
		pause = min(max(watchInterval, 20*time.Since(start)), 5*time.Second)
		var ruling *policy.Ruling
		if err == nil && !slices.Equal(rules, last) {
			last = rules
			ruling, err = s.applyRules(rules)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, engine.ErrPolicy):
			return &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Why: err.Error(), Firm: true}
		case err != nil:
			return engine.Refusal(err)
		case ruling != nil:
			return ruling
		}
	}
}

// applyRules puts new rules in force, or says why the command cannot go on under them: nothing
// can be taken back from a process that has a file open, or has been given a variable.
func (s *Sandbox) applyRules(rules []*policy.Rules) (*policy.Ruling, error) {
	c := s.plan.command
	for i, r := range rules {
		if d := r.Decide(&c.Call); d.Effect == policy.Deny && r.ModeFor(d.Ruling) == policy.Strict && c.Rules[i].Decide(&c.Call).Effect != policy.Deny {
			return d.Ruling, nil
		}
	}
	next, err := policy.Confine(c.Call, rules...)
	if err != nil {
		return nil, err
	}
	lost, env := s.judge.applyRules(next), environment(next, &c, s.plan.ownVariables)
	if slices.ContainsFunc(s.plan.Env, func(entry string) bool { return !slices.Contains(env, entry) }) {
		lost = "have one of its variables"
	}
	if i := slices.IndexFunc(s.plan.Secrets, func(b secret.Binding) bool { return !slices.Contains(next.Secrets(), b) }); i >= 0 {
		lost = "use " + s.plan.Secrets[i].String()
	}
	if lost != "" {
		return &policy.Ruling{Reason: policy.PolicyDenied, Rule: "sandbox", Firm: true,
			Why: fmt.Sprintf("the rules have changed, and no longer let it %s; start it again to run under them", lost)}, nil
	}
	s.proxy.ApplyRules(next)
	return nil, nil
}

// stopped is the violation of a command that was stopped.
func (s *Sandbox) stopped(ruling policy.Ruling) policy.Decision {
	ruling.Why += "; the running command was stopped, in " + s.plan.rules.Sandbox()
	return policy.Decision{Ruling: &ruling, Tool: action.Exec.String(), Kind: action.Exec, Resource: s.plan.Argv[0]}
}

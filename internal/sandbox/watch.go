package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/clawguard/clawguard/enforce"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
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
			ruling, err = s.adopt(rules)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, enforce.ErrPolicy):
			return &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Why: err.Error(), Firm: true}
		case err != nil:
			return enforce.Refusal(err)
		case ruling != nil:
			return ruling
		}
	}
}

// adopt puts new rules in force for the network, or says why the command cannot go on under
// them: mounts cannot be taken back from a process that holds files open, nor variables at all.
func (s *Sandbox) adopt(rules []*policy.Rules) (*policy.Ruling, error) {
	c := s.plan.command
	for i, r := range rules {
		if d := r.Decide(&c.Call); d.Effect == policy.Deny && r.Mode() == policy.Strict && c.Rules[i].Decide(&c.Call).Effect != policy.Deny {
			return d.Ruling, nil
		}
	}
	old, err := NewPlan(c) // again, so that the two differ only by their rules
	if err != nil {
		return nil, err
	}
	c.Rules = rules
	next, err := NewPlan(c)
	if err != nil {
		return nil, err
	}
	if lost := old.lostIn(next); lost != "" {
		return &policy.Ruling{Reason: policy.PolicyDenied, Rule: "sandbox", Firm: true,
			Why: fmt.Sprintf("the rules have changed, and no longer let it %s; start it again to run under them", lost)}, nil
	}
	s.proxy.adopt(next.rules)
	return nil, nil
}

// lostIn names something that p allows and next does not, if there is any.
func (p *Plan) lostIn(next *Plan) string {
	for _, entry := range p.Env {
		if !slices.Contains(next.Env, entry) {
			return "have one of its variables"
		}
	}
	before, after := p.shows(), next.shows()
	for _, m := range slices.Concat(p.Mounts, next.Mounts) {
		if had, has := before(m.Path), after(m.Path); had.Read && !has.Read {
			return fmt.Sprintf("use %q", m.Path)
		} else if had.Write && !has.Write {
			return fmt.Sprintf("write %q", m.Path)
		}
	}
	return ""
}

// shows returns a function that finds the mount through which the host's path is seen, if any.
func (p *Plan) shows() func(name string) stage.Mount {
	byPath := map[string]stage.Mount{}
	for _, m := range p.Mounts {
		if m.Kind != stage.Pin && m.Kind != stage.Rule {
			byPath[m.Path] = m
		}
	}
	return func(name string) stage.Mount {
		for ; name != "/"; name = path.Dir(name) {
			if m, ok := byPath[name]; ok && m.Kind == stage.Bind {
				return m
			} else if ok {
				break
			}
		}
		return stage.Mount{}
	}
}

// stopped is the violation of a command that was stopped.
func (s *Sandbox) stopped(ruling policy.Ruling) policy.Decision {
	ruling.Why += "; the running command was stopped"
	return policy.Decision{Ruling: &ruling, Tool: action.Exec.String(), Kind: action.Exec, Resource: s.plan.Argv[0]}
}

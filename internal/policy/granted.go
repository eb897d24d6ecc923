package policy

import (
	"fmt"

	"github.com/clawguard/clawguard/manifest"
)

// A policy's grants are entries as a skill declares them. They allow an action that no
// rule matches, so that the default decides only what they leave out.

var grantedByOperator = &Ruling{Effect: Allow, Rule: "grants", Why: "the operator's policy grants it"}

// compileGrants follows the rest of the policy. Where the default allows, grants add nothing.
func (p *Policy) compileGrants(entries []string) error {
	for _, entry := range entries {
		if Validate("", &manifest.Declaration{AllowedTools: []string{entry}}) != nil {
			return fmt.Errorf("grants: %.200q is not an entry that a skill could declare, such as Project or WebFetch(domain:HOST)", entry)
		}
	}
	if entries == nil || p.fallback == nil {
		return nil
	}
	grants, err := p.Compile(Skill{Declaration: &manifest.Declaration{AllowedTools: entries}})
	p.grants = grants
	return err
}

// afterGrants returns the operator's ruling on an action that no rule matches, given what the grants make of it.
func (p *Policy) afterGrants(ruling *Ruling) *Ruling {
	switch {
	case ruling == nil:
		return nil
	case ruling.Effect == Allow:
		return grantedByOperator
	case len(ruling.Reach) == 0:
		return p.fallback
	}
	refusal, x := *p.fallback, ruling.Reach[0]
	refusal.Why = "it would " + x.What() + ", and " + p.by.policy + " does not grant that"
	if x.Entry != "" {
		refusal.Why += "; " + p.by.who + " can add " + x.Entry + " to its grants"
	}
	return &refusal
}

// servedFallback is the operator's ruling on a served tool that no rule names.
func (r *Rules) servedFallback(q *query, call *Call, resource string) *Ruling {
	if r.grants == nil {
		return r.fallback
	}
	ruling := r.grants.named(&r.grants.entries, q, call, resource)
	switch {
	case ruling != nil:
	case !r.grants.hasProject:
		return r.fallback
	default:
		if ruling = r.grants.askAbout(reachOfTool(q, call.Served)); ruling == nil {
			return grantedByOperator
		}
	}
	return r.afterGrants(ruling)
}

// settledBySkill reports whether a running program may do what the operator's grants leave
// to a question. Nobody can be asked then, so the user's grant to its skill is the answer.
func (p *Policy) settledBySkill(rule, grant *Ruling) bool {
	return p.grants != nil && rule != nil && rule.catchAll && rule.Effect == Ask && grant != nil && grant.Effect == Allow
}

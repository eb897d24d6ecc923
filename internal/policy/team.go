package policy

import (
	"fmt"
	"slices"
)

// A team's policy is compiled apart from the member's own, with its own workspace folders, tools and
// default, and judges each call by itself. The stricter answer stands, so nothing that a member sets
// or agrees to can take part in the team's. The built-in protections are the member's side's to apply.

// compileTeam puts a team's policy above a member's.
func (p *Policy) compileTeam(own *File, source Source, place Place) error {
	file := *own.Above
	file.Rules = slices.Clone(file.Rules)
	for i := range file.Rules {
		file.Rules[i].Examples = Examples{} // they were checked when it was published
	}
	above, err := compile(&file, Source{NoEvidence: source.NoEvidence}, place, byTeam)
	if err != nil {
		return teamFault(err)
	}
	for _, target := range file.Exceptions {
		if err := p.protections.except(target, above.scope); err != nil {
			return teamFault(fmt.Errorf("exceptions: %q: %w", target, err))
		}
	}
	if !own.Lets(MayAddExceptions) {
		p.protections.allow = teamsExceptions
	}
	above.takesGrants = own.Lets(MayGrant)
	p.team, p.teamOnTrial = above, above.mode != p.mode
	p.verifies = p.verifies || above.verifies
	return nil
}

// CompileForTeam returns the team's rules alone for a skill, to go with the halves of [Policy.Split].
// The policy must have a team's above it.
func (p *Policy) CompileForTeam(skill Skill) (*Rules, error) {
	var unmet *Ruling
	if p.teamOnTrial { // else [Policy.Unmet] has it
		unmet = p.team.unmet(skill)
	}
	skill.Declaration, skill.Agreed = nil, nil
	return p.team.compileSkill(skill, unmet)
}

// ModeFor returns the mode that says what becomes of a call with a ruling.
func (p *Policy) ModeFor(ruling *Ruling) Mode {
	if ruling.Team && p.team != nil {
		return p.team.mode
	}
	return p.mode
}

// withTeam returns the decision that stands of the member's side's and the team's. Of two denials
// that is the team's, as no advice on lifting the other would help.
func (r *Rules) withTeam(own, teams Decision) Decision {
	teams.Used = own.Used
	switch {
	case teams.Effect == Allow, own.Firm && own.Reach == nil:
		return own
	case own.Effect == Allow:
		return teams
	case r.teamOnTrial, own.Effect < teams.Effect, own.Firm && r.mode != Strict:
		return own
	case teams.Effect == Ask: // one approval answers both
		teams.Ruling = new(*teams.Ruling)
		teams.Why += ". Also, " + own.Why
	}
	return teams
}

// withTeamSteps adds the team's rulings to a call's steps.
func withTeamSteps(steps, teams []Step) []Step {
	for i, step := range teams {
		switch {
		case step.Operator == nil:
		case i < len(steps) && steps[i].Kind == step.Kind && steps[i].Role == step.Role && steps[i].Resource() == step.Resource():
			steps[i].Team = step.Operator
		default:
			steps = append(steps, Step{Target: step.Target, Team: step.Operator})
		}
	}
	return steps
}

// enforcedTeam returns the team's rules, unless there are none or the mode waives them.
func (r *Rules) enforcedTeam() *Rules {
	if r.teamRules == nil || r.teamRules.mode != Strict {
		return nil
	}
	return r.teamRules
}

// refusedByTeam returns the team's objection to what a running program does, or nil. grant is the skill's ruling on it.
func (r *Rules) refusedByTeam(q *query, t *Target, grant *Ruling) (Access, *Ruling) {
	above := r.enforcedTeam()
	if above == nil {
		return Granted, nil
	}
	t = new(*t)
	t.approved = false // the owner's yes is no grant of the team's
	switch rule := above.ruleOnRunning(q, t); {
	case !objects(rule), above.takesGrants && rule.catchAll && rule.Effect == Ask && grant != nil: // the skill's grants decide
		return Granted, nil
	case above.rules.singlesOut(q, t) != nil:
		return Forbidden, rule
	default:
		return Ungranted, rule
	}
}

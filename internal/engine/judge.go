package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

var (
	needsNoGrant = &policy.Ruling{Effect: policy.Allow, Rule: "bookkeeping", Free: true}
	sessionsFull = &policy.Ruling{Reason: policy.SessionLimitExceeded, Rule: "session capacity",
		Why: "the guard holds as many sessions as it can; each expires after 24 idle hours, or the operator can raise MaxSessions"}
)

// judge decides one call, or the calls that one tool of a host amounts to.
type judge struct {
	*Engine
	operator *operator
	// active are the skills in force. If named is set, only that one can grant the call.
	active []*activeSkill
	named  *activeSkill
	// names are those by which they were picked, outside a chat.
	names []string
	// granting are those of several skills that grant the call which was last judged outside a chat.
	granting []*activeSkill
	// used is what the calls use of each skill that may grant them, and runsProgram says that they start one.
	used        []skillUses
	runsProgram bool
	// counter is nil for a trial, which no limit binds.
	counter session.Counter
	// masked, if set, stands for parameters that hold secrets.
	masked map[string]any
	// chat is set in a host, and running is then what changes in its session if the calls run.
	chat    *Chat
	running *session.Grant
	// project is the chat's, and remembered what the user has said for it.
	project    *reach.Project
	remembered grants.Project
	// questions are all that the owner is to be asked, and approved the entries of the protected reach that they have said yes to, or are asked about.
	questions []verdict
	approved  []string
	// meetsProtection says that a built-in protection is among the questions.
	meetsProtection bool
	// mayType says that the calls start a program that can send the chat a message.
	mayType bool
	// code is what the calls must run in the sandbox, and authors are the skills whose grants it gets there.
	code    code
	authors []*activeSkill
	// confined says that it has been put there.
	confined bool
}

// exemption is what a call may do without a grant of its own.
type exemption struct {
	// free says that it needs none, as it only keeps the host's books or loads a skill.
	free bool
	// typed says that it stands for input to a process, which was judged when it started.
	typed bool
}

// describe returns a call with what it would do, where its tool's name does not tell the policy.
func (j *judge) describe(call *policy.Call) *policy.Call {
	if j.chat == nil && (call.Served != nil || len(call.Params) == 0 && !describe.IsServed(call.Tool)) {
		return call
	}
	site, described := &describe.Site{Host: all.Unnamed(), Event: &hosts.Event{Cwd: call.Cwd}, Place: j.place}, *call
	if j.chat != nil {
		site = &j.chat.Site
	}
	site.Describe(&described, rulesInForce{j.operator, slices.Clone(j.active), j.userBlocks()})
	return &described
}

// rulesInForce implements [describe.Rules].
type rulesInForce struct {
	operator   *operator
	active     []*activeSkill
	userBlocks []string
}

func (r rulesInForce) Maps(tool string) bool { return r.operator.whole.Maps(tool) }

func (r rulesInForce) ToolNames() []string {
	blocks := slices.Clone(r.userBlocks)
	var grants, requests []string
	for _, rule := range r.operator.file.Rules {
		blocks = append(blocks, rule.Action...)
	}
	if above := r.operator.file.Above; above != nil {
		for _, rule := range above.Rules {
			blocks = append(blocks, rule.Action...)
		}
	}
	for _, m := range r.active {
		if d := m.Declaration; d != nil {
			blocks, grants = append(blocks, d.BlockedTools...), append(grants, d.AllowedTools...)
		}
		if d := m.terms.declared; d != nil {
			requests = append(requests, d.AllowedTools...)
		}
		grants = append(grants, m.terms.project.Allow...)
	}
	return slices.Concat(blocks, grants, requests)
}

// combine returns the verdict on a call outside a chat, before it is counted.
func (j *judge) combine(ctx context.Context, call *policy.Call) verdict {
	if len(j.active) > 1 {
		return j.combineSeveral(ctx, call)
	}
	// With one skill, and nobody to overrule it, its rules and the operator's can answer at once.
	m := j.active[0]
	v := m.answer(m.under(j.operator).whole, call)
	if m.limit() != nil && !v.Free {
		v.payer = m
	}
	j.settle(&v)
	return v
}

// combineSeveral is combine for several skills. The operator's rules judge the call as that of
// the skills which grant it. A rule about any other skill can stop it, but never lets it run.
func (j *judge) combineSeveral(ctx context.Context, call *policy.Call) verdict {
	j.used = nil
	opinions, granting, payer := j.askSkills(ctx, call, j.active, exemption{})
	j.granting = granting
	var teams []verdict
	for _, m := range j.active {
		if slices.Contains(granting, m) {
			continue
		}
		teams = append(teams, slices.DeleteFunc(j.askTeam(call, []*activeSkill{m}, false), func(v verdict) bool { return v.IsDefault() })...)
		if v, _ := j.askOperator(call, []*activeSkill{m}); v.Effect != policy.Allow && !v.IsDefault() {
			opinions = append(opinions, v)
		}
	}
	if j.granting == nil {
		return j.conclude(slices.Concat(teams, opinions), payer)
	}
	teams = append(teams, j.askTeam(call, j.granting, false)...)
	operator, steps := j.askOperator(call, j.granting)
	v := j.conclude(slices.Concat(teams, opinions, []verdict{operator}, j.diverted(call, j.active, steps)), payer)
	v.by = cmp.Or(v.by, j.granting[0])
	return v
}

// conclude returns the verdict that stands among opinions on one call.
func (j *judge) conclude(opinions []verdict, payer *activeSkill) verdict {
	// A denial comes before a question that nobody can be asked, since lifting that one would not help.
	slices.SortStableFunc(opinions, byStrictness)
	for i := range opinions {
		j.settle(&opinions[i])
		j.noteQuestion(&opinions[i])
	}
	v := strictest(opinions)
	v.payer = payer
	return v
}

// noteQuestion keeps a verdict that the owner is to be asked about.
func (j *judge) noteQuestion(v *verdict) {
	if j.chat == nil || !v.isQuestion() {
		return
	}
	if v.Reach != nil {
		j.approveReach(v)
	}
	j.questions = append(j.questions, *v)
}

// settle applies the mode. In a chat, it also denies a question that the owner cannot answer.
func (j *judge) settle(v *verdict) {
	switch {
	case v.Effect == policy.Allow:
	case j.operator.modeFor(v.Ruling) != policy.Strict && !v.Firm:
		v.Waived = true
	case v.Effect == policy.Ask && j.chat != nil && !j.chat.ownerCanAnswer():
		*v = v.because(v.Why + "; nobody can be asked here, but the owner can " + j.waysToAllow(v))
		v.Effect = policy.Deny
	}
}

// askOperator applies the protections and the operator's rules.
func (j *judge) askOperator(call *policy.Call, skills []*activeSkill) (verdict, []policy.Step) {
	return j.askPolicy(call, skills, func(c *compiled) (*policy.Rules, error) { return c.operator() })
}

// askTeam returns the objection of the team's policy, if it has one. free is as in [exemption].
func (j *judge) askTeam(call *policy.Call, skills []*activeSkill, free bool) []verdict {
	if j.operator.file.Above == nil {
		return nil
	}
	v, steps := j.askPolicy(call, skills, func(c *compiled) (*policy.Rules, error) { return c.team() })
	if free {
		waiveDefault(&v, steps)
	}
	if v.Effect == policy.Allow {
		return nil
	}
	return []verdict{v}
}

// askPolicy applies one policy's rules. It judges the call as each skill's, since a rule may
// test which that is. The policy's default counts only where no rule speaks for any.
func (j *judge) askPolicy(call *policy.Call, skills []*activeSkill, form func(*compiled) (*policy.Rules, error)) (v verdict, steps []policy.Step) {
	active := skills
	if len(active) == 0 {
		active = []*activeSkill{{Resolved: skill.Resolved{Skill: policy.Skill{None: j.chat != nil}}}}
	}
	byRule := false
	for _, m := range active {
		rules, err := form(m.under(j.operator))
		if err != nil {
			return ruled(call, nil, Refusal(err)), nil
		}
		var its verdict
		var itsSteps []policy.Step
		its.Decision, itsSteps = rules.Explain(call)
		isRule := !its.IsDefault() && its.Rule != ""
		switch {
		case v.Ruling == nil, isRule && !byRule:
			v, steps, byRule = its, itsSteps, isRule
		case isRule == byRule:
			if its.strictness() < v.strictness() {
				steps = itsSteps
			}
			v = strictest([]verdict{v, its})
		}
	}
	if len(skills) == 1 && v.Effect == policy.Deny {
		v.by = skills[0]
	}
	return v, steps
}

// askSkills wants a grant from one skill, and a block from none. It also returns
// the skills that grant the call, and the one that pays for it.
func (j *judge) askSkills(ctx context.Context, call *policy.Call, active []*activeSkill, exemption exemption) (verdicts []verdict, granting []*activeSkill, payer *activeSkill) {
	var granted verdict
	var lacking []verdict
	for _, m := range active {
		if m.Trusted {
			continue
		}
		v, mayGrant := j.askSkill(ctx, m, call, exemption), (j.named == nil || m == j.named) && (!m.muted || m.list != nil)
		if v.Effect == policy.Deny && !v.ungranted() {
			objection, standIn := j.offerToOwner(ctx, call, v)
			if verdicts = append(verdicts, objection); standIn == nil {
				continue
			}
			v, mayGrant = j.askSkill(ctx, standIn, call, exemption), !m.muted
		}
		if mayGrant {
			j.used, j.runsProgram = append(j.used, skillUses{m, v.Used}), j.runsProgram || v.RunsProgram
		}
		if mayGrant && v.Effect != policy.Deny {
			granting = append(granting, m)
		}
		switch {
		case v.Effect == policy.Deny && !v.ungranted():
			verdicts = append(verdicts, v)
		case !mayGrant, m.muted && v.Effect == policy.Deny: // the closed list that binds says why not
		case v.Effect == policy.Deny:
			lacking = append(lacking, v)
		case v.approval != nil && v.approval.Activate != nil && j.declares(m, call).Reason == policy.InBlockedTools:
			verdicts = append(verdicts, v) // another skill's grant does not lift the block that an edit removed
			fallthrough
		case granted.Ruling == nil || v.Effect > granted.Effect || v.Free,
			j.chat != nil && granted.Effect == policy.Ask: // the question is about the latest skill
			granted = v
		}
	}
	if granted.Ruling == nil {
		for _, v := range lacking {
			objection, standIn := j.offerToOwner(ctx, call, v)
			if verdicts = append(verdicts, objection); standIn != nil {
				verdicts = append(verdicts, j.askSkill(ctx, standIn, call, exemption))
			}
		}
		return verdicts, nil, nil
	}
	if !granted.Free && granted.by.limit() != nil {
		payer = granted.by
	}
	return append(verdicts, granted), granting, payer
}

// declares returns what a skill's declaration says of a call.
func (j *judge) declares(m *activeSkill, call *policy.Call) verdict {
	return m.answer(m.under(j.operator).declaration, call)
}

// askSkill is one skill's answer.
func (j *judge) askSkill(ctx context.Context, m *activeSkill, call *policy.Call, exemption exemption) verdict {
	v := j.declares(m, call)
	if m.list != nil && (v.Effect == policy.Ask || m.muted && v.Effect != policy.Deny) {
		if listed := j.declares(m.list, call); m.muted || listed.Effect > v.Effect {
			v.Decision = listed.Decision
		}
	}
	switch {
	case exemption.typed && v.Reach != nil && v.Also == "":
		v.Ruling = needsNoGrant
	case exemption.free && (v.Effect != policy.Deny || v.ungranted()):
		v.Ruling = needsNoGrant
	case m.limit() != nil && !v.Free:
		if lack := j.take(ctx, m, call.Session, 0, *m.limit()); lack != nil && v.Effect != policy.Deny {
			v = ruled(call, m, lack)
		}
	}
	if m.wider == nil || m.refusal != nil {
		return v
	}
	// An edit that widens one thing may narrow another, and that needs no approval.
	switch now := j.askSkill(ctx, m.wider, call, exemption); {
	case v.Effect == policy.Deny && now.Effect != policy.Deny:
		return v.question("linked skill", "the linked skill "+shown(m.ID)+" was edited to grant more", "takes its new declaration", activating(*m.wider.loaded))
	case now.Effect < v.Effect:
		v.Decision = now.Decision
	}
	return v
}

// take spends n of a skill's calls in a session, 0 or 1, or returns why none is left.
func (j *judge) take(ctx context.Context, m *activeSkill, id string, n, limit int) *policy.Ruling {
	if j.counter == nil {
		return nil
	}
	switch left, err := j.counter.Take(ctx, m.account, id, n, limit); {
	case errors.Is(err, session.ErrFull):
		return sessionsFull
	case err != nil:
		return Refusal(fmt.Errorf("the session's calls cannot be counted: %w", durable.Explain(err)))
	case !left && m.limit() != nil:
		return m.overLimit()
	}
	return nil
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

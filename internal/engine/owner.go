package engine

import (
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/manifest"
)

// In a chat the owner is present, so some denials become questions.

// maxProtected is how many protected targets one question may cover.
const maxProtected = 8

// askOperatorAndOwner is askOperator, but a protection that the owner can lift becomes a question. Its verdict is then on all else.
func (j *judge) askOperatorAndOwner(call *policy.Call) (questions []verdict, last verdict, steps []policy.Step) {
	last, steps = j.askOperator(call, j.active)
	for last.Reach != nil && j.chat.canAsk() && len(questions) < maxProtected {
		question := last.question(last.Rule, session.Grant{}, "%s", last.Why)
		question.Reach, question.by = last.Reach, nil
		questions = append(questions, question)
		j.operator = j.operator.approving(last.Reach[0].Entry)
		last, steps = j.askOperator(call, j.active)
	}
	return questions, last, steps
}

// askOwner returns a question that no mode or policy lifts, or a denial if the owner cannot be asked.
func (j *judge) askOwner(call *policy.Call, why string) verdict {
	ruling := &policy.Ruling{Effect: policy.Ask, Reason: policy.ConfirmationRequired, Rule: "protect-guard", Firm: true, Why: why + ". A yes allows this one call"}
	if !j.chat.canAsk() {
		ruling.Effect, ruling.Reason, ruling.Why = policy.Deny, policy.PolicyDenied, why+", so it runs only where the owner can approve it"
	}
	return ruled(call, nil, ruling)
}

// askAboutNetwork asks whether to go on with a skill that could not be checked for revocation.
func (j *judge) askAboutNetwork(call *policy.Call, m *activeSkill) []verdict {
	if !m.unconfirmed {
		return nil
	}
	v := ruled(call, m, nil).question("S-01", session.Grant{Offline: true}, "the network cannot be reached, so ClawGuard cannot check whether the skill %s has been revoked. "+
		"Its files are unchanged. A yes goes on without that check until this chat ends, for every pinned skill", shown(m.ID))
	v.Firm = true
	return []verdict{v}
}

// offerToOwner turns the denial of a skill from an earlier turn into a question. It then also
// returns the skill that stands in for that one, and judges the rest of the call.
func (j *judge) offerToOwner(call *policy.Call, v verdict) (_ verdict, standIn *activeSkill) {
	m := v.by
	switch {
	case j.chat == nil, m.refusal == nil && v.Firm:
		return v, nil
	case m.loaded.Turn == j.chat.Session.Turn && !v.ungranted():
		return v, nil
	case m.loaded.Turn == j.chat.Session.Turn, v.Firm && !j.chat.canAsk(), m.muted && v.ungranted():
		denial := *v.Ruling
		denial.Why += "; " + howToAllow(&v)
		v.Ruling = &denial
		return v, nil
	}
	standIn = &activeSkill{Resolved: skill.Resolved{Skill: policy.Skill{ID: m.ID, Remotes: m.Remotes}}, loaded: m.loaded, muted: m.muted}
	if v.Reason != policy.InBlockedTools {
		standIn.Declaration = &manifest.Declaration{AllowedTools: slices.Concat([]string{manifest.Project}, j.remembered.Allow)}
		replace := session.Grant{Release: []string{m.Dir}, Activate: []skill.Loaded{{ID: m.ID, Turn: m.loaded.Turn}}}
		return v.question("earlier skill", replace, "the skill %s, from earlier in this chat, can no longer be used: %s. "+
			"A yes ends its grants, and holds the rest of this chat to the project", shown(m.ID), v.Why), standIn
	}
	standIn.Dir, standIn.Editable, standIn.Declaration = m.Dir, m.Editable, m.terms.withProject()
	standIn.Declaration.BlockedTools = nil
	key := j.keyOf(m, call)
	if slices.Contains(j.chat.Session.Granted.Calls, key) {
		return ruled(call, m, &policy.Ruling{Effect: policy.Allow, Rule: "approved"}), standIn
	}
	return v.question("earlier skill", session.Grant{Calls: []string{key}}, "the skill %s, from earlier in this chat, blocks %s. "+
		"A yes allows this call, and the same again until this chat ends", shown(m.ID), v.Rule), standIn
}

// keyOf names a question. The same actions are the same question, whatever is written or said with them.
func (j *judge) keyOf(m *activeSkill, call *policy.Call) string {
	var actions []any
	if call.Served != nil {
		actions = append(actions, call.Served.Server)
	}
	for _, step := range j.operator.steps(call) {
		actions = append(actions, step.Kind.String(), step.Resource())
		for _, word := range step.Argv {
			actions = append(actions, word.Text)
		}
	}
	return hosts.KeyOf(m.Dir, map[string]any{call.Tool: actions})
}

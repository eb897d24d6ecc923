package engine

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

// In a chat the owner is present, so some denials become questions.

// maxExceptions is how many protected targets one question may cover.
const maxExceptions = 8

// askOperatorAndOwner is askOperator, but some protections become a question. Its verdict is then on all else.
func (j *judge) askOperatorAndOwner(call *policy.Call) (questions []verdict, last verdict, steps []policy.Step) {
	first, steps := j.askOperator(call, j.active)
	last = first
	var lifted []string
	for last.Exception != "" && j.chat.canAsk() && len(lifted) < maxExceptions {
		next, err := j.compilePolicy(j.operator.file, last.Exception)
		if err != nil {
			break
		}
		j.operator, lifted = next, append(lifted, last.Exception)
		last, steps = j.askOperator(call, j.active)
	}
	if lifted != nil {
		questions = append(questions, first.question(first.Rule, session.Grant{Exceptions: lifted},
			"%s protects it; approving allows %s for this session", first.Rule, strings.Join(lifted, " and ")))
	}
	return questions, last, steps
}

// askOwner returns a question that no mode or policy lifts, or a denial if the owner cannot be asked.
func (j *judge) askOwner(call *policy.Call, why string) verdict {
	ruling := &policy.Ruling{Effect: policy.Ask, Reason: policy.ConfirmationRequired, Rule: "protect-guard", Firm: true, Why: why + "; approving allows this one call"}
	if !j.chat.canAsk() {
		ruling.Effect, ruling.Reason, ruling.Why = policy.Deny, policy.PolicyDenied, why+", so it runs only where the owner can approve it"
	}
	return ruled(call, nil, ruling)
}

// offerToOwner turns a skill's denial into a question, where the owner may overrule it.
func (j *judge) offerToOwner(call *policy.Call, v verdict) verdict {
	switch m := v.by; {
	case j.chat == nil:
		return v
	case m.loaded.Advisory && v.ungranted():
		key := j.keyOf(m, call)
		if slices.Contains(j.chat.Session.Granted.Calls, key) {
			return ruled(call, m, &policy.Ruling{Effect: policy.Allow, Rule: "approved"})
		}
		return v.question("allowed-tools", session.Grant{Calls: []string{key}}, "it is outside the allowed-tools of the skill %s; approving allows it for this session", m.ID)
	case m.loaded.Turn == j.chat.Session.Turn, m.refusal == nil && v.Firm:
		return v
	case v.Firm && !j.chat.canAsk():
		denial := *v.Ruling
		denial.Why += `; the owner can go on without it by saying "guard release ` + m.ID + `"`
		v.Ruling = &denial
		return v
	default:
		return v.question("earlier skill", session.Grant{Release: []string{m.Dir}}, "the skill %s, from earlier in this chat, would deny it (%s); approving releases that skill", m.ID, v.Reason)
	}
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

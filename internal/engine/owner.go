package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

// In a chat the owner is present, so some denials become questions.

// One question may cover maxProtected protected targets. It names the first few, and a yes to the others is not remembered.
const (
	maxProtected      = 32
	maxProtectedNamed = 8
)

// askOperatorAndOwner is askOperator, but a protection that the owner can lift becomes a question. Its verdict is then on all else.
func (j *judge) askOperatorAndOwner(call *policy.Call) (questions []verdict, last verdict, steps []policy.Step) {
	last, steps = j.askOperator(call, j.active)
	if j.onlySetsPreferences(call, last) {
		j.operator = j.operator.approving(last.Reach[0].Entry)
		last, steps = j.askOperator(call, j.active)
	}
	for last.Reach != nil && j.chat.ownerCanAnswer() && len(questions) < maxProtected {
		question := last.question(last.Rule, "it would also use more protected files or addresses than fit in a question", "", session.Grant{})
		question.by = nil
		if len(questions) < maxProtectedNamed {
			question.Why, question.Reach = last.Why, last.Reach
		}
		questions, j.approved = append(questions, question), append(j.approved, last.Reach[0].Entry)
		j.operator, j.meetsProtection = j.operator.approving(last.Reach[0].Entry), true
		last, steps = j.askOperator(call, j.active)
	}
	return questions, last, steps
}

// onlySetsPreferences reports whether v protects a host's settings from a call that changes only harmless ones.
func (j *judge) onlySetsPreferences(call *policy.Call, v verdict) bool {
	return v.Reach != nil && v.Reach[0].Kind == reach.WriteSettings && policy.KindOf(call.Tool) == action.Write && j.chat.ChangesOnlyPreferences(v.Reach[0].Target)
}

// askOwner returns a question that no mode or policy lifts, or a denial if the owner cannot be asked.
func (j *judge) askOwner(call *policy.Call, why string) verdict {
	v := ruled(call, nil, &policy.Ruling{Reason: policy.PolicyDenied, Rule: "protect-guard", Firm: true, Why: why + ", so it runs only where the owner can approve it"})
	if !j.chat.ownerCanAnswer() {
		return v
	}
	return v.question(v.Rule, why, "", session.Grant{})
}

// askAboutPin returns the questions about a pinned skill that come before any call under it.
func (j *judge) askAboutPin(call *policy.Call, m *activeSkill) []verdict {
	return append(j.askAboutChange(call, m), j.askAboutNetwork(call, m)...)
}

// askAboutNetwork asks whether to go on with a skill that could not be checked for revocation.
func (j *judge) askAboutNetwork(call *policy.Call, m *activeSkill) []verdict {
	if !m.unconfirmed {
		return nil
	}
	why := "the network cannot be reached, so ClawGuard cannot check whether the skill " + shown(m.ID) + " has been revoked"
	v := ruled(call, m, Refusal(errors.New(why)))
	return []verdict{v.question(v.Rule, why, "goes on without that check, for every pinned skill, "+forSession, session.Grant{Offline: true})}
}

// offerToOwner turns the denial of a skill from an earlier turn into a question. It then also
// returns the skill that stands in for that one, and judges the rest of the call.
func (j *judge) offerToOwner(ctx context.Context, call *policy.Call, v verdict) (_ verdict, standIn *activeSkill) {
	m := v.by
	switch {
	case j.chat == nil, m.refusal == nil && v.Firm && v.Reason != policy.FetchError: // it is the call that is at fault
		return v, nil
	case m.loaded.Turn == j.chat.Session.Turn, v.Firm && !j.chat.ownerCanAnswer():
		return j.adviseOwner(call, v), nil
	case v.Reason == policy.InBlockedTools:
		return j.offerToLiftBlock(call, v)
	}
	ended := skill.Loaded{ID: m.ID, Turn: m.loaded.Turn, Ended: true}
	m.successor = j.prepare(ctx, &ended)
	m.successor.muted = m.muted
	why := fmt.Sprintf("the skill %s, from earlier in this chat, can no longer be used: %s", shown(m.ID), cmp.Or(unusable[v.Reason], v.Why))
	return v.question("earlier skill", why, "ends its grants, and holds the rest of this chat to the project",
		session.Grant{Release: []string{m.Dir}, Activate: []skill.Loaded{ended}}), m.successor
}

// unusable says briefly why a skill can no longer be used.
var unusable = map[policy.Reason]string{
	policy.SkillRevoked:         "it has been revoked",
	policy.ManifestTampered:     "it is no longer what was pinned",
	policy.SessionLimitExceeded: "it has made all the calls that it allows itself",
}

func (j *judge) offerToLiftBlock(call *policy.Call, v verdict) (_ verdict, standIn *activeSkill) {
	m := v.by
	standIn = newActiveSkill(m.Resolved, m.account)
	standIn.loaded, standIn.muted, standIn.Declaration = m.loaded, m.muted, m.terms.withProject()
	standIn.Declaration.BlockedTools = nil
	key := j.keyOf(m, call)
	if slices.Contains(j.chat.Session.Granted.Calls, key) {
		return ruled(call, m, &policy.Ruling{Effect: policy.Allow, Rule: "approved"}), standIn
	}
	why := fmt.Sprintf("the skill %s, from earlier in this chat, blocks %s", shown(m.ID), shown(v.Rule))
	return v.question("earlier skill", why, "allows this call, and the same again "+forSession, session.Grant{Calls: []string{key}}), standIn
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

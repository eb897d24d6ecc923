package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/set"
)

// verdict is a decision, with where it came from.
type verdict struct {
	policy.Decision
	// by is the skill that it came from, if any, and rules are that skill's.
	by    *activeSkill
	rules *policy.Rules
	// payer is the skill whose limit the call counts against, if any.
	payer *activeSkill
	// approval, if set, is what the owner's yes to a question would change, and yes says so. It finishes "A yes …".
	approval *session.Grant
	yes      string
	// lacks, if set, is the user's grant that would do in place of that yes.
	lacks string
	// denial, if set, is the ruling that a question stands in for. It is what is recorded if the host cannot ask.
	denial *policy.Ruling
}

func ruled(call *policy.Call, by *activeSkill, ruling *policy.Ruling) verdict {
	return verdict{by: by, Decision: policy.Decision{Ruling: ruling, Tool: call.Tool}}
}

// ungranted reports whether a skill only lacks a grant for a call, which another may have.
func (v *verdict) ungranted() bool {
	return v.Reason == policy.NotInAllowedTools || v.Reason == policy.OutOfScope || v.Reason == policy.SessionLimitExceeded
}

// isQuestion reports whether the call waits for a person's yes.
func (v *verdict) isQuestion() bool { return v.Effect == policy.Ask && !v.Waived }

// question turns a verdict into a question about the same action.
func (v verdict) question(rule, why, yes string, approval session.Grant) verdict {
	if v.Ruling != nil && v.Firm {
		v.denial = v.Ruling
	}
	v.Ruling = &policy.Ruling{Effect: policy.Ask, Reason: policy.ConfirmationRequired, Rule: rule, Firm: v.Ruling != nil && v.Firm, Why: why}
	v.yes, v.approval = yes, &approval
	return v
}

// because returns the verdict with another explanation.
func (v verdict) because(why string) verdict {
	v.Ruling = new(*v.Ruling)
	v.Why = why
	return v
}

// strictest returns the verdict that stands. If that is a question, it stands
// for all the questions, and says what each would change.
func strictest(verdicts []verdict) verdict {
	worst := slices.MinFunc(verdicts, byStrictness)
	if !worst.isQuestion() {
		return worst
	}
	var whys []string
	ruling, all := *worst.Ruling, &session.Grant{}
	ruling.Reach = nil
	for _, v := range verdicts {
		if v.isQuestion() && v.approval != nil {
			all.Add(*v.approval)
		}
		if v.isQuestion() {
			ruling.Reach = set.Add(ruling.Reach, v.Reach...)
		}
		if v.isQuestion() && !slices.Contains(whys, v.Why) {
			whys = append(whys, v.Why)
		}
	}
	ruling.Why = strings.Join(whys, ". Also, ")
	worst.Ruling, worst.approval = &ruling, all
	return worst
}

func byStrictness(a, b verdict) int { return cmp.Compare(a.strictness(), b.strictness()) }

// strictness orders verdicts from a denial, through an ask and a waived denial, to
// an allow. Of two denials a firm one comes first, and of two allows a skill's.
func (v *verdict) strictness() int {
	switch {
	case v.Waived:
		return 3
	case v.Effect == policy.Deny && v.Firm:
		return 0
	case v.Effect != policy.Allow:
		return 1 + int(v.Effect)
	case v.by != nil:
		return 4
	}
	return 5
}

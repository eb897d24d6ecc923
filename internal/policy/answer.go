package policy

import (
	"cmp"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Answer is a decision as it is printed, or sent to a client.
type Answer struct {
	Tool    string `json:"tool"`
	Effect  Effect `json:"effect"`
	Reason  Reason `json:"reason"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// Strict is the effect in strict mode, where another mode lets the call run.
	Strict *Effect `json:"strictEffect,omitempty"`
	// Params are what the call would run with, if the policy rewrites them.
	Params  map[string]any `json:"params,omitempty"`
	Actions []Explained    `json:"actions,omitempty"`
}

// Explained is one action of a call.
type Explained struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Effect   Effect `json:"effect"`
	Rule     string `json:"rule"`
	Verdict  string `json:"verdict"`
}

// AnswerOf describes a decision, and the steps that led to it if any are given.
func AnswerOf(d Decision, steps []Step) Answer {
	got := Answer{Tool: d.Tool, Effect: d.Effect, Reason: d.Reason, Rule: d.Rule, Message: d.Message()}
	if d.Waived {
		got.Effect, got.Strict = Allow, new(d.Effect)
	}
	for _, step := range steps {
		ruling := step.Ruling()
		if ruling == nil && step.Role == action.Mention {
			continue // an ordinary word of a command
		}
		ruling = cmp.Or(ruling, &Ruling{Effect: Allow})
		got.Actions = append(got.Actions, Explained{step.Kind.String(), cmp.Or(describeStep(step), d.Tool), ruling.Effect, ruling.Rule, step.Verdict()})
	}
	return got
}

// describeStep shows more than a record does, since the person asking wrote the call.
func describeStep(step Step) string {
	if len(step.Argv) == 0 || step.Unknown {
		return step.Resource()
	}
	var words []string
	for _, word := range step.Argv {
		if word.Unknown {
			word.Text += "…"
		}
		words = append(words, word.Text)
	}
	return strings.Join(words, " ")
}

package cli

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
)

func (a *app) printAnswer(got policy.Answer) {
	if a.json {
		a.object(got)
		return
	}
	a.verdictf(strings.ToUpper(got.Effect.String()), 5, "  %s", strings.TrimSpace(string(got.Reason)+"  "+got.Message))
	for _, step := range got.Actions {
		a.linef("  %-5s  %-13s  %s  (%s)", step.Effect, step.Action, step.Resource, step.Verdict)
	}
	if got.Params != nil {
		a.linef("  it runs as the argument list %q", got.Params["argv"])
	}
}

package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

// outcomes says what the guard does about each sort of reach, from the most pressing.
var outcomes = []struct {
	outcome verify.Outcome
	meaning string
}{
	{verify.Unguarded, "the host runs this itself, and the guard does not see it"},
	{verify.Protected, "a built-in protection covers this, whatever the skill declares"},
	{verify.Denied, "the skill's own declaration rules this out"},
	{verify.Confined, "its code runs in the sandbox, which refuses this unless you agree"},
	{verify.Asked, "you are asked when the agent gets to this"},
	{verify.Declared, "allowed once you have agreed to the skill"},
}

// distinct returns each reach once for each outcome, at the place where code or prose asks for it if any does.
func distinct(all []verify.Reach) (list []verify.Reach) {
	at := map[[2]string]int{}
	for _, r := range all {
		key := [2]string{cmp.Or(r.Entry, r.What), string(r.Guard)}
		if i, seen := at[key]; !seen {
			at[key], list = len(list), append(list, r)
		} else if list[i].From == verify.FromDeclaration {
			list[i] = r
		}
	}
	return list
}

// printReach says what a skill can reach, and what the guard will do about it.
func (a *app) printReach(report *verify.Report) {
	const most = 25
	all := distinct(report.Reach)
	switch {
	case report.HeldTo == verify.ListTerms:
		a.linef("  It is held to its closed list, and denied all else.")
	case len(all) == 0:
		a.linef("  It works in the project, and nothing was found that reaches beyond it.")
	default:
		a.linef("  It works in the project. Beyond that:")
	}
	for _, group := range outcomes {
		list := slices.DeleteFunc(slices.Clone(all), func(r verify.Reach) bool { return r.Guard != group.outcome })
		if len(list) == 0 {
			continue
		}
		slices.SortStableFunc(list, func(a, b verify.Reach) int { return urgency(b) - urgency(a) })
		a.linef("  %s: %s", group.outcome, group.meaning)
		for _, r := range list[:min(len(list), most)] {
			a.linef("    %s", reachText(r))
		}
		if len(list) > most {
			a.linef("    and %d more, which --json lists", len(list)-most)
		}
	}
}

// urgency puts what is risky first, and examples last.
func urgency(r verify.Reach) int {
	switch {
	case r.Example:
		return 0
	case r.Risk == "":
		return 1
	}
	return 2
}

func reachText(r verify.Reach) string {
	text := r.What
	if r.Example {
		text = "in an example, " + text
	} else if r.Risk != "" {
		text = fmt.Sprintf("%s (risky: %s)", text, r.Risk)
	}
	return (&manifest.Problem{File: r.File, Line: r.Line, Message: text}).Error()
}

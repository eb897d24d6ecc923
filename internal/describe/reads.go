package describe

import (
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// OnlyPrints reports whether a step is a command such as `cat FILE` or `sed -n 1,200p FILE`.
func OnlyPrints(step *policy.Step) bool { return programs.OnlyPrints(&step.Action) }

// OnlyReads reports whether a command prints or lists some files, and does nothing else.
func OnlyReads(steps []policy.Step) bool {
	reads := func(step policy.Step) bool {
		return step.Kind == action.Read && step.Role != action.Mention && step.Path != "" || programs.Listed(&step.Action) != nil
	}
	doesMore := func(step policy.Step) bool { return step.Role != action.Mention && !OnlyPrints(&step) && !reads(step) }
	return slices.ContainsFunc(steps, reads) && !slices.ContainsFunc(steps, doesMore)
}

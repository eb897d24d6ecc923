// Package suggest drafts the narrowest policy or declaration that allows what
// audit mode has seen. A guard calls [Note] for each call that runs, and [Draft]
// reads those notes.
//
// A note is an allowed [audit.Record] in the private folder "actions" of the
// audit log, and is never uploaded. Its rule is the action's kind. Its resource
// is a path, a host, a skill or agent, or else a program and perhaps its first
// argument, one a line, with a last line of "*" if more may follow. Its reason,
// if any, is one of the marks below.
package suggest

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// The marks of a note.
const (
	markBuiltin = "builtin" // a command that starts nothing
	markUnknown = "unknown" // only a grant of the whole kind would cover it
)

func notes(log *audit.Log) *audit.Log { return audit.Open(filepath.Join(log.Dir(), "actions")) }

// Note keeps each action of a call, if the mode let it run and asks for a record.
// The event describes the call, and explain reads it, as [policy.Rules.Explain] does.
func Note(log *audit.Log, event audit.Event, decision policy.Decision, explain func() []policy.Step) error {
	if !decision.Allowed() || !decision.Waived && !policy.Mode(event.Mode).RecordsAll() {
		return nil
	}
	steps := explain()
	runs := slices.ContainsFunc(steps, func(step policy.Step) bool { return step.Kind == action.Exec })
	kept := notes(log)
	for _, step := range steps {
		if step.Role == action.Mention || step.Role == action.Variable || step.Protection != nil && step.Protection.Effect != policy.Allow {
			continue
		}
		event.Rule = step.Kind.String()
		event.Resource, event.Reason = describe(&step.Target, event.Tool)
		if step.Kind == action.Use && runs { // a shell under another name
			event.Reason = markUnknown
		}
		kept.Observe(event)
	}
	return kept.Close()
}

func describe(t *policy.Target, tool string) (resource, mark string) {
	switch {
	case t.Kind == action.Use && (tool == "Skill" || tool == "Agent" || tool == "Task"):
		return t.Target, ""
	case t.Kind == action.Use:
		return "", ""
	case t.Unknown || t.Role == action.ByName || t.Role == action.Loader:
		return t.Resource(), markUnknown
	case t.Kind != action.Exec:
		return t.Resource(), ""
	case len(t.Argv) == 0 || t.Argv[0].Unknown || strings.Contains(t.Argv[0].Text, "\n"):
		return t.Resource(), markUnknown
	case t.Role == action.Builtin:
		mark = markBuiltin
	}
	located := func(word string) string {
		if t.Dir == "" || path.IsAbs(word) || !strings.Contains(word, "/") {
			return word
		}
		return path.Join(filepath.ToSlash(t.Dir), word)
	}
	words, program := []string{located(t.Argv[0].Text)}, path.Base(t.Argv[0].Text)
	if len(t.Argv) > 1 && !t.Argv[1].Unknown && !strings.ContainsAny(t.Argv[1].Text, "\n=") {
		switch first := t.Argv[1].Text; {
		case programs.NotedWithScript.Has(program) && (!strings.HasPrefix(first, "-") || len(first) == 2):
			words = append(words, located(first))
		case programs.NotedWithSubcommand.Has(program):
			words = append(words, throughSubcommand(t.Argv[1:])...)
		}
	}
	if len(t.Argv) > len(words) {
		words = append(words, "*")
	}
	return strings.Join(words, "\n"), mark
}

// throughSubcommand returns the first argument or, after options such as those of
// `git -C site status`, all up to the subcommand.
func throughSubcommand(args []action.Word) (words []string) {
	for _, word := range args {
		if word.Unknown || strings.ContainsAny(word.Text, "\n=") {
			break
		}
		isFolder := len(words) > 0 && words[len(words)-1] == "-C"
		words = append(words, word.Text)
		if !isFolder && word.Text != "-C" && word.Text != "--no-pager" {
			break
		}
	}
	return words
}

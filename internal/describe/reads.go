package describe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// OnlyPrints reports whether a step is a command such as `cat FILE` or `sed -n 1,200p FILE`.
func OnlyPrints(step *policy.Step) bool {
	argv := step.Argv
	if step.Kind != action.Exec || len(argv) == 0 {
		return false
	} else if len(argv) >= 3 && argv[0].Text == "sed" && argv[1].Text == "-n" && strings.Trim(argv[2].Text, "0123456789,$") == "p" {
		return !argv[2].Unknown && !argv[1].Unknown && hasOnly("", argv[3:])
	}
	options, known := programs.PrintsWith(argv[0].Text)
	return (known || argv[0].Text == "cd" && step.Role == action.Builtin) && hasOnly(options+"0123456789", argv)
}

// hasOnly reports whether all the words are known, and hold no options but these letters.
func hasOnly(letters string, words []action.Word) bool {
	return !slices.ContainsFunc(words, func(word action.Word) bool {
		return word.Unknown || strings.HasPrefix(word.Text, "-") && strings.Trim(word.Text[1:], letters) != ""
	})
}

// AsRead returns the call of a reading tool that does what a command does, or nil
// if the command does more than print and list files.
func AsRead(steps []policy.Step) *policy.Call {
	tool, paths := "Read", []string(nil)
	for i := range steps {
		switch step := &steps[i]; {
		case step.Role == action.Mention, OnlyPrints(step):
		case step.Kind == action.Read && step.Path != "":
			if paths = append(paths, step.Path); step.Recursive {
				tool = "Grep"
			}
		case step.Kind == action.Exec && len(step.Argv) > 0 && step.Argv[0].Text == "ls" && step.Dir != "" && hasOnly("1aAlh", step.Argv):
			paths = append(paths, listed(step)...)
		default:
			return nil
		}
	}
	if paths == nil {
		return nil
	}
	// What a search would print has been judged on the command itself.
	return &policy.Call{Tool: tool, Params: map[string]any{"paths": paths, "output_mode": "count"}}
}

// listed returns what an ls lists.
func listed(step *policy.Step) (paths []string) {
	for _, word := range step.Argv[1:] {
		if filepath.IsAbs(word.Text) {
			paths = append(paths, word.Text)
		} else if !strings.HasPrefix(word.Text, "-") {
			paths = append(paths, step.Dir+"/"+word.Text)
		}
	}
	if paths == nil {
		return []string{step.Dir}
	}
	return paths
}

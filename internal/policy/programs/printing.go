package programs

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// OnlyPrints reports whether a program does no more than print files, as `cat FILE` and
// `sed -n 1,200p FILE` do. So does `cd`, which may come before one.
func OnlyPrints(a *action.Action) bool {
	argv := a.Argv
	if a.Kind != action.Exec || len(argv) == 0 {
		return false
	}
	if len(argv) >= 3 && argv[0].Text == "sed" && argv[1].Text == "-n" && strings.Trim(argv[2].Text, "0123456789,$") == "p" {
		return hasOnly("n", argv[:3]) && hasOnly("", argv[3:])
	}
	options, known := PrintsWith(argv[0].Text)
	return (known || argv[0].Text == "cd" && a.Role == action.Builtin) && hasOnly(options+"0123456789", argv)
}

// Listed returns the files and folders that a plain `ls` lists, or nil for any other action.
func Listed(a *action.Action) (names []string) {
	if a.Kind != action.Exec || len(a.Argv) == 0 || a.Argv[0].Text != "ls" || a.Dir == "" || !hasOnly("1aAlh", a.Argv) {
		return nil
	}
	for _, word := range a.Argv[1:] {
		if !strings.HasPrefix(word.Text, "-") {
			names = append(names, word.Text)
		}
	}
	if names == nil {
		return []string{"."}
	}
	return names
}

// hasOnly reports whether all the words are known, and hold no options but these letters.
func hasOnly(letters string, words []action.Word) bool {
	return !slices.ContainsFunc(words, func(word action.Word) bool {
		return word.Unknown || strings.HasPrefix(word.Text, "-") && strings.Trim(word.Text[1:], letters) != ""
	})
}

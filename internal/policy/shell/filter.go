package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

var (
	// jqReaches matches the parts of a jq program that read the environment or a file.
	jqReaches = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^."\w])(env|ENV|import|include|modulemeta|get_search_list)\b`)
	})
	// awkReaches does the same for awk, which can also write and run. After a print, > and | redirect.
	awkReaches = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)system|getline|extension|ENVIRON|ARG[CV]|SYMTAB|PROCINFO|@|\\\r?\n|print.*[>|]`)
	})
	// streams are the files that a filter may name. The last stands for <(…).
	streams = []string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/63"}
)

// onlyFilters reports whether a program that names no file does no more than turn its input into output.
func (r *reader) onlyFilters(p *programs.Program, args []string) bool {
	if !p.Filter || args[0] != programs.BaseName(args[0]) || r.disk.held || r.hasSearchSettings() {
		return false
	}
	a := parseArguments(p, args[1:], false)
	isOdd := func(operand string) bool {
		return mayBeOption(operand) || isSplit(operand) || isDevice(operand) && !slices.Contains(streams, operand)
	}
	if a.unlisted != "" || a.has("unsure") || a.has("text") || slices.ContainsFunc(a.values("number"), isNoNumber) ||
		a.has("from-file") || a.has("pattern-file") || slices.ContainsFunc(a.operands, isOdd) {
		return false
	}
	// On some systems the first operand ends the options, and a later option's value is then a file.
	if !p.Exact {
		isName := func(arg string) bool {
			return !strings.HasPrefix(arg, "-") && !isDigits(arg) && !slices.Contains(a.operands, arg)
		}
		if rest := parseArguments(p, args[1:], true).operands; !r.spend(len(rest)*len(a.operands)/bytesPerStep) || slices.ContainsFunc(rest, isName) {
			return false
		}
	}
	scripts := a.values("pattern")
	if scripts == nil {
		scripts = a.operands
	}
	script := strings.Join(scripts, "\n")
	switch p.Implied {
	case "sed":
		return known(script) && !a.has("edit")
	case "assignments":
		return known(script) && !a.has("extension") && !awkReaches().MatchString(script) && !slices.ContainsFunc(a.values("mention"), awkReaches().MatchString)
	case "jq":
		return known(script) && !jqReaches().MatchString(script)
	}
	return true
}

// hasSearchSettings reports whether the line has set a variable from which a search takes further options.
func (r *reader) hasSearchSettings() bool {
	return slices.ContainsFunc([]string{"GREP_OPTIONS", "RIPGREP_CONFIG_PATH", "ACK_OPTIONS", "ACKRC"}, func(name string) bool { return r.get(name) != nil })
}

// unmarkFilters makes ordinary programs of the filters among some actions, as they may be reading a file.
func unmarkFilters(actions []action.Action) {
	for i := range actions {
		if a := &actions[i]; a.Filter {
			a.Role, a.Filter = action.Direct, false
		}
	}
}

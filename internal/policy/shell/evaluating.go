package shell

import (
	"slices"
	"strings"
)

// The builtins in this file can take their arguments as code, or as names of variables.

func (r *reader) trap(args []string) {
	flags, _, args := builtinOptions(args, "")
	if flags != "" || len(args) == 0 || len(args) == 1 && known(args[0]) || args[0] == "-" || args[0] == "" {
		return
	}
	st, saved := r.st, r.scope
	r.scope = scope{level: saved.level, calls: saved.calls}
	after := r.all(r.script(args[0]))
	r.st, r.scope = st, saved
	r.spend(len(r.scope.traps))
	if !slices.Contains(r.scope.traps, args[0]) {
		r.scope.traps = append(slices.Clip(r.scope.traps), args[0])
	}
	// A trap that runs between commands must leave the shell as it found it.
	between := slices.ContainsFunc(args[1:], func(signal string) bool {
		return !known(signal) || slices.Contains([]string{"DEBUG", "ERR", "RETURN", "CHLD", "SIGCHLD"}, strings.ToUpper(signal))
	})
	if between && slices.ContainsFunc(after, func(end *state) bool { return !r.same(end, st) }) {
		r.opaque("commands after a trap that changes the shell")
	}
}

// test reads the arguments of test and [, where -v evaluates a subscript.
func (r *reader) test(args []string) {
	for i := 1; i < len(args); i++ {
		if args[i-1] == "-v" || args[i-1] == "-R" || mayBeOption(args[i-1]) {
			r.reference(args[i])
		}
	}
	for _, arg := range args {
		if isSplit(arg) && (holes(arg)&computed != 0 || strings.Contains(knownPart(arg), "[")) {
			r.opaque("a test of the unquoted " + arg)
		}
	}
}

func (r *reader) printf(args []string) {
	if len(args) == 0 {
		return
	}
	if first := args[0]; strings.HasPrefix(first, "-v") {
		_, values, _ := builtinOptions(args, "v")
		r.assignNamed(values['v'], someText)
	} else if mayBeOption(first) && holes(first)&computed != 0 && (isSplit(first) || len(args) > 1 && !strings.HasSuffix(first, `\n`)) {
		r.opaque("printf with the options " + first)
	}
	// %n stores a count in the variable that an argument names.
	if slices.ContainsFunc(args[:min(3, len(args))], func(arg string) bool { return strings.Contains(arg, "%n") }) {
		for _, arg := range args[1:] {
			r.maySetToNumber(arg)
		}
	}
}

// input reads the builtins that set variables to what they find at run time.
func (r *reader) input(name string, args []string) {
	switch name {
	case "read":
		_, values, names := builtinOptions(args, "adinNptu")
		if list, ok := values['a']; ok {
			names = append(slices.Clip(names), list+"[0]")
		}
		for _, target := range names {
			r.assignNamed(target, someText)
		}
	case "getopts":
		if len(args) > 1 {
			r.assignNamed(args[1], someText)
		}
	case "wait":
		if _, values, _ := builtinOptions(args, "p"); values['p'] != "" {
			r.assignNamed(values['p'], someNumber)
		}
	default:
		_, values, names := builtinOptions(args, "dnOsuCc")
		if callback, ok := values['C']; ok {
			r.script(callback + " " + someText)
		}
		r.assignNamed(append(slices.Clip(names), "MAPFILE")[0]+"[0]", someText)
	}
}

// redefiningBuiltin reads the builtins that can change what a name runs, or run text.
func (r *reader) redefiningBuiltin(name string, args []string) {
	flags, _, rest := builtinOptions(args, "")
	hidden := slices.ContainsFunc(rest, mayBeOption)
	switch name {
	case "alias":
		for _, arg := range rest {
			if _, text, ok := strings.Cut(arg, "="); ok || !known(arg) {
				st := r.st
				r.script(text + " " + someText)
				r.st = st
			}
		}
		return
	case "hash":
		hidden = hidden || strings.Contains(flags, "p")
	case "jobs":
		hidden = hidden || strings.Contains(flags, "x")
	case "compgen", "complete":
		hidden = hidden || slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "CFWV")
		})
	default:
		hidden = len(rest) > 0 || name == "fc"
	}
	if hidden {
		r.opaque("what " + name + " makes the shell run")
	}
}

package shell

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// findValues counts the values of a test or action of find.
func findValues(arg string) int {
	switch arg {
	case "-fprintf":
		return 2
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-lname", "-ilname", "-regex", "-iregex",
		"-regextype", "-type", "-xtype", "-maxdepth", "-mindepth", "-size", "-perm", "-user", "-group", "-uid", "-gid",
		"-mtime", "-atime", "-ctime", "-mmin", "-amin", "-cmin", "-used", "-links", "-inum", "-samefile", "-fstype",
		"-anewer", "-cnewer", "-printf", "-fprint", "-fprint0", "-fls", "-files0-from", "-context", "-D":
		return 1
	}
	if strings.HasPrefix(arg, "-newer") {
		return 1
	}
	return 0
}

// mayInjectOption reports whether a word that is known only at run time can be made to hold an option.
func mayInjectOption(word string) bool {
	if known(word) {
		return false
	}
	return holes(word)&computed != 0 && isSplit(word) || strings.Contains(" "+knownPart(word), " -")
}

func (r *reader) find(args []string) {
	follows := slices.Contains(args, "-L") || slices.Contains(args, "-follow") || !slices.Contains(args, "-type")
	for len(args) > 0 && (slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s", "--"}, args[0]) || strings.HasPrefix(args[0], "-O")) {
		args = args[1:]
	}
	if len(args) > 2 && args[0] == "-D" {
		args = args[2:]
	}
	count := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if count < 0 {
		count = len(args)
	}
	roots := args[:count]
	if count == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		r.path(root, listingAll)
	}
	picks := r.findPicks(args[count:])
	r.finds(roots, func(root string) action.Files { return action.Files{Picks: picks(root), Follows: follows} })
	found := r.found
	var globs []string
	runs, unknown := false, false
	for i := 0; i < len(args) && r.spend(1); i++ {
		arg := args[i]
		values := args[i+1 : min(len(args), i+1+findValues(arg))]
		if mayInjectOption(arg) || slices.ContainsFunc(values, func(v string) bool { return isSplit(v) && mayInjectOption(v) }) ||
			unknown && (arg == ";" || arg == "+") {
			r.opaque("what find may be told to run at run time")
		}
		unknown = unknown || strings.HasPrefix(arg, "\x00")
		switch arg {
		case "-exec", "-execdir", "-ok", "-okdir":
			end := commandEnd(args, i)
			values, runs = args[i+1:min(end+1, len(args))], true
			st := r.st
			if strings.HasSuffix(arg, "dir") {
				r.setDir("")
			}
			r.startOnFound(args[i+1:end], roots, "{}")
			r.st, r.found, r.justListed = st, found, false
		case "-delete":
			for _, root := range roots {
				r.path(root, writing.deep(true).removing())
			}
			runs = true
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			if len(values) > 0 {
				r.path(values[0], writing)
			}
		case "-files0-from":
			r.optionEffects(&arguments{options: []given{{"list", strings.Join(values, "")}}})
		case "-name", "-iname", "-path", "-ipath", "-wholename":
			negated := i > 0 && (args[i-1] == "!" || args[i-1] == "-not")
			if !negated && (i+2 >= len(args) || args[i+2] != "-prune") {
				globs = append(globs, values...)
			}
		}
		i += len(values)
	}
	for _, root := range roots {
		for _, glob := range globs {
			if runs && r.spend(1) {
				r.searchGlob(root, glob)
			}
		}
	}
}

// startOnFound starts a command in which each marker stands for a path under one of the roots.
func (r *reader) startOnFound(args, roots []string, markers ...string) {
	found := someText
	if len(roots) == 1 && known(roots[0]) && roots[0] != "." {
		found = hole{kind: computed, guess: under(roots[0], "x")}.String()
	}
	args = slices.Clone(args)
	for i := range args {
		for _, marker := range markers {
			if r.spend(strings.Count(args[i], marker) * len(found) / bytesPerStep) {
				args[i] = replaceKnown(args[i], marker, found)
			}
		}
	}
	r.start(command{args: args})
}

func (r *reader) fd(p *programs.Program, args []string) {
	var own []string
	var commands [][]string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, first, attached := strings.Cut(arg, "=")
		if letter := strings.IndexAny(arg, "xXetEdcjSo"); len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && letter > 0 && arg[letter]|0x20 == 'x' {
			name, first, attached = "--exec", strings.TrimPrefix(arg[letter+1:], "="), letter+1 < len(arg)
		}
		if name != "--exec" && name != "--exec-batch" {
			own = append(own, arg)
			if isSplit(arg) && mayInjectOption(arg) {
				r.opaque("what fd may be told to run at run time")
			}
			continue
		}
		var started []string
		if attached {
			started = append(started, first)
		}
		for i++; i < len(args) && args[i] != ";"; i++ {
			started = append(started, args[i])
		}
		if !slices.ContainsFunc(started, func(arg string) bool { return strings.Contains(arg, "{") }) {
			started = append(started, "{}")
		}
		commands = append(commands, started)
	}
	a := parseArguments(p, own, false)
	r.optionEffects(&a)
	roots := slices.Concat(a.operands[min(1, len(a.operands)):], a.values("root"))
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		r.path(root, listingAll)
		if len(commands) > 0 && len(a.operands) > 0 {
			r.searchGlob(root, strings.NewReplacer(`\`, "", "^", "", "$", "").Replace(a.operands[0]))
		}
	}
	r.finds(roots, func(root string) action.Files { return r.fdFiles(&a, root) })
	found := r.found
	for _, started := range commands {
		r.found = found
		r.startOnFound(started, roots, "{}", "{/}", "{//}", "{.}", "{/.}")
	}
}

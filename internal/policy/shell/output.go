package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// systemFacts lists commands whose output the line cannot steer.
var systemFacts = [...]string{"mktemp", "mktemp -d", "whoami", "hostname", "uname", "uname -s", "uname -m", "gh auth token", showTop}

const showTop = "git rev-parse --show-toplevel"

// substitute reads a command substitution, and returns what is known of its output.
func (r *reader) substitute(stmts []*syntax.Stmt) string {
	from, globbed := len(r.out), r.globbed
	r.capturing++
	r.subshell(r.st.alone(), stmts...)
	r.capturing--
	r.noteSources(r.out[from:])
	r.globbed = globbed
	if len(stmts) != 1 || r.err != nil {
		return someText
	}
	if r.inScript() {
		if place, ok := r.located(stmts[0], r.out[from:]); ok {
			return place
		}
	}
	// The stages of a pipeline are looked at from the last, past those that pass numbers on.
	var stages []*syntax.Stmt
	s := stmts[0]
	for {
		link, ok := s.Cmd.(*syntax.BinaryCmd)
		if !ok || link.Op != syntax.Pipe {
			break
		}
		stages, s = append(stages, link.Y), link.X
	}
	stages = append(stages, s)
	for _, stage := range stages {
		call, ok := stage.Cmd.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || r.get(call.Args[0].Lit()+"()") != nil || slices.ContainsFunc(stage.Redirs, joinsOutput) {
			return someText
		}
		args := make([]string, len(call.Args))
		for i, word := range call.Args {
			if args[i], ok = r.constant(word); !ok {
				args[i] = someWords
				if _, quoted := word.Parts[0].(*syntax.DblQuoted); quoted && len(word.Parts) == 1 {
					args[i] = someText
				}
			}
		}
		if printsNumbers(args) {
			return someNumber
		}
		if len(stages) == 1 && len(call.Assigns) == 0 && setsUpShell(args) {
			return shellSetup
		}
		if len(stages) == 1 && len(call.Assigns) == 0 && strings.Join(args, " ") == showTop {
			if top, ok := r.checkoutTop(); ok {
				return top
			}
		}
		if len(stages) == 1 && len(call.Assigns) == 0 && slices.Contains(systemFacts[:], strings.Join(args, " ")) {
			return hole{kind: inherited}.String()
		}
		if len(stages) == 1 && len(stage.Redirs) == 0 && len(call.Assigns) == 0 {
			return r.printed(args[0], r.out[from:])
		}
		if !keepsNumbers(args) {
			break
		}
	}
	return someText
}

// shellSetup is the output of a command in [programs.SetUpShell].
var shellSetup = hole{kind: computed, name: "(...)"}.String()

// setsUpShell reports whether a command is one of those, with no argument that it could print as code.
func setsUpShell(args []string) bool {
	isOdd := func(arg string) bool { return !known(arg) || strings.ContainsAny(arg, shellSyntax+" \t") }
	return !slices.ContainsFunc(args, isOdd) && args[0] != "" && programs.Parse(toWords(args)).Is(programs.SetUpShell) != nil
}

// checkoutTop returns the top of the checkout round the current folder, unless the line may have changed which that is.
func (r *reader) checkoutTop() (string, bool) {
	changes := func(a action.Action) bool {
		return len(a.Argv) > 0 && (programs.Parse(a.Argv).Is("git/init git/clone git/worktree git/submodule git/config") != nil ||
			slices.ContainsFunc(a.Env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_") }))
	}
	if r.inScript() || r.st.dir == "" || len(r.disk.links)+len(r.disk.copies) > 0 || !r.spend(statCost+len(r.out)) || slices.ContainsFunc(r.out, changes) {
		return "", false
	}
	dir, err := filepath.EvalSymlinks(r.st.dir)
	if err != nil {
		return "", false
	}
	top, found := checkout.Top(dir)
	return filepath.ToSlash(top), found
}

func joinsOutput(rd *syntax.Redirect) bool { return rd.Op == syntax.DplOut || rd.Op == syntax.DplIn }

// printed returns what the last of some actions prints, where that follows from its arguments.
func (r *reader) printed(program string, actions []action.Action) string {
	if len(actions) == 0 {
		return someText
	}
	argv := actions[len(actions)-1].Argv
	if len(argv) == 0 || argv[0].Text != program {
		return someText
	}
	var args []string
	for _, word := range argv[1:] {
		if word.Text == "--" && program == "dirname" && r.inScript() {
			continue
		}
		if word.Unknown || strings.HasPrefix(word.Text, "-") || word.Text == "" || strings.Contains(word.Text, "\n") {
			return someText
		}
		args = append(args, word.Text)
	}
	switch {
	case program == "pwd" && r.st.dir != "" && r.st.modes&physical == 0:
		return r.st.dir
	case program == "dirname" && len(args) == 1 && path.Clean(args[0]) == args[0]:
		return path.Dir(args[0])
	case program == "basename" && len(args) == 1:
		return path.Base(args[0])
	case program == "basename" && len(args) == 2 && path.Base(args[0]) != args[1]:
		return strings.TrimSuffix(path.Base(args[0]), args[1])
	case program == "echo" || program == "realpath":
		// A name that is put together this way stays unknown, but is held against blocks.
		return hole{kind: computed, guess: strings.Join(args, " ")}.String()
	}
	return someText
}

// printsNumbers reports whether a command prints nothing but numbers.
func printsNumbers(args []string) bool {
	rest := args[1:]
	operands := 0
	for _, arg := range rest {
		if isSplit(arg) && args[0] != "seq" {
			return false
		}
		if !strings.HasPrefix(arg, "-") {
			operands++
		}
	}
	has := func(options ...string) bool {
		return slices.ContainsFunc(rest, func(arg string) bool { return slices.Contains(options, arg) })
	}
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(rest, func(arg string) bool { return !test(arg) })
	}
	switch args[0] {
	case "nproc":
		return true
	case "wc":
		return all(func(arg string) bool { return len(arg) == 2 && arg[0] == '-' })
	case "seq":
		return len(rest) <= 3 && len(rest) > 0 && isNumber(rest[0]) && all(func(arg string) bool { return isNumber(arg) || !known(arg) })
	case "id":
		return len(rest) == 1 && has("-u", "-g")
	case "date":
		return has("+%s", "+%s%N", "+%s%3N", "+%Y", "+%m", "+%d", "+%H", "+%M", "+%S", "+%u", "+%j", "+%Y%m%d")
	case "grep":
		return has("-c") && operands <= 2 && all(func(arg string) bool {
			return len(arg) == 0 || arg[0] != '-' || len(arg) == 2 && strings.Contains("civEFw", arg[1:])
		})
	case "stat":
		return len(rest) <= 3 && has("-c%s", "-f%z", "%s", "%z", "%Y", "%m") && strings.HasPrefix(rest[0], "-")
	case "git":
		return len(rest) > 1 && rest[0] == "rev-list" && has("--count")
	case "jq":
		return operands <= 2 && len(rest) > 0 && (rest[0] == "length" || strings.HasSuffix(rest[0], "| length") && !strings.Contains(rest[0], "#"))
	}
	return false
}

// keepsNumbers reports whether a filter that is given numbers prints numbers.
func keepsNumbers(args []string) bool {
	return len(args) == 1 && args[0] == "xargs" || len(args) == 3 && args[0] == "tr" && args[1] == "-d"
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// command is a simple command after expansion.
type command struct {
	args []string
	// input is the heredoc or here-string that it reads, if any.
	input *string
	// fed says that its input is surely a pipe or such a text.
	fed bool
	// arrays holds the lists that a declaration assigns, by the index of the argument.
	arrays map[int][]string
}

func (c command) with(args []string) command { return command{args: args, input: c.input, fed: c.fed} }

// simple reads a statement that is one command, in the current state.
func (r *reader) simple(s *syntax.Stmt) flow {
	var c command
	piped := r.stage == s
	var assigns []*syntax.Assign
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		assigns = cmd.Assigns
		if len(cmd.Args) > 0 {
			r.globbed = false
			if r.testsForValue(cmd.Args) {
				r.tested = onlyTested(cmd.Args[2])
			}
			c.args = r.fields(make([]string, 0, len(cmd.Args)), cmd.Args[0])
			if r.globbed {
				r.opaque("a program named by a pattern")
			}
			c.args = r.fields(c.args, cmd.Args[1:]...)
		}
	case *syntax.DeclClause:
		c = r.declaration(cmd)
	}
	if len(c.args) == 0 {
		for _, a := range assigns {
			r.assignment(a, false)
		}
		files := r.redirects(s.Redirs)
		return r.redirected(files, either(r.st.alone()), true)
	}
	files := r.redirects(s.Redirs)
	c.input, c.fed = files.input, files.input != nil || piped && !files.moved
	r.disk.held = r.disk.held || len(files.reads) > 0 && slices.Contains(c.args[:min(len(c.args), 2)], "exec")
	for _, arg := range c.args {
		// The parser takes the {name[i]} of {name[i]}>file for an argument.
		if len(s.Redirs) > 0 && strings.HasPrefix(arg, "{") && strings.HasSuffix(arg, "]}") {
			if name, _, _ := strings.Cut(arg[1:], "["); syntax.ValidName(name) {
				r.assignNamed(arg[1:len(arg)-1], someNumber)
			}
		}
	}
	defer func(outer int32) { r.at = outer }(r.at)
	if r.texts <= 1 {
		r.at = r.placeOf(s, c.args[0])
	}
	p := programs.Lookup(c.args[0])
	wellKnown := p != nil && p.Operands != programs.Wrapped
	if len(assigns) == 0 {
		return r.redirected(files, r.dispatch(c), wellKnown)
	}
	r.scope.level++
	for _, a := range assigns {
		r.assignment(a, true)
	}
	during := r.dispatch(c)
	out := r.closeLevel(during, func() {})
	if isSpecial(c.args[0]) {
		out = r.both(out, during) // a POSIX shell keeps the assignments
	}
	return r.redirected(files, out, wellKnown)
}

// placeOf returns where a statement that starts a program stands in the line, as in [action.Action.At].
func (r *reader) placeOf(s *syntax.Stmt, name string) int32 {
	call, ok := s.Cmd.(*syntax.CallExpr)
	isProgram := builtinOf(name) == notBuiltin && r.get(name+"()") == nil
	if !ok || !isProgram || !r.inLine || len(r.scope.calls) > 0 {
		return 0
	}
	return int32(call.Args[0].Pos().Offset()) + 1
}

// testsForValue reports whether a command is the builtin test, with -n or -z.
func (r *reader) testsForValue(args []*syntax.Word) bool {
	if len(args) < 3 {
		return false
	}
	name, option := args[0].Lit(), args[1].Lit()
	return (name == "[" || name == "test") && (option == "-n" || option == "-z") && r.get(name+"()") == nil
}

// dispatch runs a command as the shell does: a function, else a builtin, else a program.
func (r *reader) dispatch(c command) (out flow) {
	if len(r.functions) > 0 {
		if v := r.get(c.args[0] + "()"); v != nil && len(v.bodies) > 0 {
			st := r.st
			for _, fn := range v.bodies {
				out = r.both(out, r.callFunction(fn, c.args[1:]))
				r.st = st
			}
			if !v.has(maybeUndefined) {
				return out
			}
		}
	}
	return r.both(out, r.builtinOrProgram(c))
}

func (r *reader) builtinOrProgram(c command) flow {
	if builtinOf(c.args[0]) != notBuiltin {
		return r.builtin(c)
	}
	r.program(c)
	if c.args[0] == "mkdir" && r.moves && !r.inScript() && r.madeFolders(c.args[1:]) {
		return flow{ok: r.st.alone()}
	}
	return either(r.st.alone())
}

// start reads a command that another program starts, with no shell between.
func (r *reader) start(c command) {
	if len(c.args) == 0 || !r.enter() {
		return
	}
	defer r.leave()
	switch builtinOf(c.args[0]) {
	case alsoProgram:
		r.exec(action.Builtin, c.args)
	case shellOnly:
		// Some systems have programs named cd or command, which run the builtin.
		st, saved := r.st, r.scope
		r.scope = scope{level: saved.level, calls: saved.calls}
		r.builtin(c)
		r.st, r.scope = st, saved
	default:
		r.program(c)
	}
}

func (r *reader) exec(role action.Role, args []string) {
	a := action.Action{Kind: action.Exec, Role: role, Argv: toWords(args), Dir: r.st.dir, Piped: r.pipes > 0, At: r.at, Env: r.exports()}
	if programs.BaseName(args[0]) == "git" {
		for i, arg := range args {
			if url, ok := withLoginNamed(arg); ok {
				a.Argv[i] = action.Word{Text: url}
			}
		}
	}
	if options := r.implied(args[0]); options != nil {
		a.Implied = toWords(options)
	}
	r.spend(len(args) / 4)
	if name := args[0]; a.Argv[0].Unknown {
		a.Unknown, a.Target = true, describe(name)
	} else if len(r.disk.links) > 0 && strings.Contains(name, "/") {
		if _, linked := r.throughLink(name, r.st.dir, false); linked {
			a.Unknown, a.Target = true, name
		}
	}
	r.emit(a)
}

// program reads a program that is not part of the shell.
func (r *reader) program(c command) {
	at := len(r.out)
	r.exec(action.Direct, c.args)
	if c.input != nil && r.inScript() {
		r.noteHeredoc(*c.input)
	}
	p := programs.Lookup(c.args[0])
	if p == nil {
		r.mentions(c.args[1:])
		r.elsewhere(c)
		r.found = nil
		return
	}
	st := r.st
	r.justListed = false
	r.wellKnown(p, c)
	r.st = st
	r.noteRequest(p, c.args, r.out[at:])
	if r.found != nil && !r.justListed && !programs.KeepLines.Has(p.Name()) {
		r.found = nil
	}
	if p.Filter && r.err == nil && !slices.ContainsFunc(r.out[at+1:], isMoreThanMention) && r.onlyFilters(p, c.args) {
		r.out[at].Role, r.out[at].Filter = action.Builtin, true
	}
}

func isMoreThanMention(a action.Action) bool { return a.Role != action.Mention }

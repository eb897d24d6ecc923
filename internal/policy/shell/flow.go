package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// flow holds the states after a command: where it succeeded, and where it failed.
type flow struct{ ok, failed states }

func either(s states) flow { return flow{s, s} }

func (r *reader) all(f flow) states { return r.union(f.ok, f.failed) }

func (r *reader) both(a, b flow) flow {
	return flow{r.union(a.ok, b.ok), r.union(a.failed, b.failed)}
}

// scope holds the places that a command can jump to in one shell process.
type scope struct {
	loops    []*loop
	calls    []call
	returned *states // nil outside a function
	level    int     // how many sets of local variables are open
	frame    int     // the level of the innermost function
	exits    states
	traps    []string
}

func (r *reader) list(stmts []*syntax.Stmt, in states) flow {
	out := flow{ok: in}
	for _, s := range stmts {
		out = r.stmt(s, r.all(out))
	}
	return out
}

func (r *reader) stmt(s *syntax.Stmt, in states) flow {
	if r.inScript() && r.texts <= 1 && r.line != lineOf(s) {
		return r.onItsLine(s, in)
	}
	if len(in) == 0 {
		// What seems out of reach is judged all the same, but leads nowhere.
		r.subshell(r.st.alone(), s)
		return flow{}
	}
	if !r.enter() {
		return either(in)
	}
	defer r.leave()
	if s.Background {
		waited := *s
		waited.Background = false
		r.subshell(in, &waited)
		return flow{ok: in}
	}
	var out flow
	switch s.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause:
		out = r.each(in, func() flow { return r.simple(s) })
	default:
		if len(s.Redirs) == 0 {
			out = r.compound(s.Cmd, in)
			break
		}
		out = r.each(in, func() flow {
			files := r.redirects(s.Redirs)
			return r.redirected(files, r.compound(s.Cmd, r.st.alone()), false)
		})
	}
	if s.Negated {
		return flow{out.failed, out.ok}
	}
	return out
}

// each calls read once with each state as the current one.
func (r *reader) each(in states, read func() flow) (out flow) {
	r.repeated = r.repeated || len(in) > 1
	for _, r.st = range in {
		out = r.both(out, read())
	}
	return out
}

// expanding returns the states after some words are expanded in each state.
func (r *reader) expanding(in states, expand func()) states {
	return r.each(in, func() flow {
		expand()
		return flow{ok: r.st.alone()}
	}).ok
}

// subshell reads commands whose changes to the state are lost.
func (r *reader) subshell(in states, stmts ...*syntax.Stmt) {
	saved, st := r.scope, r.st
	r.scope = scope{level: saved.level, frame: saved.frame, calls: saved.calls}
	r.runTraps(r.list(stmts, in))
	r.scope, r.st = saved, st
}

// runTraps reads the traps of a shell in each state that it could end in.
func (r *reader) runTraps(end flow) {
	if len(r.scope.traps) == 0 {
		return
	}
	r.repeated = true
	last := r.union(r.all(end), r.scope.exits)
	for _, trap := range r.scope.traps {
		r.each(last, func() flow { return r.script(trap) })
	}
}

func (r *reader) compound(cmd syntax.Command, in states) flow {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		return r.chain(cmd, in)
	case *syntax.Block:
		return r.list(cmd.Stmts, in)
	case *syntax.Subshell:
		r.subshell(in, cmd.Stmts...)
	case *syntax.IfClause:
		return r.branches(cmd, in)
	case *syntax.CaseClause:
		return r.cases(cmd, in)
	case *syntax.WhileClause:
		return r.while(cmd, in)
	case *syntax.ForClause:
		return r.each(in, func() flow { return r.forLoop(cmd) })
	case *syntax.FuncDecl:
		return flow{ok: r.expanding(in, func() { r.define(cmd) })}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			if call, ok := cmd.Stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && strings.HasPrefix(call.Args[0].Lit(), "-") {
				// The parser takes an option for the program. A shell without the keyword runs time itself.
				timed, stmt := *call, *cmd.Stmt
				timed.Args = append([]*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "time"}}}}, call.Args...)
				stmt.Cmd = &timed
				return r.stmt(&stmt, in)
			}
			return r.stmt(cmd.Stmt, in)
		}
	case *syntax.CoprocClause:
		if call, ok := cmd.Stmt.Cmd.(*syntax.CallExpr); ok && (len(call.Assigns) > 0 || len(call.Args) > 0 && strings.Contains(literalText(call.Args[0]), "=")) ||
			cmd.Name != nil && !syntax.ValidName(cmd.Name.Lit()) {
			r.opaque("a coprocess with assignments") // the parser takes the first for a name
		}
		r.subshell(in, cmd.Stmt)
		if cmd.Name != nil {
			in = r.expanding(in, func() { r.assignNamed(r.text(cmd.Name, bare), someNumber) })
		}
	case *syntax.ArithmCmd:
		in = r.expanding(in, func() { r.arithmetic(cmd.X) })
	case *syntax.TestClause:
		in = r.expanding(in, func() { r.condition(cmd.X) })
	default:
		r.opaque("a command of an unknown form")
	}
	return either(in)
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// chain reads a pipeline, or a list joined by && and ||. The parser nests those
// to the left, which is unwound here so that length does not count as depth.
func (r *reader) chain(last *syntax.BinaryCmd, in states) flow {
	links := append(make([]*syntax.BinaryCmd, 0, 8), last)
	first := last.X
	for {
		link, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(link.Op) != isPipe(last.Op) || first.Negated || len(first.Redirs) > 0 {
			break
		}
		links, first = append(links, link), link.X
	}
	slices.Reverse(links)
	if isPipe(last.Op) {
		return r.pipeline(first, links, in)
	}
	out := r.stmt(first, in)
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			out = r.both(flow{failed: out.failed}, r.stmt(link.Y, out.ok))
		} else {
			out = r.both(flow{ok: out.ok}, r.stmt(link.Y, out.failed))
		}
	}
	return out
}

func (r *reader) pipeline(first *syntax.Stmt, links []*syntax.BinaryCmd, in states) flow {
	fed, out := len(r.out), either(in)
	r.capturing++
	r.subshell(in, first)
	r.pipes++
	for i, link := range links {
		from := len(r.out)
		r.stage = link.Y
		if i == len(links)-1 && slices.ContainsFunc(in, func(st *state) bool { return st.modes&lastPipe != 0 }) {
			out = either(r.union(in, r.all(r.stmt(link.Y, in))))
		} else {
			r.subshell(in, link.Y)
		}
		if slices.ContainsFunc(r.out[from:], takesWords) {
			r.noteSources(r.out[fed:from])
			fed = from
		}
	}
	r.pipes--
	r.capturing--
	return out
}

func (r *reader) branches(clause *syntax.IfClause, in states) (out flow) {
	for ; clause != nil; clause = clause.Else {
		cond := r.list(clause.Cond, in)
		out = r.both(out, r.list(clause.Then, cond.ok))
		in = cond.failed
	}
	return r.both(out, flow{ok: in})
}

func (r *reader) cases(clause *syntax.CaseClause, in states) (out flow) {
	in = r.expanding(in, func() { r.text(clause.Word, bare) })
	var fallen states
	for _, item := range clause.Items {
		in = r.expanding(in, func() {
			for _, pattern := range item.Patterns {
				r.text(pattern, bare)
			}
		})
		body := r.list(item.Stmts, r.union(in, fallen))
		out, fallen = r.both(out, body), nil
		switch {
		case item.Op == syntax.Fallthrough:
			fallen = r.all(body)
		case item.Op != syntax.Break:
			in = r.union(in, r.all(body))
		case slices.ContainsFunc(item.Patterns, func(w *syntax.Word) bool { return w.Lit() == "*" }):
			in = nil
		}
	}
	return r.both(out, flow{ok: in})
}

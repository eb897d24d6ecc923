package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// ReadScript is [Read] for a script that is to run later, on any machine. Its
// $0 is name. It never looks at the file system: a glob stays as it is written,
// and every change of folder succeeds.
//
// Each action has its Line. Each variable that comes from the environment is an
// action too, and a program's heredoc is its Target, with ${_} for what is
// known only at run time.
func ReadScript(name, text string, ctx Context) ([]action.Action, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	r := newReader(ctx)
	r.scriptName = name
	r.put("0", &value{items: []string{name}})
	r.put("BASH_SOURCE", &value{items: []string{name}, attrs: array})
	r.shell(text)
	return r.finish()
}

// inScript reports whether [ReadScript] is at work.
func (r *reader) inScript() bool { return r.scriptName != "" }

func lineOf(s *syntax.Stmt) int32 { return int32(s.Pos().Line()) } //nolint:gosec // MaxBytes bounds it

// onItsLine reads one of the script's own statements. Text that the statement
// runs in its turn, as eval does, stays on that line.
func (r *reader) onItsLine(s *syntax.Stmt, in states) flow {
	outer := r.line
	r.line = lineOf(s)
	out := r.stmt(s, in)
	r.line = outer
	return out
}

// noteHeredoc gives the last action the heredoc that it reads.
func (r *reader) noteHeredoc(input string) {
	if last := len(r.out) - 1; r.err == nil && !r.out[last].Unknown {
		r.out[last].Target = fill(input, func(hole) string { return "${_}" })
	}
}

// located returns what the ways in which a script finds its own folder print:
// "cd DIR && pwd", "realpath FILE" and "readlink -f FILE".
func (r *reader) located(s *syntax.Stmt, actions []action.Action) (string, bool) {
	var last action.Action
	for _, a := range actions {
		if len(a.Argv) > 0 {
			last = a
		}
	}
	if link, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		return last.Dir, link.Op == syntax.AndStmt && r.calls(link.X, "cd") && r.calls(link.Y, "pwd") && last.Dir != ""
	}
	if !r.calls(s, "realpath") && !r.calls(s, "readlink") || len(last.Argv) == 0 {
		return "", false
	}
	file := last.Argv[len(last.Argv)-1]
	return file.Text, !file.Unknown && file.Text == r.scriptName && strings.HasPrefix(last.Argv[0].Text, "rea")
}

func (r *reader) calls(s *syntax.Stmt, program string) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == program && r.get(program+"()") == nil
}

package hook

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/set"
)

// runByShell are the words that start a program only when a shell reads them.
var runByShell = []string{".", "source", "eval", "exec", "command", "builtin", "trap", "cd", "pushd"}

// steersStart reports whether a variable makes a shell, or clawguard itself, load code as it starts.
func steersStart(name string) bool {
	return strings.HasPrefix(name, "LD_") || slices.Contains([]string{"BASH_ENV", "ENV", "ZDOTDIR"}, name)
}

// findPrograms returns, for each of some places in a line, the variables that the line surely sets for the
// program that starts there. Places count from 1. It returns nil unless each can be confined alone, by a prefix.
func findPrograms(line string, places []int) map[int][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || places == nil {
		return nil
	}
	found, notPrograms := map[int][]string{}, slices.Clone(runByShell)
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				notPrograms = append(notPrograms, node.Name.Value)
			}
		case *syntax.CmdSubst:
			if node.Backquotes && slices.ContainsFunc(places, func(at int) bool { return holds(node, at) }) {
				return nil // there the shell would read the quotes differently
			}
		case *syntax.Assign:
			if node.Name != nil && steersStart(node.Name.Value) {
				return nil
			}
		case *syntax.CallExpr:
			if len(node.Args) == 0 || slices.Contains(notPrograms, node.Args[0].Lit()) {
				continue
			}
			if at := int(node.Args[0].Pos().Offset()) + 1; slices.Contains(places, at) {
				found[at] = append(setBefore(file, at), namesSet(node.Assigns)...)
			}
		}
	}
	if len(found) != len(places) {
		return nil
	}
	return found
}

func holds(node syntax.Node, at int) bool {
	return int(node.Pos().Offset()) < at && at <= int(node.End().Offset())
}

// setBefore returns the variables that a line has set whenever it gets to a place. One that it
// only may have set could still hold the user's secret.
func setBefore(file *syntax.File, at int) (names []string) {
	var collect func(s *syntax.Stmt, succeeded bool)
	collect = func(s *syntax.Stmt, succeeded bool) {
		if int(s.Pos().Offset()) >= at || s.Background && !holds(s, at) || s.Negated {
			return
		}
		switch cmd := s.Cmd.(type) {
		case *syntax.DeclClause:
			if cmd.Variant.Value == "export" && s.Redirs == nil && !holds(s, at) {
				names = append(names, namesSet(cmd.Args)...)
			}
		case *syntax.CallExpr:
			if len(cmd.Args) == 0 && !holds(s, at) {
				names = append(names, namesSet(cmd.Assigns)...)
			}
		case *syntax.BinaryCmd:
			if cmd.Op == syntax.AndStmt && (succeeded || holds(cmd.Y, at)) {
				collect(cmd.X, true)
				collect(cmd.Y, succeeded)
			} else if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
				collect(cmd.X, false)
			}
		}
	}
	for _, s := range file.Stmts {
		collect(s, false)
	}
	return names
}

// namesSet returns the variables to which some assignments give a whole new value.
func namesSet(assigns []*syntax.Assign) (names []string) {
	for _, a := range assigns {
		if a.Name != nil && !a.Naked && !a.Append && a.Index == nil {
			names = append(names, a.Name.Value)
		}
	}
	return names
}

// secretsIn returns the words of a text that look like the names of secret variables.
func secretsIn(text string) (names []string) {
	const most = 16
	for _, word := range regexp.MustCompile(`\b[A-Z][A-Z0-9_]{2,60}\b`).FindAllString(text, -1) {
		if len(names) < most && programs.LooksSecret(word) {
			names = set.Add(names, word)
		}
	}
	return names
}

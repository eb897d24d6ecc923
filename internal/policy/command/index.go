package command

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// Line is all the actions of one call, which a pattern of several commands needs.
// It is not safe for concurrent use.
type Line struct {
	Actions []action.Action
	// holds remembers which of those patterns the line holds whole.
	holds map[*Pattern]bool
}

// Index finds the first of many patterns that matches. The zero Index is empty.
type Index struct {
	// A stage is filed under its program's name, and an argument that it needs, where those are literal.
	byName map[string]*program
	others []entry
	all    []int32
	broad  bool
}

// program holds the stages of one program: all, those filed under an argument, and the rest.
type program struct {
	all, rest  []entry
	byArgument map[string][]entry
}

// maxFiled is the place of the last argument that a stage may be filed under.
const maxFiled = 4

// needs returns an argument without which the stage matches no known command, or "".
// It is the last of the subcommand, in which stages differ most.
func (s stage) needs(broad bool) (argument string) {
	for _, w := range s[1:min(len(s), maxFiled+1)] {
		if w.starred() || w.isPath() || w.glob[0] == "" || broad && w.isOption() {
			break
		}
		argument = w.glob[0]
	}
	return argument
}

type entry struct {
	id      int32
	stage   stage
	pattern *Pattern
}

// Add adds a pattern. Ids must ascend, and the patterns be all narrow or all broad.
func (x *Index) Add(p Pattern, id int32) {
	if x.byName == nil {
		x.byName = map[string]*program{}
	}
	x.all, x.broad = append(x.all, id), p.broad
	for _, s := range p.stages {
		e := entry{id, s, &p}
		if s[0].starred() {
			x.others = append(x.others, e)
			continue
		}
		filed := x.byName[s[0].name()]
		if filed == nil {
			filed = &program{byArgument: map[string][]entry{}}
			x.byName[s[0].name()] = filed
		}
		filed.all = append(filed.all, e)
		if argument := s.needs(p.broad); argument != "" {
			filed.byArgument[argument] = append(filed.byArgument[argument], e)
		} else {
			filed.rest = append(filed.rest, e)
		}
	}
}

// First returns the lowest id from the given one on whose pattern matches a
// program of the line, or [math.MaxInt32].
func (x *Index) First(a *action.Action, line *Line, from int32) int32 {
	first := x.firstAsWritten(a, line, from)
	if x.broad && len(a.Argv) > 0 {
		for _, argv := range programs.Aliases(a.Argv) {
			alias := *a
			alias.Argv = argv
			first = min(first, x.firstAsWritten(&alias, line, from))
		}
	}
	return first
}

func (x *Index) firstAsWritten(a *action.Action, line *Line, from int32) int32 {
	first := int32(math.MaxInt32)
	if a.Unknown || len(a.Argv) == 0 || a.Argv[0].Unknown {
		if i, _ := slices.BinarySearch(x.all, from); x.broad && i < len(x.all) {
			first = x.all[i]
		}
		return first
	}
	if len(x.all) == 0 {
		return first
	}
	search := func(entries []entry) {
		for _, e := range entries {
			if e.id >= first {
				return
			}
			if e.id >= from && e.pattern.matches(e.stage, a) && line.holdsAll(e.pattern) {
				first = e.id
			}
		}
	}
	search(x.others)
	filed, args := x.byName[strings.ToLower(path.Base(a.Argv[0].Text))], a.Argv[1:]
	switch {
	case filed == nil:
		return first
	case !x.broad:
		args = args[:min(len(args), maxFiled)]
	case len(args) > len(filed.all) || slices.ContainsFunc(args, func(arg action.Word) bool { return arg.Unknown }):
		// A block's subcommand may stand after any options, or be a word known only at run time.
		search(filed.all)
		return first
	}
	search(filed.rest)
	for i, arg := range args {
		if entries := filed.byArgument[arg.Text]; entries != nil && !slices.Contains(args[:i], arg) {
			search(entries)
		}
	}
	return first
}

func (p *Pattern) matches(s stage, a *action.Action) bool {
	if p.broad {
		return s.mayBe(a)
	}
	return !a.Unknown && s.spells(a)
}

// holdsAll reports whether the line has a pattern's commands, in order and
// with its pipes, and makes each of its redirects.
func (l *Line) holdsAll(p *Pattern) bool {
	if len(p.stages) == 1 && len(p.redirects) == 0 {
		return true
	}
	if held, known := l.holds[p]; known {
		return held
	}
	held, rest := true, l.Actions
	for i, s := range p.stages {
		at := slices.IndexFunc(rest, func(a action.Action) bool {
			return a.Kind == action.Exec && (a.Role == action.Direct || a.Role == action.Builtin) &&
				(a.Piped || !slices.Contains(p.piped, i)) && p.matches(s, &a)
		})
		held, rest = held && at >= 0, rest[at+1:]
	}
	for _, target := range p.redirects {
		held = held && slices.ContainsFunc(l.Actions, func(a action.Action) bool {
			return a.Role == action.Redirect && (a.Unknown || MatchStars(target, a.Target) || MatchStars(target, locate(a.Dir, a.Target)))
		})
	}
	if l.holds == nil {
		l.holds = map[*Pattern]bool{}
	}
	l.holds[p] = held
	return held
}

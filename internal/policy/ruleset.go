package policy

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/command"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// ruleSet is an ordered list of clauses, indexed so that finding the first one
// that matches takes the same time however many there are.
type ruleSet struct {
	clauses []clause
	kinds   [action.Net + 1]kindIndex
	// names holds the Use clauses: the narrow, and the broad by folded name.
	names, foldedNames nameIndex
}

type kindIndex struct {
	// used says that there is a clause for the kind, and scoped that one does not deny.
	used, scoped bool
	// all holds the clauses with no pattern, and grants those with one that do not deny.
	all, grants   ids
	narrow, broad patternIndex
	// patterned holds every clause with a pattern.
	patterned ids
}

type patternIndex struct {
	commands command.Index
	paths    paths.Index
	hosts    hosts.Index
}

func (s *ruleSet) add(clauses ...clause) {
	for _, c := range clauses {
		id, index := int32(len(s.clauses)), &s.kinds[c.kind]
		s.clauses, index.used = append(s.clauses, c), true
		index.scoped = index.scoped || !c.broad
		patterns, names := &index.narrow, &s.names
		if c.broad {
			patterns, names = &index.broad, &s.foldedNames
		}
		switch {
		case c.kind == action.Use:
			names.add(c.tool, id)
			continue
		case !c.specific:
			index.all = append(index.all, id)
			continue
		case c.kind == action.Exec:
			patterns.commands.Add(*c.command, id)
		case c.kind == action.Net:
			patterns.hosts.Add(*c.host, id)
		default:
			patterns.paths.Add(c.path, id)
		}
		if index.patterned = append(index.patterned, id); !c.broad {
			index.grants = append(index.grants, id)
		}
	}
}

// decide returns the ruling of the first clause that matches, or else fallback,
// which may be nil. A clause that only might match can make it stricter.
func (s *ruleSet) decide(q *query, t *Target, fallback *Ruling) *Ruling {
	if !s.kinds[t.Kind].used {
		return fallback
	}
	var doubt *Ruling
	ruling, last := fallback, int32(none)
	for id := s.next(q, t, 0); id != none; id = s.next(q, t, id+1) {
		c := &s.clauses[id]
		holds := c.binds(q, t)
		if holds == no {
			continue
		}
		if c.ruling.Effect != Deny && (holds == unknown || c.broad) {
			if c.ruling.Effect == Ask {
				doubt = heavier(doubt, c.ruling)
			}
			continue
		}
		if c.specific {
			return heavier(c.ruling, doubt)
		}
		ruling, last = c.ruling, id
		break
	}
	// Whoever may run some program, or read some path, may use the tool as such.
	if t.Role == action.ByName || t.Role == action.Builtin {
		for _, id := range s.kinds[t.Kind].grants {
			if id > last || ruling == nil || ruling.Effect == Allow {
				break
			}
			if c := &s.clauses[id]; c.ruling.Effect > ruling.Effect && c.binds(q, t) == yes {
				ruling = c.ruling
			}
		}
	}
	return heavier(ruling, doubt)
}

// next returns the first clause, from the given one on, whose pattern matches.
func (s *ruleSet) next(q *query, t *Target, from int32) int32 {
	if t.Kind == action.Use {
		return min(s.names.first(q.tool, from), s.foldedNames.first(q.foldedTool(), from))
	}
	index := &s.kinds[t.Kind]
	first := index.all.first(from)
	switch {
	case t.Role == action.ByName, t.Role == action.Loader, index.patterned.after(first):
		return first
	case t.Kind == action.Exec:
		return min(first, index.narrow.commands.First(&t.Action, &q.line, from), index.broad.commands.First(&t.Action, &q.line, from))
	case t.Unknown:
		return first
	case t.Kind == action.Net:
		return min(first, index.narrow.hosts.First(&t.URL, from), index.broad.hosts.First(&t.URL, from))
	}
	first = min(first, index.broad.paths.First(t.Path, from))
	if t.Written != "" {
		first = min(first, index.broad.paths.First(t.Written, from))
	}
	switch {
	case t.Recursive && t.walked:
		return min(first, index.narrow.paths.FirstTree(t.Path, from))
	case t.Recursive:
		return min(first, index.narrow.paths.FirstTree(t.Path, from), index.broad.paths.FirstInside(t.Path, from))
	case index.grants.after(first):
		return first
	}
	return min(first, index.narrow.paths.First(t.Path, from))
}

// binds says whether a clause whose pattern matches is about this action at all.
func (c *clause) binds(q *query, t *Target) truth {
	holds := yes
	switch {
	case c.kind != action.Use:
		if c.tool != "" && c.tool != q.tool || t.Role == action.Mention && !c.bindsMention(t) {
			return no
		}
	case !c.specific:
	case t.Target == "" && c.general:
		return no // the pattern is meant for paths, commands or URLs
	case t.Target == "":
		holds = unknown
	case c.broad && !command.MatchStars(c.text, fold(t.Target)), !c.broad && !command.MatchStars(c.text, t.Target):
		return no
	}
	for _, test := range c.when {
		q.conditional = true
		holds = min(holds, test(q.subject))
	}
	return holds
}

// bindsMention keeps the ordinary words of a command, which may be no paths at
// all, away from rules about everything.
func (c *clause) bindsMention(t *Target) bool {
	switch {
	case !c.specific:
		return !c.general && (t.Kind == action.Net || t.exists && !t.own)
	case t.Kind == action.Net:
		return true
	}
	return t.exists || strings.ContainsAny(t.Target, "./")
}

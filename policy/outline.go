package policy

import (
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

// Outline says where on the disk a [Confinement]'s answers can change, so that
// whoever applies it need not look everywhere.
type Outline struct {
	// Home is the user's, as written. Workspaces and Skills are resolved.
	Home               string
	Workspaces, Skills []string
	// Grants are the manifests' patterns for reads and writes, and Allowed the
	// operator's, with the exceptions.
	Grants, Allowed []paths.Pattern
	// Refused are the protections, blocks and rules that do not match just anywhere.
	Refused []paths.Pattern
	// Notes name each rule that a sandbox holds more tightly than it is written.
	Notes []string
	// Diversions are the links that no rule follows.
	Diversions []Diversion

	names paths.Index
}

// Picks reports whether some rule tells a file's name from others. Outside the folders
// that the outline names, paths that differ only in names that none picks are judged alike.
func (o *Outline) Picks(name string) bool { return o.names.First("/"+name, 0) != none }

// Outline describes the rules about paths.
func (c *Confinement) Outline() Outline {
	first := c.rules[0]
	o := Outline{Home: first.base.Home, Allowed: slices.Clone(first.protections.excepted)}
	o.Workspaces = slices.DeleteFunc(slices.Clone(first.protections.workspaces), func(dir string) bool { return dir == "" })
	for _, entry := range first.protections.list {
		o.refuse(entry.pattern)
		o.names.AddNames(entry.pattern)
	}
	for _, pattern := range o.Allowed {
		o.names.AddNames(pattern)
	}
	o.add(&first.rules, &o.Allowed)
	for _, r := range c.rules {
		if o.add(&r.entries, &o.Grants); r.skill.Dir != "" {
			o.Skills = append(o.Skills, r.skill.Dir)
		}
		o.Diversions = append(o.Diversions, r.diverted...)
	}
	return o
}

func (o *Outline) refuse(pattern paths.Pattern) {
	if !pattern.Enters(unnamed) {
		o.Refused = append(o.Refused, pattern)
	}
}

func (o *Outline) add(set *ruleSet, grants *[]paths.Pattern) {
	for i := range set.clauses {
		c := &set.clauses[i]
		if c.kind == action.Use || c.kind == action.Exec || c.tool != "" {
			continue
		}
		o.names.AddNames(c.path)
		allows := c.ruling.Effect == Allow
		switch {
		case c.ruling.Effect == Ask:
			o.note(c, "nobody can be asked, so it refuses")
		case len(c.when) > 0:
			o.note(c, "where its condition cannot be tested, the stricter answer holds")
		case c.kind == action.Net && c.specific && c.host.HasPath():
			o.note(c, "the path of an https URL cannot be seen, so such connections to its host are refused")
		case c.kind == action.Write && allows && c.path.Wild():
			o.note(c, "it covers only files that exist; grant a whole folder to create new ones")
		}
		switch {
		case c.kind == action.Net:
		case allows && c.specific:
			*grants = append(*grants, c.path)
		case allows:
			everything, _ := paths.ParsePattern("/**", paths.Base{}, false) // it is well formed
			*grants = append(*grants, everything)
		case c.specific:
			o.refuse(c.path)
		}
	}
}

func (o *Outline) note(c *clause, text string) {
	if note := fmt.Sprintf("%s: %s", c.ruling.Rule, text); !slices.Contains(o.Notes, note) {
		o.Notes = append(o.Notes, note)
	}
}

// Screens reports whether the operator refuses what a folder may come to hold,
// for reads and writes alike. Then only [Outline.Allowed] can match in it.
func (c *Confinement) Screens(dir string) bool {
	for _, kind := range []action.Kind{action.Read, action.Write} {
		q, t := c.query(c.rules[0], kind), Target{Action: action.Action{Kind: kind, Role: action.Operand}, Path: dir + unnamed}
		if ruling := c.rules[0].rule(&q, &t); ruling == nil || ruling.Effect == Allow {
			return false
		}
	}
	return true
}

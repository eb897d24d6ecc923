package policy

import (
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
)

// Outline says which parts of the disk a [Confinement]'s rules are about.
type Outline struct {
	// Home is the user's, as written. Workspaces are resolved. Under the Project
	// grant they include the whole checkout, and its other worktrees.
	Home       string
	Workspaces []string
	Skills     []Skill
	// Project says that some skill has that grant, and Readable are the further folders in which it covers some file.
	Project  bool
	Readable []string
	// Grants are the manifests' patterns, by kind: for reads, and for writes.
	Grants [action.Net][]paths.Pattern
	// Refused are the protections, blocks and rules that do not match just anywhere.
	Refused []paths.Pattern
	// PicksRequests says that some rule is about the method or the path of a request.
	PicksRequests bool
	// Notes name each rule that a sandbox holds more tightly than it is written.
	Notes []string
	// Diversions are the links that no rule follows.
	Diversions []Diversion
}

// Outline describes the rules about paths.
func (c *Confinement) Outline() Outline {
	first := c.rules[0]
	o := Outline{Home: first.base.Home}
	o.Workspaces = slices.DeleteFunc(slices.Clone(first.protections.workspaces), func(dir string) bool { return dir == "" })
	if o.Project = c.hasProject(); o.Project {
		o.Workspaces, o.Readable = set.Add(o.Workspaces, first.project.Worktrees()...), c.readableFolders()
	}
	written, _ := first.protections.index() // Confine has reported a failure
	for _, entry := range slices.Concat(written.list, first.protections.linkedForReads().list, first.protections.linkedForWrites().list) {
		o.refuse(entry.pattern)
	}
	o.add(&first.rules, false)
	if above := first.enforcedTeam(); above != nil {
		o.add(&above.rules, false)
	}
	for _, r := range c.rules {
		o.add(&r.entries, true)
		o.Skills = append(o.Skills, r.skill)
		o.Diversions = append(o.Diversions, r.diverted...)
	}
	return o
}

func (o *Outline) refuse(pattern paths.Pattern) {
	if !pattern.Enters(unnamed) {
		o.Refused = append(o.Refused, pattern)
	}
}

// add takes a manifest's entries, or the operator's rules, whose allows grant nothing.
func (o *Outline) add(rules *ruleSet, isManifest bool) {
	for i := range rules.clauses {
		c := &rules.clauses[i]
		if c.kind == action.Use || c.kind == action.Exec || c.tool != "" {
			continue
		}
		switch {
		case c.ruling.Effect == Ask:
			o.note(c, "nobody can be asked, so it refuses")
		case len(c.when) > 0:
			o.note(c, "where its condition cannot be tested, the stricter answer holds")
		}
		o.PicksRequests = o.PicksRequests || c.kind == action.Net && c.specific && c.host.PicksRequests()
		switch allows := c.ruling.Effect == Allow; {
		case c.kind == action.Net, allows && !isManifest:
		case allows && c.specific:
			o.Grants[c.kind] = append(o.Grants[c.kind], c.path)
		case allows:
			everything, _ := paths.ParsePattern("/**", paths.Base{}, false) // it is well formed
			o.Grants[c.kind] = append(o.Grants[c.kind], everything)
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

package policy

import (
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// Widening lists the ways in which next could answer some call more loosely
// than old. Where it cannot be sure, it lists the change.
//
// A dropped block counts even if nothing grants what it blocked, as another
// skill in the same session may.
func Widening(old, next *manifest.Declaration) []string {
	in := abstractScope()
	was, err := in.declare("the old version", old)
	if err != nil {
		return []string{"cannot be compared with " + err.Error()}
	}
	is, err := in.declare("the new version", next)
	if err != nil {
		return []string{"cannot be compared, by " + err.Error()}
	}
	found := slices.Concat(uncovered("grants ", is, was, false), uncovered("no longer blocks ", was, is, true))
	switch {
	case is.hasProject && !was.hasProject:
		found = append(found, "grants "+manifest.Project)
	case is.hasProject:
		found = append(found, newlyNamedReach(old, next, found)...)
	case was.hasProject && is.grantsProgramsOrTools(in.tools):
		found = append(found, "no longer asks about what its commands and tools reach")
	}
	// A scope also confines what commands and browsers do.
	for _, kind := range kinds {
		if was.scoped[kind] && !is.scoped[kind] && !is.hasProject && is.actsUnscoped(kind, in.tools) {
			found = append(found, fmt.Sprintf("no longer confines what its tools %s", verbs[kind]))
		}
	}
	found = set.Add(found, widerSecrets(was, is)...)
	for _, name := range variables(next) {
		if !slices.Contains(variables(old), name) {
			found = append(found, "asks for the secret "+name)
		}
	}
	for _, name := range blockedVariables(old) {
		if !slices.Contains(blockedVariables(next), name) {
			found = append(found, "no longer blocks Env("+name+")")
		}
	}
	return append(found, looser(old.Constraints, next.Constraints)...)
}

// newlyNamedReach lists the new grants of commands that name some reach, but for those already found.
// A wider pattern in the old version does not stand for them, as it named none.
func newlyNamedReach(old, next *manifest.Declaration, already []string) (found []string) {
	for _, grant := range next.AllowedTools {
		isNew := !slices.Contains(old.AllowedTools, grant) && !slices.Contains(already, "grants "+grant)
		if isNew && reachNamedBy(grant) != nil {
			found = append(found, "grants "+grant)
		}
	}
	return found
}

// grantsProgramsOrTools reports whether some grant is of more than a kind of path or host.
func (d declared) grantsProgramsOrTools(tools toolTable) bool {
	return slices.ContainsFunc(d.entries.clauses, func(c clause) bool {
		return !c.broad && (c.kind == action.Exec || c.kind == action.Use && !c.namesKind(tools))
	})
}

// uncovered lists the grants, or the blocks, of d that no entry of other covers.
func uncovered(prefix string, d, other declared, blocks bool) (found []string) {
	covering := slices.DeleteFunc(slices.Clone(other.entries.clauses), func(c clause) bool { return c.broad != blocks })
	tools := abstractScope().tools
	for _, c := range d.entries.clauses {
		if c.broad == blocks && !c.namesKind(tools) && !coveredBy(covering, &c) {
			found = append(found, prefix+c.ruling.Rule)
		}
	}
	return slices.Compact(found)
}

// actsUnscoped reports whether some grant can act on the kind without a grant of it.
func (d declared) actsUnscoped(kind action.Kind, tools toolTable) bool {
	return slices.ContainsFunc(d.entries.clauses, func(c clause) bool {
		if c.broad || c.kind != action.Use {
			return !c.broad && c.kind == action.Exec && kind != action.Exec
		}
		for folded, t := range tools.variants {
			if (t.kind == kind || t.kind == action.Exec) && matchStars(fold(c.tool), folded) && !c.namesKind(tools) {
				return true
			}
		}
		return false
	})
}

// namesKind reports whether a Use clause only repeats the name of a tool of
// some kind, and so says nothing beyond that kind's clause.
func (c *clause) namesKind(tools toolTable) bool {
	return c.kind == action.Use && c.general && tools.variants[fold(c.tool)] != nil
}

// variables returns those that a skill asks to see.
func variables(d *manifest.Declaration) []string {
	names := slices.Clone(d.Env)
	for _, text := range d.AllowedTools {
		if entry, err := manifest.ParseEntry(text); err == nil && entry.Tool == "Env" && entry.Scoped {
			names = append(names, entry.Scope)
		}
	}
	return names
}

// blockedVariables returns those that a skill blocks.
func blockedVariables(d *manifest.Declaration) []string {
	return variables(&manifest.Declaration{AllowedTools: d.BlockedTools})
}

func looser(was, is manifest.Constraints) (found []string) {
	switch old, next := was.MaxExternalCallsPerSession, is.MaxExternalCallsPerSession; {
	case old == nil:
	case next == nil:
		found = append(found, "no longer limits calls in a session")
	case *next > *old:
		found = append(found, fmt.Sprintf("raises the calls in a session from %d to %d", *old, *next))
	}
	if was.RequireUserConfirmation && !is.RequireUserConfirmation {
		found = append(found, "no longer needs confirmation")
	}
	return found
}

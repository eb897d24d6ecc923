package policy

import (
	"reflect"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// ResourceOf returns the command, path, URL or resource that a call names, or ""
// if it names none as one text. It undoes [Policy.Request].
func (p *Policy) ResourceOf(call *Call) string {
	if t := p.toolOf(&query{tool: call.Tool}); t != nil && call.Resource == "" {
		for _, name := range t.params {
			if text, ok := call.Params[name].(string); ok {
				return text
			}
		}
	}
	return call.Resource
}

// Maps reports whether the built-in table or the operator says what a tool does. Under a team's policy, that must say so too.
func (p *Policy) Maps(tool string) bool {
	return p.tools.byName[tool] != nil && (p.team == nil || p.team.Maps(tool))
}

// Names reports whether some rule is about a tool by its name alone, and not through a kind.
func (p *Policy) Names(tool string) bool {
	return p.team != nil && p.team.Names(tool) || slices.ContainsFunc(p.rules.clauses, func(c clause) bool {
		return c.kind == action.Use && !c.general && (matchStars(c.tool, tool) || c.broad && matchStars(c.tool, fold(tool)))
	})
}

// CoversTool reports whether a name, which may have * wildcards, takes in another.
// Each full name of a kind takes in the others.
func (p *Policy) CoversTool(wide, narrow string) bool {
	a, b := p.tools.byName[wide], p.tools.byName[narrow]
	return matchStars(wide, narrow) || a != nil && b != nil && a.kind == b.kind && a.kind != action.Use && !a.bound && !a.lesser && !b.bound
}

// ActsOn reports whether a call acts on just that resource: the same command, or
// a path or URL that leads to the same place.
func (p *Policy) ActsOn(call *Call, resource string) bool {
	model := p.Request(call.Tool, resource)
	model.Cwd = call.Cwd
	method, _ := hosts.CutMethod(resource)
	_, want := p.targets(&model)
	_, got := p.targets(call)
	return got != nil && slices.EqualFunc(want, got, func(a, b Target) bool {
		switch {
		case a.Kind != b.Kind || a.Role != b.Role || a.Recursive != b.Recursive:
			return false
		case a.Path != "":
			return a.Path == b.Path
		case a.URL.Host != "":
			return a.URL.Scheme == b.URL.Scheme && a.URL.Target() == b.URL.Target() && a.URL.Path == b.URL.Path &&
				(method == "" || method == b.URL.Method)
		}
		// Words that are known only at run time look alike, so the text must agree too.
		return reflect.DeepEqual(a.Action, b.Action) && p.ResourceOf(call) == resource
	})
}

// Within reports whether all that a call does lies within a resource. One with a
// * is a pattern, read as an allow rule's would be. Any other is only itself.
func (p *Policy) Within(call *Call, resource string) bool {
	if resource == "*" || p.ActsOn(call, resource) {
		return true
	}
	var set ruleSet
	set.add(p.patternFor(call, resource)...)
	q, targets := p.targets(call)
	matched := false
	for _, t := range targets {
		switch t.Role {
		case action.Operand, action.Mention, action.Variable:
			continue // these come with the program, and the policy judges them
		case action.ByName:
			return false
		case action.Builtin:
			t.Role = action.Direct // so that it needs a match of its own
		default:
		}
		if t.Kind == action.Use && (t.Target == "" || climbs(t.Target)) || set.decide(q, &t, nil) == nil {
			return false
		}
		matched = true
	}
	return matched
}

// Narrows reports whether a call's resource, read as a pattern if it has a *,
// surely takes in nothing that wide does not.
func (p *Policy) Narrows(call *Call, wide string) bool {
	narrow := p.ResourceOf(call)
	narrowMethod, _ := call.Params[methodParam].(string)
	if narrowMethod != "" && KindOf(call.Tool) == action.Net {
		narrow = narrowMethod + " " + narrow
	}
	wideMethod, _ := hosts.CutMethod(wide)
	switch {
	case narrow == wide || wide == "*":
		return true
	case strings.Contains(call.Tool, "*") || !p.Within(call, wide):
		return false // with no one tool, it is not known how to read the two
	case wideMethod != "" && narrowMethod == "" && KindOf(call.Tool) == action.Net:
		return false // the call is a GET, but its resource stands for any method
	case !strings.Contains(narrow, "*"):
		return true
	}
	outer, inner := p.patternFor(call, wide), p.patternFor(call, narrow)
	return inner != nil && !slices.ContainsFunc(inner, func(c clause) bool { return !coveredBy(outer, &c) })
}

// climbs reports whether a text has a ".." segment, with which a tool of no known
// kind might leave the folder or the URL that a pattern names.
func climbs(text string) bool {
	text = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/").Replace(strings.ToLower(text))
	return slices.Contains(strings.Split(text, "/"), "..")
}

// patternFor returns the clauses that grant a pattern to the call's tool in its
// folder. There are none if it is no pattern, or cannot be read.
func (p *Policy) patternFor(call *Call, pattern string) []clause {
	if !strings.Contains(pattern, "*") {
		return nil
	}
	model := clause{ruling: unlimited, tool: "*"}
	if t := p.toolOf(&query{tool: call.Tool}); t != nil && t.kind != action.Use {
		model.kind, model.tool = t.kind, ""
	}
	from := reader{home: p.base.Home, dir: p.base.Workspace}
	from.enter(call.Cwd)
	in := p.scope
	in.base.Workspace, in.workspaces = from.dir, []string{from.dir}
	clauses, err := in.appendWithPattern(nil, model, pattern)
	if err != nil {
		return nil
	}
	return clauses
}

// targets returns a call's actions with where they lead, or none if it cannot be read.
func (p *Policy) targets(call *Call) (q *query, targets []Target) {
	q = new(query)
	q.start(call, &Skill{})
	t := p.toolOf(q)
	if t == nil {
		return q, []Target{{Action: action.Action{Target: call.Resource}}}
	}
	q.line.Actions, _ = (&Rules{Policy: p}).read(call, t) // an unreadable call has no actions
	for i := range q.line.Actions {
		if q.locate(&q.line.Actions[i], func(t *Target) { targets = append(targets, *t) }) != nil {
			return q, nil
		}
	}
	return q, targets
}

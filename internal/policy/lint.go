package policy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// Finding is a rule or a file that does not do what it says.
type Finding struct {
	Place   string `json:"place"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	if f.Rule == "" {
		return f.Place + ": " + f.Message
	}
	return fmt.Sprintf("%s: rule %s: %s", f.Place, f.Rule, f.Message)
}

// Request returns the call that does an action to a resource: a command, a path
// or a URL, which may follow a method. The action is a tool's name or a kind.
func (p *Policy) Request(tool, resource string) Call {
	call := Call{Tool: tool, Params: map[string]any{}}
	if t := p.tools.byName[tool]; t == nil || t.kind == action.Use {
		call.Resource = resource
	} else if resource != "" {
		if method, url := hosts.CutMethod(resource); t.kind == action.Net && method != "" {
			call.Params[methodParam], resource = method, url
		}
		call.Params[t.params[0]] = resource
	}
	return call
}

// requests returns a call for each tool or kind that the clauses are about.
func (p *Policy) requests(clauses []clause, resource string) (calls []Call) {
	for _, c := range clauses {
		tool := strings.ReplaceAll(c.tool, "*", "x")
		if tool == "" {
			tool = c.kind.String()
		}
		if (c.kind != action.Use || !c.general) && !slices.ContainsFunc(calls, func(call Call) bool { return call.Tool == tool }) {
			calls = append(calls, p.Request(tool, resource))
		}
	}
	return calls
}

// checkExamples judges each example under the rule alone, without its conditions.
// An allow matches if it covers every action of its kind, and any other if it covers one.
// They are judged in folders that do not exist, so that no link in a workspace
// can stop a policy from loading.
func (p *Policy) checkExamples(rule Rule) error {
	if len(rule.Examples.Match)+len(rule.Examples.NotMatch) == 0 {
		return nil
	}
	alone := Rules{Policy: &Policy{scope: p.scope, protections: noProtectedPaths(), by: p.by}}
	alone.base.Workspace, alone.base.Home = "/clawguard-example/workspace", "/clawguard-example/home"
	alone.workspaces = []string{alone.base.Workspace}
	clauses, err := alone.compileRule(nil, rule)
	if err != nil {
		return err
	}
	for _, c := range clauses {
		c.when = nil
		alone.rules.add(c)
	}
	matches := func(call Call) bool {
		_, steps := alone.Explain(&call)
		some, all := false, true
		for _, step := range steps {
			some = some || step.Operator != nil
			all = all && (step.Operator != nil || step.Role != action.Direct && step.Role != action.Loader)
		}
		return some && (all || *rule.Effect != Allow)
	}
	for i, example := range slices.Concat(rule.Examples.Match, rule.Examples.NotMatch) {
		switch want := i < len(rule.Examples.Match); {
		case want == slices.ContainsFunc(p.requests(clauses, example), matches):
		case want:
			return fmt.Errorf("it does not match its example %q", example)
		default:
			return fmt.Errorf("it matches %q, which is listed under not_match", example)
		}
	}
	return nil
}

// Overridden lists the allow rules that a built-in protection overrides.
func (p *Policy) Overridden() (findings []Finding) {
	alone := p.protectionsAlone()
	for _, rule := range p.compiled {
		if *rule.Effect != Allow {
			continue
		}
		for _, resource := range rule.Resource {
			for _, call := range p.requests(rule.clauses, strings.ReplaceAll(strings.TrimSuffix(resource, " *"), "*", "x")) {
				if call.Tool == action.Net.String() {
					call = p.Request(call.Tool, sampleURL(resource))
				}
				if decision := alone.decide(&call, nil); decision.Reason == PolicyDenied {
					findings = append(findings, Finding{rule.Place, rule.ID, fmt.Sprintf("allowing %q has no effect: %s", resource, decision.Why)})
					break
				}
			}
		}
	}
	return findings
}

// protectionsAlone returns rules that deny only what the built-in protections do.
func (p *Policy) protectionsAlone() *Rules {
	return &Rules{Policy: &Policy{scope: p.scope, protections: p.protections}}
}

// sampleURL returns a URL that a host pattern matches.
func sampleURL(pattern string) string {
	_, rest, found := strings.Cut(pattern, "://")
	if !found {
		_, rest = hosts.CutMethod(pattern)
		rest = strings.TrimPrefix(rest, "domain:")
	}
	return "http://" + strings.NewReplacer(":*", "", ".*", ".1", "*.", "x.", "*", "x").Replace(rest)
}

// Shadowed lists the rules, or their resources, that never decide because
// earlier rules always do.
func (p *Policy) Shadowed() (findings []Finding) {
	earlier := newCoverIndex(p.compiled)
	for i, rule := range p.compiled {
		resources := rule.Resource
		if resources == nil {
			resources = Strings{"*"}
		}
		var hidden, by []string
		for _, resource := range resources {
			if shadows := p.shadowOf(rule.Rule, resource, earlier); shadows != nil {
				hidden, by = append(hidden, fmt.Sprintf("%q", resource)), append(by, shadows...)
			}
		}
		earlier.add(&p.compiled[i])
		if len(hidden) == 0 {
			continue
		}
		what := "it never decides"
		if len(hidden) < len(resources) {
			what += " " + strings.Join(hidden, " or ")
		}
		slices.Sort(by)
		findings = append(findings, Finding{rule.Place, rule.ID,
			fmt.Sprintf("%s, being shadowed by %s; the first rule that matches decides, so move it up", what, strings.Join(slices.Compact(by), " and "))})
	}
	return findings
}

// shadowOf returns the earlier rules that between them take every match of one
// resource, or nil. A deny counts as shadowed when what it plainly spells is,
// though it may still catch the odd disguise.
func (p *Policy) shadowOf(rule Rule, resource string, earlier *coverIndex) (by []string) {
	rule.Resource, rule.Effect = Strings{resource}, new(Allow)
	clauses, _ := p.compileRule(nil, rule) // it compiled before
	for _, c := range clauses {
		if c.kind == action.Use && c.general && (c.specific || !strings.Contains(c.tool, "*")) {
			continue
		}
		shadow := earlier.first(&c, rule.When)
		if shadow == nil {
			return nil
		}
		by = append(by, shadow.ID)
	}
	return by
}

// implies reports whether other holds wherever when does.
func implies(when, other map[string]any) bool {
	for key, want := range other {
		bound, numeric := scalar(want).(float64)
		got, present := scalar(when[key]).(float64)
		switch {
		case numeric && present && strings.HasSuffix(key, "_under") && got <= bound:
		case numeric && present && strings.HasSuffix(key, "_over") && got >= bound:
		case !reflect.DeepEqual(when[key], want):
			return false
		}
	}
	return true
}

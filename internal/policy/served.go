package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Served describes a call to an MCP server's tool. Such a tool has two names:
// the server's own, which is [Call.Tool], and mcp__SERVER__TOOL. A grant under
// either grants it, and a block under either holds.
type Served struct {
	// Server is the name that hosts give the server. Without it, a block on any
	// server's tool of this name holds.
	Server string
	// Alias is a third name, where a host has a spelling of its own.
	Alias string
	// Native marks a host's own tool, which is no server's and is described in the same way.
	Native bool
	// Actions are what the call is known to do. Mapped says that they take the
	// place of the built-in table's reading of the name.
	Actions []action.Action
	Mapped  bool
	// Bound says that a grant of the actions does not grant the tool.
	Bound bool
	// Guessed says that no table knows the tool, and its actions come from its parameters' names.
	Guessed bool
	// Refusal, if set, answers the call.
	Refusal *Ruling
}

// RulesOut reports whether a served tool is denied whatever its parameters. The
// call has none, and its actions are [action.ByName] or the same in every call.
func (r *Rules) RulesOut(call *Call) bool {
	if r.teamRules != nil && r.teamRules.RulesOut(call) {
		return true
	}
	var q query
	var steps []Step
	r.decideServed(&q, call, &steps)
	takesResource := slices.ContainsFunc(r.servedTools(call), func(t *tool) bool { return t.kind == action.Use })
	return r.mode == Strict && !q.conditional && !takesResource && slices.ContainsFunc(steps, func(step Step) bool {
		if step.Kind == action.Read && r.skill.Dir != "" && step.Manifest != nil && step.Manifest.Reason != InBlockedTools {
			step.Manifest = nil // its own folder needs no grant
		}
		return step.Ruling() != nil && step.Ruling().Effect == Deny
	})
}

// IsSecretVariable reports whether an environment variable holds one of the guard's secrets.
func IsSecretVariable(name string) bool {
	return slices.Contains(secretVariables, strings.ToUpper(name))
}

func (s *Served) names(tool string) []string {
	names := []string{tool}
	if s.Server != "" {
		names = append(names, "mcp__"+s.Server+"__"+tool)
	}
	if s.Alias != "" {
		names = append(names, s.Alias)
	}
	return names
}

// servedTools returns what the table knows under either name.
func (r *Rules) servedTools(call *Call) (tools []*tool) {
	for _, name := range call.Served.names(call.Tool) {
		if t := r.toolOf(&query{tool: name}); t != nil && (!call.Served.Mapped || !KnowsTool(name)) {
			tools = append(tools, t)
		}
	}
	return tools
}

// named returns what a set of rules says of a served tool under its names. A
// rule about everything gives way to one about either name.
func (r *Rules) named(set *ruleSet, q *query, call *Call, resource string) (ruling *Ruling) {
	var general *Ruling
	weigh := func(name string, grants bool) {
		q.tool, q.folded = name, ""
		switch found := set.decide(q, &Target{Action: action.Action{Target: resource}}, nil); {
		case found == nil:
		case found.catchAll:
			general = heavier(general, found)
		case grants || found.Effect != Allow:
			ruling = heavier(ruling, found)
		}
	}
	if call.Served.Server == "" && !call.Served.Native {
		for i := range set.clauses {
			if rest, ok := strings.CutPrefix(set.clauses[i].tool, "mcp__"); ok && set.clauses[i].broad {
				server, _, _ := strings.Cut(rest, "__")
				weigh("mcp__"+server+"__"+call.Tool, false)
			}
		}
	}
	for _, name := range call.Served.names(call.Tool) {
		// A grant of one of a kind's names is a grant of the kind, with its limits.
		t := r.tools.byName[name]
		weigh(name, t == nil || t.kind == action.Use || t.bound)
	}
	q.tool, q.folded = call.Tool, ""
	return cmp.Or(ruling, general)
}

func (r *Rules) decideServed(q *query, call *Call, steps *[]Step) Decision {
	served, decision := call.Served, Decision{Tool: call.Tool, Ruling: call.Served.Refusal}
	if decision.Ruling != nil {
		return decision
	}
	q.start(call, &r.skill)
	q.served = served
	add := func(step Step) {
		if steps != nil {
			*steps = append(*steps, step)
		}
		q.noteReach(step.Manifest)
		decision.take(step.Ruling(), &step.Target)
	}

	actions, bound := slices.Clone(served.Actions), served.Bound
	if served.Guessed && r.tools.byName[call.Tool] != nil { // the guess was made for a team's policy, which lacks the mapping
		bound = false
	}
	var resources []string
	for _, t := range r.servedTools(call) {
		lenient := *t // a server's tool may share a name with the table's, and nothing else
		lenient.bound, bound = t.bound || len(call.Params) > 0, bound || t.bound
		found, refusal := r.read(call, &lenient)
		decision.Ruling = heavier(decision.Ruling, refusal)
		for _, a := range found {
			if a.Kind == action.Use {
				resources = append(resources, a.Target)
			} else {
				actions = append(actions, a)
			}
		}
	}
	if resources == nil {
		resources = []string{call.Resource}
	}

	granted, allowed := true, true // by name: in the manifest, and in the operator's policy
	for _, resource := range resources {
		step := Step{Target: Target{Action: action.Action{Target: resource}},
			Manifest: r.named(&r.entries, q, call, resource), Operator: r.named(&r.rules, q, call, resource)}
		r.useGrant(q, &step.Target, step.Manifest)
		granted = granted && step.Manifest != nil
		allowed = allowed && step.Operator != nil && !step.Operator.catchAll
		if r.hasProject && step.Manifest == nil && (bound || len(actions) == 0 || !served.Native) {
			step.Manifest = cmp.Or(r.askAbout(reachOfTool(q, served)), inProject)
		}
		if bound || len(actions) == 0 {
			if step.Operator = cmp.Or(step.Operator, r.servedFallback(q, call, resource)); r.skill.Declaration != nil {
				step.Manifest = cmp.Or(step.Manifest, r.missing[action.Use])
			}
		} else if !allowed {
			step.Operator = nil // the actions decide
		}
		add(step)
	}

	// A wildcard does not grant a tool that runs code which cannot be read.
	names := served.names(call.Tool)
	inManifest := slices.ContainsFunc(names, r.Spells)
	inPolicy := slices.ContainsFunc(names, func(name string) bool { return len(r.rules.names.exact[name]) > 0 })
	q.line.Actions = actions
	for i := range actions {
		code := actions[i].Kind == action.Exec && actions[i].Unknown
		q.bound = granted && (inManifest || !code)
		err := r.follow(q, &actions[i], func(t *Target) {
			step := Step{Protection: r.protect(t), Manifest: r.permit(q, t), Operator: r.rule(q, t)}
			step.Target = *t
			// The operator's default confines a tool that is allowed by name only where its kind has a scope.
			if allowed && (inPolicy || !code) && step.Operator != nil && step.Operator.catchAll && !r.rules.kinds[t.Kind].scoped {
				step.Operator = nil
			}
			add(step)
		})
		if err != nil {
			return Decision{Ruling: unreadable(err.Error()), Tool: call.Tool}
		}
	}
	decision.Ruling = r.gather(q, r.finish(decision.Ruling))
	decision.Used = q.used
	return decision
}

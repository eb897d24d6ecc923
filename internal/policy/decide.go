package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/command"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/policy/search"
	"github.com/clawguard/clawguard/internal/scratch"
)

// query is one call while it is judged.
type query struct {
	subject
	tool, folded string
	line         command.Line
	// bound says that the tool is granted by name, though its kind's rules bind it.
	bound bool
	// conditional says that some clause has tested more than the tool's name.
	conditional bool
	// dir is the last folder that a path was relative to, and realDir is where
	// that leads, if it is known yet.
	dir, realDir string
	// target is room for the action that is being located.
	target *Target
	// walker looks into the folders that the call searches.
	walker *search.Walker
	// served is the call's, if it is to an MCP server's tool.
	served *Served
	// toPrint is the grant to read that covers the programs which only print files, if there is one.
	toPrint *Ruling
	// program is the last one that was judged, and beyond all the reach that needs a yes.
	program string
	beyond  []reach.Reach
	// downloaded and inSandbox are as in the call. confined says that a running program is judged, and no call.
	downloaded          []string
	inSandbox, confined bool
	// sources are the last that were judged, and computed the reach of a path that comes from them.
	sources  *action.Sources
	computed []reach.Reach
	// used is as in the decision.
	used []Used
}

// Step is one action of a call, and what each authority says of it. A nil
// ruling is no objection.
type Step struct {
	Target
	Protection, Manifest, Operator, Team *Ruling
}

// Ruling returns the ruling that decides the step.
func (s Step) Ruling() *Ruling {
	return heavier(heavier(s.Protection, s.Manifest), heavier(s.Team, s.Operator))
}

// Creates reports whether the step makes a file or a folder that holds a path.
func (s Step) Creates(path string) bool {
	return s.Kind == action.Write && !s.exists && !s.Removes && paths.Within(path, s.Path)
}

// Verdict says what each authority that has a ruling on the step makes of it.
func (s Step) Verdict() string {
	var verdicts []string
	for i, ruling := range []*Ruling{s.Protection, s.Manifest, s.Operator, s.Team} {
		if ruling != nil {
			verdicts = append(verdicts, fmt.Sprintf("%s by %s: %s", ruling.Effect, [...]string{"protection", "manifest", "policy", "the team's policy"}[i], ruling.Rule))
		}
	}
	return cmp.Or(strings.Join(verdicts, "; "), "nothing forbids it")
}

var unreadableName = unreadable("a tool's name must be 1 to 512 printable characters, with no space at either end")

func unreadable(why string) *Ruling {
	return &Ruling{Reason: UnreadableCall, Rule: "S-01", Why: why, Firm: true}
}

// Decide answers one call, as strict mode would.
func (r *Rules) Decide(call *Call) Decision {
	if r.teamRules != nil {
		return r.withTeam(r.decide(call, nil), r.teamRules.Decide(call))
	}
	fixed, spelled := r.fixed[call.Tool]
	if !spelled && isPlain(call.Tool) {
		fixed = r.other
	}
	if fixed.ruling != nil && call.Resource == "" && call.Served == nil && r.agreed == nil {
		return Decision{Ruling: fixed.ruling, Tool: call.Tool, Used: fixed.used}
	}
	return r.decide(call, nil)
}

// Explain is [Rules.Decide], with each action that was judged.
func (r *Rules) Explain(call *Call) (Decision, []Step) {
	steps := []Step{}
	decision := r.decide(call, &steps)
	if r.teamRules == nil {
		return decision, steps
	}
	teams, teamsSteps := r.teamRules.Explain(call)
	return r.withTeam(decision, teams), withTeamSteps(steps, teamsSteps)
}

// Match judges one action that is already located, with no look at the disk, and without the team's rules.
func (r *Rules) Match(call *Call, t *Target) *Ruling {
	var q query
	q.start(call, &r.skill)
	return r.finish(r.judge(&q, t))
}

// start fills in a query. It is too large to be returned cheaply.
func (q *query) start(call *Call, skill *Skill) {
	q.tool, q.params, q.downloaded = call.Tool, call.Params, call.Downloaded
	q.source, q.principal, q.skill, q.tenant, q.labels = call.Source, call.Principal, skill.ID, call.Tenant, call.Labels
	q.noSkill, q.inSandbox = skill.None, call.inSandbox
}

// foldedTool is the tool's name as a block reads it. Most calls never need it.
func (q *query) foldedTool() string {
	if q.folded == "" {
		q.folded = fold(q.tool)
	}
	return q.folded
}

func (p *Policy) toolOf(q *query) *tool {
	if t := p.tools.byName[q.tool]; t != nil {
		return t
	}
	return p.tools.variants[q.foldedTool()]
}

func (r *Rules) decide(call *Call, steps *[]Step) Decision {
	decision := r.decideDeclared(call, steps)
	if r.agreed == nil || decision.Effect == Deny {
		return decision
	}
	within := r.agreed.decideDeclared(call, nil)
	used := slices.Concat(decision.Used, within.Used)
	switch {
	case within.Effect < decision.Effect:
		decision = within
	case within.Reach != nil:
		decision.Ruling = decision.and(within.Ruling)
	}
	decision.Used = used
	return decision
}

func (r *Rules) decideDeclared(call *Call, steps *[]Step) Decision {
	decision := Decision{Tool: call.Tool}
	if !isPlain(call.Tool) && !isValidName(call.Tool) {
		decision.Ruling = unreadableName
		return decision
	}
	if call.Served != nil {
		return r.decideServed(new(query), call, steps)
	}
	var q query
	q.start(call, &r.skill)
	weigh := func(t *Target) {
		protection, manifest, operator := r.protect(t), r.permit(&q, t), r.rule(&q, t)
		if steps != nil {
			*steps = append(*steps, Step{Target: *t, Protection: protection, Manifest: manifest, Operator: operator})
		}
		q.noteReach(manifest)
		decision.take(heavier(heavier(protection, manifest), operator), t)
	}

	tool := r.toolOf(&q)
	q.bound = tool != nil && tool.bound
	if tool == nil || q.bound {
		weigh(&Target{Action: action.Action{Target: call.Resource}})
	}
	if tool != nil && !r.refusesTool(&q, call, tool, &decision, weigh) {
		actions, refusal := r.read(call, tool)
		decision.Ruling, q.line.Actions = heavier(decision.Ruling, refusal), actions
		q.toPrint = r.grantToPrint(&q, call, actions)
		for i := range actions {
			if err := r.follow(&q, &actions[i], weigh); err != nil {
				return Decision{Ruling: unreadable(err.Error()), Tool: call.Tool}
			}
		}
	}
	decision.Ruling = r.gather(&q, r.finish(decision.Ruling))
	decision.Used = q.used
	return decision
}

// refusesTool weighs the denial of a tool that the manifest rules out whatever
// its parameters. In other modes the call may yet run, so its actions matter.
func (r *Rules) refusesTool(q *query, call *Call, tool *tool, decision *Decision, weigh func(*Target)) bool {
	if r.mode != Strict || tool.kind == action.Use {
		return false
	}
	if q.bound {
		return decision.Ruling != nil && decision.Effect == Deny
	}
	byName := Target{Action: action.Action{Kind: tool.kind, Role: action.ByName}}
	ruling := r.permit(q, &byName)
	if ruling == nil || ruling.Effect != Deny || tool.kind == action.Read && ruling.Reason != InBlockedTools { // its own folder needs no grant
		return false
	}
	if tool.kind == action.Exec && ruling.Reason != InBlockedTools {
		if line, _ := r.read(call, tool); r.grantToPrint(q, call, line) != nil { // one that cannot be read has no actions
			return false
		}
	}
	weigh(new(byName)) // a copy, so that only a refusal allocates
	return true
}

func (r *Rules) judge(q *query, t *Target) *Ruling {
	return heavier(heavier(r.protect(t), r.permit(q, t)), r.rule(q, t))
}

// finish applies what holds for the call as a whole.
func (r *Rules) finish(ruling *Ruling) *Ruling {
	if ruling == nil {
		ruling = unlimited
	}
	return heavier(ruling, r.always)
}

// protect returns the built-in protections' objection to an action.
func (r *Rules) protect(t *Target) *Ruling {
	t.ownersOwn = (r.skill.None || r.skill.Trusted) && !t.running
	located := t.Path != "" && r.skill.Dir != ""
	if located {
		t.own = paths.Within(t.Path, r.skill.Dir)
	}
	if r.by == byTeam {
		return nil
	}
	if located && t.Kind == action.Write && !r.skill.Editable && (r.mayBeWithin(t.Path, r.skill.Dir) || t.Recursive && r.mayBeWithin(r.skill.Dir, t.Path)) && !r.protections.lifts(r.ownWrite, t) {
		return r.ownWrite
	}
	if t.found {
		return r.protectFound(t)
	}
	return r.protections.check(t)
}

// permit returns the manifest's ruling on an action. It follows protect.
func (r *Rules) permit(q *query, t *Target) *Ruling {
	switch {
	case t.approved && t.own && t.Kind == action.Write: // the owner has agreed to this change of the skill
		return ownEdit
	case r.hasProject:
		return r.permitInProject(q, t)
	case r.skill.Declaration == nil || t.Role == action.Variable:
		return nil
	}
	// An operand needs a grant only where the manifest has a scope for its kind.
	var fallback *Ruling
	switch {
	case t.Role == action.Mention, t.Role == action.ByName && q.bound:
	case t.Role == action.Operand, q.bound && t.Kind != action.Use, t.Role == action.Redirect && r.grantsAll(action.Exec):
		if r.scoped[t.Kind] {
			fallback = r.outside[t.Kind]
		}
	case t.Role == action.Redirect, t.Kind != action.Use && t.Role != action.ByName && r.grantsSome(q, t.Kind):
		fallback = r.outside[t.Kind]
	default:
		fallback = r.missing[t.Kind]
	}
	ruling := r.entries.decide(q, t, fallback)
	if t.own && t.Kind == action.Read && t.Role != action.Mention && (ruling == nil || ruling.Reason != InBlockedTools) {
		return r.ownRead
	}
	r.useGrant(q, t, ruling)
	if ruling != nil && ruling == fallback {
		return cmp.Or(r.permitUnlisted(q, t), ruling)
	}
	return ruling
}

// permitUnlisted returns a closed list's ruling on an action that no entry is about, or nil for the usual denial.
func (r *Rules) permitUnlisted(q *query, t *Target) *Ruling {
	switch {
	case t.Kind == action.Read && r.madeInSandbox(t.Path):
		return ownTemporaryFile
	case t.Kind == action.Read && !q.confined && t.Path != "" && r.isSavedOutput(t.Path):
		return savedOutput
	case t.Kind == action.Exec && printsOrLists(&t.Action):
		return q.toPrint
	case t.Kind == action.Use && r.entries.names.first(q.tool, 0) != none:
		return r.outside[action.Use]
	}
	return nil
}

var ownTemporaryFile = &Ruling{Effect: Allow, Rule: "own temporary file", Why: "a skill may read the temporary files that its commands have made"}

var ownEdit = &Ruling{Effect: Allow, Rule: "own folder", Why: "the owner has approved changing the skill"}

var savedOutput = &Ruling{Effect: Allow, Rule: "saved output", Why: "a skill may read the output that the host has saved from its commands"}

// madeInSandbox reports whether a path is a temporary file of the skill's confined commands.
func (r *Rules) madeInSandbox(path string) bool {
	return r.guardHome != "" && scratch.InShared(path) && scratch.Of(r.guardHome, r.skill.ID, r.skill.Dir).Made(path)
}

func (r *Rules) grantsAll(kind action.Kind) bool {
	all := r.entries.kinds[kind].all
	return len(all) > 0 && !r.entries.clauses[all[0]].broad
}

func (r *Rules) grantsSome(q *query, kind action.Kind) bool {
	for _, id := range r.entries.kinds[kind].grants {
		if tool := r.entries.clauses[id].tool; tool == "" || tool == q.tool {
			return true
		}
	}
	return false
}

// rule returns the operator's ruling on an action.
func (p *Policy) rule(q *query, t *Target) *Ruling {
	var ruling *Ruling
	if p.grants != nil {
		ruling = p.afterGrants(p.grants.permit(q, t))
	} else if t.Role != action.Variable && t.Role != action.Mention {
		ruling = p.fallback
	}
	if t.Role != action.Variable {
		ruling = p.rules.decide(q, t, ruling)
	}
	// As in a manifest, an allowed program's operands are confined only where
	// there is a scope for their kind.
	if t.Role == action.Operand && ruling != nil && ruling.catchAll && !p.rules.kinds[t.Kind].scoped && p.grants == nil {
		return nil
	}
	if t.own && t.Kind == action.Read && ruling != nil && ruling.Effect == Allow {
		return nil // so that it stays free
	}
	return ruling
}

package policy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// Place is where calls are made.
type Place struct {
	// Workspace is the folder that relative rules are about.
	Workspace string
	// Home is the user's home folder.
	Home string
	// GuardHome is ClawGuard's own, which no call may touch.
	GuardHome string
}

// PlaceAt returns the place of this user in a workspace, or in the current folder.
func PlaceAt(workspace, guardHome string) (Place, error) {
	workspace, err := filepath.Abs(workspace)
	if err != nil {
		return Place{}, err
	}
	home, err := os.UserHomeDir()
	if err != nil { // a service may have no HOME
		var found bool
		if home, found = shell.HomeOf(fmt.Sprint("#", os.Getuid())); !found {
			return Place{}, fmt.Errorf("the credentials to protect cannot be found; set HOME: %w", err)
		}
	}
	return Place{Workspace: workspace, Home: home, GuardHome: guardHome}, nil
}

// Policy is the operator's policy and the built-in protections, compiled for one
// place. It is safe for concurrent use.
type Policy struct {
	scope
	guardHome   string
	mode        Mode
	toArgv      bool
	protections *protections
	project     *reach.Project
	required    Requirements
	forced      map[string]any
	verifiers   []string

	rules    ruleSet
	compiled []compiledRule
	// fallback is the default effect, or nil if the manifest alone decides.
	fallback *Ruling
	// grants, if set, allow what they can before the default decides.
	grants   *Rules
	verifies bool

	// by is whose policy it is, and needsArgv its ruling on a command that needs a shell.
	by        *author
	needsArgv *Ruling
	// team is the policy above a member's. With apart, a skill's rules leave it out, as the caller asks it separately.
	team  *Policy
	apart bool
	// teamOnTrial says that the mode waives the team's objections, and no others.
	teamOnTrial bool
	// takesGrants is set in a team's that has [MayGrant].
	takesGrants bool
}

// author is whose a policy is, in the words of its denials.
type author struct{ who, policy, rule, asks string }

var (
	byOperator = &author{"the operator", "the operator's policy", "the operator's rule %s", "asks for a person's approval"}
	byTeam     = &author{"an admin of the team", "the team's policy", "the rule %s of the team's policy", "asks for a person's approval each time"}
)

type compiledRule struct {
	Rule
	clauses []clause
}

// Load reads and compiles a policy. It loads whole or not at all.
func Load(source Source, place Place) (*Policy, error) {
	file, err := source.Read()
	if err != nil {
		return nil, err
	}
	return New(file, source, place)
}

// New compiles a policy, and checks its rules' examples. No call may write to
// the source.
func New(file *File, source Source, place Place) (*Policy, error) {
	p, err := NewLazy(file, source, place)
	if err != nil {
		return nil, err
	}
	if _, err := p.protections.index(); err != nil {
		return nil, err
	}
	return p.eager(), nil
}

// eager returns the policy in the form that is quicker for many calls.
func (p *Policy) eager() *Policy {
	p = new(*p)
	p.protections = new(*p.protections)
	p.protections.lazy = false
	return p
}

// NewLazy is [New] for a process that judges one event. The protected paths are
// compiled only if a call names one like them, and a failure then denies it.
func NewLazy(file *File, source Source, place Place) (*Policy, error) {
	p, err := compile(file, source, place, byOperator)
	if err == nil && file.Above != nil {
		err = p.compileTeam(file, source, place)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func compile(file *File, source Source, place Place, by *author) (p *Policy, err error) {
	if !strings.HasPrefix(place.Workspace, "/") {
		return nil, fmt.Errorf("the workspace %q is not an absolute Unix path, and rules know no other kind; on Windows, use WSL", place.Workspace)
	}
	p = &Policy{guardHome: place.GuardHome, mode: cmp.Or(file.Mode, Strict), toArgv: isSet(file.Exec.ToArgv), by: by}
	if isSet(file.Exec.RequireArgv) {
		p.needsArgv = p.ruling(Deny, "exec.require_argv", by.policy+" refuses command strings that need a shell; give one program and its arguments as argv")
	}
	if p.tools, err = newToolTable(file.Tools); err != nil {
		return nil, err
	}
	if p.forced = file.Exec.Force; file.Require != nil {
		p.required = *file.Require
	}
	if p.verifiers, err = parseVerifiers(file.Require); err != nil {
		return nil, err
	}
	p.base = paths.Base{Workspace: place.Workspace, Home: place.Home, FoldCase: paths.FoldsCase(place.Workspace) || paths.FoldsCase(place.Home)}
	p.workspaces = []string{place.Workspace}
	for _, folder := range file.Workspace {
		if folder = paths.ExpandHome(folder, place.Home); !filepath.IsAbs(folder) || strings.Contains(folder, "*") {
			return nil, fmt.Errorf("workspace: %q must be one folder, starting with / or ~/", folder)
		}
		p.workspaces = append(p.workspaces, filepath.Clean(folder))
	}
	if by == byTeam {
		p.protections = noProtectedPaths()
		p.protections.workspaces, p.protections.aliases, p.protections.home = resolveAll(p.workspaces), AliasesInEnvironment(), place.Home
	} else if p.protections, err = newProtections(p.scope, place.GuardHome, source, file.Exceptions); err != nil {
		return nil, err
	}

	home, _ := paths.Resolve("/", place.Home, false) // one that does not resolve holds nothing
	p.project = &reach.Project{Folders: p.protections.workspaces, Home: home.Path}

	var clauses []clause
	p.compiled = make([]compiledRule, 0, len(file.Rules))
	p.rules.clauses = make([]clause, 0, clausesPerRule*len(file.Rules))
	for _, rule := range file.Rules {
		rule.ID = cmp.Or(rule.ID, filepath.Base(rule.Place))
		enforced := rule
		if source.NoEvidence && rule.Checks != nil && rule.Effect != nil && *rule.Effect != Deny {
			enforced.Effect, enforced.Description = new(Ask), "its require_verification can be checked only by a sidecar"
		}
		if clauses, err = p.compileRule(clauses[:0], enforced); err == nil {
			err = p.checkExamples(rule)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: rule %s: %w", rule.Place, rule.ID, err)
		}
		p.rules.add(clauses...)
		p.compiled = append(p.compiled, compiledRule{rule, slices.Clip(p.rules.clauses[len(p.rules.clauses)-len(clauses):])})
		p.verifies = p.verifies || rule.Checks != nil
	}

	var effect *Effect
	if file.Defaults != nil {
		effect = file.Defaults.Effect
	}
	if effect == nil && len(file.Rules)+len(file.Grants) > 0 {
		effect = new(Deny)
	}
	if effect != nil && *effect != Allow {
		p.fallback = p.ruling(*effect, "defaults", fmt.Sprintf("no rule of %s allows it; %s can add one", by.policy, by.who))
		p.fallback.catchAll = true
	}
	if err := p.compileGrants(file.Grants); err != nil {
		return nil, err
	}
	return p, nil
}

func isSet(option *bool) bool { return option != nil && *option }

func (p *Policy) ruling(effect Effect, rule, why string) *Ruling {
	teams := p.by == byTeam
	return &Ruling{Effect: effect, Reason: [...]Reason{Deny: PolicyDenied, Ask: ConfirmationRequired, Allow: ""}[effect], Rule: rule, Why: why,
		Team: teams, Firm: teams && effect == Deny && p.mode == Strict}
}

// compileRule appends a rule's clauses to list.
func (p *Policy) compileRule(list []clause, rule Rule) (_ []clause, err error) {
	switch {
	case rule.Effect == nil:
		return nil, errors.New("it needs an effect: allow, ask or deny")
	case len(rule.Action) == 0:
		return nil, errors.New(`it needs an action: a tool's name, a kind such as fs.read, or "*"`)
	case rule.Resource != nil && len(rule.Resource) == 0:
		return nil, errors.New("its list of resources is empty; leave it out to mean any")
	}
	name := rule.ID
	if rule.Description != "" {
		name += " (" + strings.TrimSuffix(strings.TrimSpace(rule.Description), ".") + ")"
	}
	does := "allows it"
	switch *rule.Effect {
	case Deny:
		does = "denies it; only " + p.by.who + " can change that"
	case Ask:
		does = p.by.asks
	case Allow:
	}
	model := clause{ruling: p.ruling(*rule.Effect, rule.ID, strings.Replace(p.by.rule, "%s", name, 1)+" "+does)}
	model.ruling.checks = rule.Checks
	model.ruling.catchAll = slices.Equal(rule.Action, Strings{"*"}) && (rule.Resource == nil || slices.Equal(rule.Resource, Strings{"*"}))
	if model.when, err = compileConditions(rule.When); err != nil {
		return nil, err
	}
	// An ask decides what it surely matches, as an allow does, and raises what it
	// might match, as a deny does.
	breadths := [...][]bool{Deny: {true}, Ask: {false, true}, Allow: {false}}[*rule.Effect]
	resources := rule.Resource
	if resources == nil {
		resources = Strings{""}
	}
	for _, model.broad = range breadths {
		for _, tool := range rule.Action {
			if !isValidName(tool) || strings.ContainsAny(tool, "(),") {
				return nil, fmt.Errorf("the action %q is not a tool's name or a kind; a pattern belongs under resource", tool)
			}
			for _, resource := range resources {
				if list, err = p.appendClauses(list, model, tool, strings.TrimSpace(resource)); err != nil {
					return nil, err
				}
			}
		}
	}
	return list, nil
}

// Split returns the policy in two halves, which share what is compiled. Both hold
// the protections. rules adds the operator's rules and the mode. requirements adds
// what skills must meet, and reads every call to its end, so that the lack of a
// grant never hides a block. Neither holds the team's rules, for which there is [Policy.CompileForTeam].
func (p *Policy) Split() (rules, requirements *Policy) {
	rules, requirements = new(*p), new(*p)
	rules.required, rules.verifiers, rules.team = Requirements{}, nil, nil
	requirements.rules, requirements.compiled, requirements.fallback, requirements.needsArgv = ruleSet{}, nil, nil, nil
	requirements.mode, requirements.grants, requirements.apart = Audit, nil, true
	return rules, requirements
}

// Mode says what becomes of a call that is not allowed.
func (p *Policy) Mode() Mode { return p.mode }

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
	guardHome           string
	mode                Mode
	toArgv, requireArgv bool
	protections         *protections
	project             *reach.Project
	required            Requirements
	forced              map[string]any
	verifiers           []string

	rules    ruleSet
	compiled []compiledRule
	// fallback is the default effect, or nil if the manifest alone decides.
	fallback *Ruling
	// grants, if set, allow what they can before the default decides.
	grants   *Rules
	verifies bool
}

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
func NewLazy(file *File, source Source, place Place) (p *Policy, err error) {
	if !strings.HasPrefix(place.Workspace, "/") {
		return nil, fmt.Errorf("the workspace %q is not an absolute Unix path, and rules know no other kind; on Windows, use WSL", place.Workspace)
	}
	p = &Policy{guardHome: place.GuardHome, mode: cmp.Or(file.Mode, Strict), toArgv: isSet(file.Exec.ToArgv), requireArgv: isSet(file.Exec.RequireArgv)}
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
	if p.protections, err = newProtections(p.scope, place.GuardHome, source, file.Exceptions); err != nil {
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
		p.fallback = operatorRuling(*effect, "defaults", "no rule of the operator's policy allows it; the operator can add one")
		p.fallback.catchAll = true
	}
	if err := p.compileGrants(file.Grants); err != nil {
		return nil, err
	}
	return p, nil
}

func isSet(option *bool) bool { return option != nil && *option }

func operatorRuling(effect Effect, rule, why string) *Ruling {
	return &Ruling{Effect: effect, Reason: [...]Reason{Deny: PolicyDenied, Ask: ConfirmationRequired, Allow: ""}[effect], Rule: rule, Why: why}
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
	name := "the operator's rule " + rule.ID
	if rule.Description != "" {
		name += " (" + strings.TrimSuffix(strings.TrimSpace(rule.Description), ".") + ")"
	}
	why := [...]string{Deny: " denies it; only the operator can change that", Ask: " asks for a person's approval", Allow: " allows it"}[*rule.Effect]
	model := clause{ruling: operatorRuling(*rule.Effect, rule.ID, name+why)}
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
// grant never hides a block.
func (p *Policy) Split() (rules, requirements *Policy) {
	rules, requirements = new(*p), new(*p)
	rules.required, rules.verifiers = Requirements{}, nil
	requirements.rules, requirements.compiled, requirements.fallback, requirements.requireArgv = ruleSet{}, nil, nil, false
	requirements.mode, requirements.grants = Audit, nil
	return rules, requirements
}

// Mode says what becomes of a call that is not allowed.
func (p *Policy) Mode() Mode { return p.mode }

package policy

import (
	"path"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
)

// Imagine returns the built-in protections alone, for a place that does not
// exist. Paths are taken as written, so answers are the same on any machine.
func Imagine(place Place) (p *Policy, err error) {
	p = &Policy{mode: Strict, scope: abstractScope(), by: byOperator}
	p.base, p.workspaces = paths.Base{Workspace: place.Workspace, Home: place.Home, AsWritten: true}, []string{place.Workspace}
	if p.protections, err = newProtections(p.scope, place.GuardHome, Source{}, nil); err != nil {
		return nil, err
	}
	p.protections.holdsSecrets = false
	p.project = &reach.Project{Folders: p.workspaces, Home: place.Home}
	_, err = p.protections.index()
	return p, err
}

// ExplainActions is [Rules.Explain] for a call of a tool that is already read
// into actions. It gives one step for each, and takes paths as written. An
// action whose URL cannot be read becomes one that is known only at run time.
func (r *Rules) ExplainActions(tool string, actions []action.Action) []Step {
	var q query
	q.start(&Call{Tool: tool}, &r.skill)
	q.line.Actions = actions
	steps := make([]Step, len(actions))
	for i, a := range actions {
		step := &steps[i]
		step.Action = a
		switch {
		case a.Unknown, a.Role == action.ByName:
		case a.Kind == action.Net:
			step.Unknown = true
			_ = q.locate(&a, func(t *Target) { step.Target = *t }) // if it fails, the step stays unknown
		case a.Kind != action.Read && a.Kind != action.Write:
		case path.IsAbs(a.Target):
			step.Path = path.Clean(a.Target)
		default:
			step.Path = path.Join(a.Dir, a.Target)
		}
		step.Protection = r.protect(&step.Target)
		step.Manifest, step.Operator = r.permitInCode(&q, &step.Target), r.rule(&q, &step.Target)
	}
	return steps
}

// permitInCode is [Rules.permit] for code that has only been read. A request whose method
// cannot be told may have any that is granted, as the sandbox will hold it to those.
func (r *Rules) permitInCode(q *query, t *Target) *Ruling {
	ruling := r.permit(q, t)
	if t.URL.Host == "" || t.URL.Method != "" || !objects(ruling) {
		return ruling
	}
	request := *t
	for request.URL.Method = range hosts.Methods() {
		if other := r.permit(q, &request); !objects(other) {
			return other
		}
	}
	return ruling
}

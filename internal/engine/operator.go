package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/suggest"
	"github.com/clawguard/clawguard/internal/team"
)

// ErrPolicy is the cause of every denial while the operator's policy, or the team's, is broken.
var ErrPolicy = errors.New("every call is denied until it is mended")

// operator is the operator's policy as it was last loaded. It is never changed.
type operator struct {
	// stamp is the state of its files when they were read.
	stamp string
	file  *policy.File
	whole *policy.Policy
	// The operator and the skills can answer apart, so that overruling a skill never overrules
	// the operator. rules holds the operator's, and manifests is what skills are compiled under.
	rules, manifests *policy.Policy
	// plain reads a call into its actions, whatever skills are in force.
	plain func() *policy.Rules
	// inProject finds a call's reach, for the notes that `clawguard suggest` reads.
	inProject func() *policy.Rules
	// A policy that did not load denies everything, with this ruling.
	refusal *policy.Ruling
	err     error
}

func (o *operator) mode() policy.Mode {
	if o.err != nil {
		return policy.Strict
	}
	return o.whole.Mode()
}

// modeFor returns the mode that applies to a ruling.
func (o *operator) modeFor(ruling *policy.Ruling) policy.Mode {
	if o.err != nil {
		return policy.Strict
	}
	return o.whole.ModeFor(ruling)
}

// steps returns what a call would do.
func (o *operator) steps(call *policy.Call) []policy.Step {
	_, steps := o.plain().Explain(call)
	return steps
}

// PolicySource returns the policy at path or, if that is empty, the home's.
func PolicySource(home config.Home, path string) (policy.Source, error) {
	if path == "" {
		return policy.Source{Path: home.PolicyDir(), Optional: true}, nil
	}
	path, err := filepath.Abs(path)
	return policy.Source{Path: path}, err
}

// Policy returns the operator's policy as it stands, or why every call is denied.
func (e *Engine) Policy() (*policy.Policy, error) {
	o := e.operator.Load()
	return o.whole, o.err
}

func (e *Engine) loadPolicy() {
	stamp := e.source.Stamp()
	var o *operator
	file, err := e.readPolicy()
	if err == nil {
		o, err = e.compilePolicy(file)
	}
	if err != nil {
		if errors.Is(err, policy.ErrTeam) {
			err = fmt.Errorf("%w; %w", err, ErrPolicy)
		} else {
			err = fmt.Errorf("the operator's policy does not load, so %w: %w", ErrPolicy, err)
		}
		o = &operator{err: err, refusal: &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Why: err.Error(), Firm: true}}
	} else {
		e.resolver.Require(o.whole.Verifiers())
		e.resolver.LimitTeam(o.file.TeamMaxAge())
	}
	o.stamp = stamp
	e.operator.Store(o)
}

// readPolicy asks the hub for a team's policy that the home lacks.
func (e *Engine) readPolicy() (*policy.File, error) {
	file, err := e.source.Read()
	if !errors.Is(err, team.ErrPolicyMissing) {
		return file, err
	}
	unfetched := e.resolver.FetchTeamPolicy()
	if file, err = e.source.Read(); errors.Is(err, team.ErrPolicyMissing) && unfetched != nil {
		err = fmt.Errorf("%w (just now: %v)", err, unfetched) //nolint:errorlint // the cause is not why calls are denied
	}
	return file, err
}

func (e *Engine) compilePolicy(read *policy.File) (*operator, error) {
	file := *read
	file.Exceptions = slices.Concat(file.Exceptions, e.cfg.Exceptions)
	if e.cfg.Admitted {
		file.Require = nil
		if file.Above != nil {
			file.Above.Require = nil
		}
	}
	compile := policy.NewLazy
	if e.cfg.lasting {
		compile = policy.New
	}
	whole, err := compile(&file, e.source, e.place)
	if err != nil {
		return nil, err
	}
	whole.Protect(e.cfg.Aliases...)
	return newOperator(&file, whole.Approving(e.cfg.Approved...)), nil
}

// approving returns the policy with the owner's yes to some protected reach.
func (o *operator) approving(entries ...string) *operator {
	if len(entries) == 0 {
		return o
	}
	return newOperator(o.file, o.whole.Approving(entries...))
}

func newOperator(file *policy.File, whole *policy.Policy) *operator {
	o := &operator{file: file, whole: whole}
	o.rules, o.manifests = whole.Split()
	o.plain = sync.OnceValue(func() *policy.Rules {
		rules, _ := o.manifests.Compile(policy.Skill{}) // only a skill can be wrong
		return rules
	})
	o.inProject = sync.OnceValue(func() *policy.Rules {
		rules, _ := o.manifests.Compile(suggest.Skill()) // that skill is not wrong
		return rules
	})
	return o
}

// PollPolicy loads an edit, and reports that, once it has stood from one poll to the next: a file
// that is half written may be a valid, looser policy. An engine from [Start] polls by itself.
func (e *Engine) PollPolicy() (loaded bool) {
	stamp := e.source.Stamp()
	loaded = stamp == e.polled && stamp != e.operator.Load().stamp
	if loaded {
		e.loadPolicy()
	}
	e.polled = stamp
	return loaded
}

func (e *Engine) reportPolicy() {
	o := e.operator.Load()
	if o.err != nil {
		e.cfg.Logger.Error("clawguard: " + o.err.Error())
		return
	}
	if e.cfg.NoLint {
		return
	}
	for _, finding := range o.whole.Overridden() {
		e.cfg.Logger.Warn("clawguard: " + finding.String())
	}
}

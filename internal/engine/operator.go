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
)

// ErrPolicy is the cause of every denial while the operator's policy is broken.
var ErrPolicy = errors.New("the operator's policy does not load")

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
	file, err := e.source.Read()
	if err == nil {
		o, err = e.compilePolicy(file)
	}
	if err != nil {
		err = fmt.Errorf("%w, so every call is denied until it is mended: %w", ErrPolicy, err)
		o = &operator{err: err, refusal: &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Why: err.Error(), Firm: true}}
	} else {
		e.resolver.Require(o.whole.Verifiers())
	}
	o.stamp = stamp
	e.operator.Store(o)
}

func (e *Engine) compilePolicy(read *policy.File) (*operator, error) {
	file := *read
	file.Exceptions = slices.Concat(file.Exceptions, e.cfg.Exceptions)
	if e.cfg.Admitted {
		file.Require = nil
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
	for _, finding := range o.whole.Overridden() {
		e.cfg.Logger.Warn("clawguard: " + finding.String())
	}
}

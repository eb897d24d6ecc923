package main

import (
	"fmt"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

// decider reports whether one request is allowed. Its input is built beforehand,
// in the engine's own types, so that only the decision is timed.
type decider func() (bool, error)

// encoding is a workload, compiled in one way. It returns a request's decider.
type encoding func(request string) decider

type role int

const (
	floor role = iota
	ours
	peer
)

// engine compiles a workload in each way that may be its fastest.
type engine struct {
	name    string
	role    role
	compile func(workload) ([]encoding, error)
}

func engines(at site) []engine {
	return []engine{
		{"A bare map or trie (the floor)", floor, compileFloor},
		{"**ClawGuard**, a manifest", ours, func(w workload) ([]encoding, error) { return compileOurs(at, w, w.manifest(), "") }},
		{"**ClawGuard**, an operator's policy", ours, func(w workload) ([]encoding, error) { return compileOurs(at, w, "", w.policy()) }},
		{"cel-go 0.31.0", peer, compileCEL},
		{"cedar-go 1.9.3", peer, compileCedar},
		{"OPA 1.22.4, prepared", peer, compileOPA},
		{"casbin 2.135.0", peer, compileCasbin},
	}
}

// probes returns, for each encoding, a probe that decides all the workload's
// requests. It fails unless every answer is right.
func (e engine) probes(w workload) (probes []*probe, err error) {
	encodings, err := e.compile(w)
	if err != nil {
		return nil, fmt.Errorf("%s, %s: %w", e.name, w.name, err)
	}
	for n, prepare := range encodings {
		var deciders [len(w.requests)]decider
		for i, request := range w.requests {
			deciders[i] = prepare(request)
			if allowed, err := deciders[i](); err != nil {
				return nil, fmt.Errorf("%s, %s, encoding %d: %s: %w", e.name, w.name, n, request, err)
			} else if allowed != (i == 0) {
				return nil, fmt.Errorf("%s, %s, encoding %d: %s gets the wrong answer", e.name, w.name, n, request)
			}
		}
		probes = append(probes, timed(func() {
			for _, decide := range &deciders {
				_, _ = decide() // checked above
			}
		}))
	}
	return probes, nil
}

func compileOurs(at site, w workload, skillText, policyText string) ([]encoding, error) {
	rules, err := at.rules(skillText, policyText)
	return []encoding{func(request string) decider {
		if !w.globs {
			call := &policy.Call{Tool: request}
			return func() (bool, error) { return rules.Decide(call).Allowed(), nil }
		}
		call, target := &policy.Call{Tool: "fs.read"}, &policy.Target{Action: action.Action{Kind: action.Read, Target: request}, Path: request}
		return func() (bool, error) { return rules.Match(call, target).Effect == policy.Allow, nil }
	}}, err
}

// compileFloor knows the shape of the rules, as no engine can. For globs it is
// a trie with one level: the project's folder.
func compileFloor(w workload) ([]encoding, error) {
	allowed, denied := map[string]bool{}, map[string]bool{}
	for _, key := range w.allow {
		allowed[key] = true
	}
	for _, key := range w.deny {
		allowed[key], denied[key] = false, true
	}
	return []encoding{func(request string) decider {
		if !w.globs {
			return func() (bool, error) { return allowed[request], nil }
		}
		return func() (bool, error) {
			const root = len("/ws/")
			folder, ending := request[:root+strings.IndexByte(request[root:], '/')+1], request[strings.LastIndexByte(request, '.'):]
			return allowed[folder] && !denied[ending], nil
		}
	}}, nil
}

// Package dryrun judges calls that will not run: as a guard would, for `check`, or
// under the operator's policy alone, for `policy test`.
package dryrun

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/lines"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// Guard is an engine that records nothing.
type Guard struct {
	engine *engine.Engine
	// Explain adds each action, and the rule that decided it, to an answer.
	Explain bool
	// Unconfirmed, if set, says why answers come from a recent snapshot and not from the network.
	Unconfirmed error
}

// Result is a guard's answer to one call.
type Result struct {
	policy.Answer
	Allowed bool
	// Failed is set if the call was denied because it could not be judged.
	Failed bool
	// Outcome is set if the call's line says what to expect.
	Outcome *Outcome
}

// Start returns a guard that has just asked the network about its skills.
func Start(ctx context.Context, cfg engine.Config) (*Guard, error) {
	cfg.Verifies = true
	running, err := engine.Start(cfg)
	if err != nil {
		return nil, err
	}
	refused, unconfirmed := running.Confirm(ctx)
	if snapshot.IsBadFolder(cfg.Default, refused) && !errors.Is(refused, manifest.ErrUndeclared) && !errors.Is(refused, engine.ErrPolicy) {
		running.Close()
		return nil, refused
	}
	return &Guard{engine: running, Unconfirmed: unconfirmed}, nil
}

// Close stops the guard.
func (g *Guard) Close() { g.engine.Close() }

// Decide answers one call, and counts it in its session.
func (g *Guard) Decide(ctx context.Context, call *policy.Call) Result {
	var steps []policy.Step
	if g.Explain {
		steps = g.engine.Explain(ctx, call)
	}
	command := call.Params["command"]
	decision, err := g.engine.Decide(ctx, call)
	answer := policy.AnswerOf(decision, steps)
	if command != nil && call.Params["command"] == nil {
		answer.Params = call.Params
	}
	return Result{Answer: answer, Allowed: decision.Allowed(), Failed: decision.Reason == policy.FetchError || errors.Is(err, engine.ErrPolicy)}
}

// DecideLines answers every line of the named input that is not blank, so that
// answers and calls stay in step. A line that cannot be read is denied.
func (g *Guard) DecideLines(ctx context.Context, name string, input io.Reader, each func(Result)) error {
	scanner := lines.NewScanner(input, policy.MaxCallSize)
	number, calls := 0, 0
	for scanner.Scan() && ctx.Err() == nil {
		number++
		if len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		calls++
		each(g.decideLine(ctx, number, scanner.Bytes()))
	}
	err := errors.Join(scanner.Err(), ctx.Err())
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s: line %d is longer than %d bytes", name, number+1, policy.MaxCallSize)
	} else if err == nil && calls == 0 {
		return fmt.Errorf("%s holds no call", name)
	}
	return err
}

// decideLine answers a call, which may come with the name, effect and rule that a [Case] has.
func (g *Guard) decideLine(ctx context.Context, number int, text []byte) Result {
	var line struct {
		policy.Call
		Name   string         `json:"name"`
		Expect *policy.Effect `json:"expect"`
		Rule   string         `json:"rule"`
	}
	err := policy.DecodeJSON(text, &line)
	if err == nil && line.Expect == nil && line.Rule != "" {
		err = errors.New("a rule needs an expect: allow, ask or deny")
	}
	if err != nil {
		return Result{Failed: true, Answer: policy.Answer{Reason: policy.UnreadableCall, Rule: "S-01", Message: fmt.Sprintf("line %d is not a call: %s", number, err)}}
	}
	result := g.Decide(ctx, &line.Call)
	if line.Expect != nil {
		outcome := Case{Name: line.Name, Resource: line.Resource, Expect: line.Expect, Rule: line.Rule, line: number}.outcome(result.Answer)
		outcome.Pass = outcome.Pass && !result.Failed // a call that was not judged shows nothing
		result.Outcome = &outcome
	}
	return result
}

// Tool says whether a published version's manifest grants a tool.
func Tool(report *registry.Report, tool string) (*policy.Answer, error) {
	if tool == "" {
		return nil, errors.New("--check-tool needs a tool's name")
	}
	if report.Status != registry.StatusActive {
		revoked := snapshot.Refuse(snapshot.ErrRevoked, "version %d of %s is revoked", report.Version, report.Name)
		return new(policy.AnswerOf(policy.Decision{Ruling: engine.Refusal(revoked), Tool: tool}, nil)), nil
	}
	// The question is about the manifest, so no operator's policy or real folder has a say.
	none, err := policy.New(&policy.File{}, policy.Source{}, policy.Place{Workspace: "/", Home: "/"})
	if err != nil {
		return nil, err
	}
	rules, err := none.Compile(policy.Skill{ID: report.Manifest.SkillID, Declaration: &report.Manifest.Declaration})
	if err != nil {
		return nil, err
	}
	return new(policy.AnswerOf(rules.Decide(&policy.Call{Tool: tool}), nil)), nil
}

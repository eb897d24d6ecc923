// Package sidecar answers the calls of agents in other processes. It adds to an
// engine what only a long-lived service can keep: questions that wait for a person,
// sessions that can be stopped, and mandates. All of that is in a [fleet.Store],
// so replicas that share one behave as one.
package sidecar

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/evidence"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/live"
	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
)

// MaxName is the length of the longest session id, principal or skill, in bytes.
const MaxName = 1024

// Config describes a [Sidecar].
type Config struct {
	Settings *config.Settings
	// Skills are the only ones that a call may name, and a single one is the
	// default. With none, a call may name any.
	Skills []string
	// Policy, Workspace, AgentID, Mode and Private are as in [engine.Config].
	Policy, Workspace, AgentID string
	Mode                       policy.Mode
	Private                    []string
	Store                      fleet.Store
	// Attended says that a person can see the questions, in this replica's console or another's.
	Attended bool
	Logger   *slog.Logger
}

// Sidecar is safe for concurrent use.
type Sidecar struct {
	Config
	Engine    *live.Engine
	Authority *mandate.Authority
	recent    *recent
	// unsavedStops holds the reason of each stop that the store has not taken yet, by session.
	unsavedStops sync.Map

	// draining ends when the sidecar is to stop waiting for people.
	draining context.Context
	// Drain denies the calls that wait for an answer, now and from now on.
	Drain func()
	work  sync.WaitGroup

	stopMirror func()
}

// Start starts a sidecar, which runs until [Sidecar.Close].
func Start(ctx context.Context, cfg Config) (s *Sidecar, err error) {
	s = &Sidecar{Config: cfg, Authority: mandate.NewAuthority(cfg.Store), recent: newRecent()}
	engineConfig := engine.Config{
		Settings: cfg.Settings, Skills: cfg.Skills, AnySkill: len(cfg.Skills) == 0, Policy: cfg.Policy, Workspace: cfg.Workspace,
		AgentID: cfg.AgentID, Mode: cfg.Mode, Private: cfg.Private, Counter: counter{cfg.Store}, Session: s.stateOf, Verifies: true, Logger: cfg.Logger,
	}
	if len(cfg.Skills) == 1 {
		engineConfig.Default = cfg.Skills[0]
	}
	if cfg.Attended {
		engineConfig.Approve = s.approve
	}
	s.stopMirror = s.mirrorLog(ctx, &engineConfig)
	if s.Engine, err = live.Start(ctx, engineConfig); err != nil {
		s.stopMirror()
		return nil, err
	}
	s.draining, s.Drain = context.WithCancel(context.WithoutCancel(ctx))
	s.work.Go(s.announce)
	return s, nil
}

// Close stops the sidecar, but not its store.
func (s *Sidecar) Close() error {
	s.Drain()
	s.work.Wait()
	defer s.stopMirror()
	return s.Engine.Close()
}

// Ready returns why calls would be denied whatever they are, or nil.
func (s *Sidecar) Ready(ctx context.Context) error {
	_, unloaded := s.Engine.Policy()
	return errors.Join(unloaded, s.PingStore(ctx))
}

// PingStore returns why the store cannot be used, or nil.
func (s *Sidecar) PingStore(ctx context.Context) error {
	_, err := s.Store.Get(ctx, fleet.Sessions, "")
	if err == nil {
		_, err = s.Store.Take(ctx, "", "", 0, 0)
	}
	return err
}

// Request is a call, and what its sender wants beside a decision.
type Request struct {
	policy.Call
	// Masked, if set, says that the call holds secrets, and is what a person may see of its parameters.
	Masked map[string]any `json:"masked_params"`
	// Wait is for how many seconds a question may wait for its answer.
	Wait float64 `json:"wait"`
	// Mandate asks for one, which is valid for TTL seconds.
	Mandate bool            `json:"mandate"`
	TTL     int64           `json:"ttl_seconds"`
	State   *evidence.State `json:"state"`
}

// Reply is the answer to a [Request].
type Reply struct {
	policy.Answer
	// Approval names the question, if the call waits in the queue.
	Approval string `json:"approval,omitempty"`
	// Mandate comes with an allow, if it was asked for or a rule requires verification.
	Mandate   *Mandate `json:"mandate,omitzero"`
	StateHash string   `json:"state_hash,omitzero"`
}

// Validate returns why a request cannot be judged, or nil.
func (r *Request) Validate() error {
	switch {
	case len(r.Session) > MaxName || len(r.Principal) > MaxName || len(r.Skill) > MaxName:
		return fmt.Errorf("a session, a principal or a skill may have at most %d bytes", MaxName)
	case r.Wait < 0 || r.Wait > MaxWait.Seconds():
		return fmt.Errorf("wait must be from 0 to %g seconds", MaxWait.Seconds())
	}
	_, err := mandate.Life(r.TTL)
	if err == nil && r.State != nil {
		return r.State.Validate()
	}
	return err
}

// Check judges a valid request, counts it, and records a violation.
func (s *Sidecar) Check(ctx context.Context, request *Request) Reply {
	call, command := &request.Call, request.Params["command"]
	s.hashState(request)
	j := s.judge(ctx, call, caller{masked: request.Masked, mayAsk: true, wait: time.Duration(request.Wait * float64(time.Second))})
	reply := Reply{Approval: j.pending, StateHash: call.StateHash}
	if j.Allowed() && (request.Mandate || j.checks != nil) {
		reply.Mandate = s.grant(ctx, request, &j)
	}
	s.note(call, &j)

	reply.Answer = policy.AnswerOf(j.Decision, nil)
	if command != nil && call.Params["command"] == nil {
		reply.Params = call.Params
	}
	s.reportApproved(ctx, j.caller, j.Allowed(), &reply)
	return reply
}

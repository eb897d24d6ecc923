// Package middleware guards an agent's tool calls in Go.
//
// Make a [Guard] with [New], and pass the function that dispatches your agent's
// calls through [Guard.Wrap]. A call that the skill's manifest does not grant
// never reaches that function: it is recorded, and returns a [*DeniedError].
//
// The user's grants and blocks for the skill, and for the project at Workspace,
// apply as well. With no skill they play no part. An approved call is judged
// again, so a revocation in the meantime still denies it. Outside strict mode, a
// violation runs only once it is on disk. Where the policy sets exec.to_argv, your
// function gets a copy of Params with "argv" in place of a simple "command".
package middleware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/live"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/policy"
)

type (
	// Call is one use of a tool by an agent.
	Call = policy.Call
	// Reason says why a call was denied. The policy package lists the values.
	Reason = policy.Reason
	// Violation is a call that was denied.
	Violation = engine.Violation
	// Approval is a question for a person.
	Approval = engine.Approval
	// Dispatch runs a call.
	Dispatch = func(context.Context, Call) (any, error)
)

// Config describes a [Guard]. A zero field takes the CLI's setting.
type Config struct {
	// Skill judges every call that names no other. It is an id ("defi-reader"),
	// an ENS name, either of those pinned with "@VERSION" or "@0xHASH", or a
	// folder ("./skills/defi-reader"). A folder that holds an installed or adopted
	// skill is held to its pin. Any other is read once.
	Skill string
	// Skills are further skills, among which Call.Skill picks by that text, the
	// full name, or an id that is unique. Any other is MANIFEST_NOT_FOUND.
	Skills []string
	// Folders says where published skills are installed, by their text in Skill
	// or Skills. A skill may read its own folder, and rules may name it. The
	// default is where `clawguard add` put them.
	Folders map[string]string
	// Policy is a file or folder of operator policy, in place of the home's
	// policy.d. With no skill, it alone decides.
	Policy string
	// NoSkill lets the home's policy.d alone decide, where neither a skill nor Policy is set.
	NoSkill bool
	// Workspace is the folder that relative rules are about. The default is the
	// current one, at the time of New.
	Workspace string
	// AgentID names this agent in the audit log, where it is public. Without
	// it, a record has its call's Principal, which is not.
	AgentID string

	// Home and Network are as the CLI's --home and --network.
	Home    string
	Network string
	// EnvFile is a dotenv file that supplies the variables that are not set.
	EnvFile string
	// Refresh says how closely the guard follows the network.
	Refresh config.Refresh
	// MaxSessions bounds the sessions that are counted at once; 1,048,576 by default.
	// Past it a new session is denied, since evicting one would refill its quota.
	MaxSessions int

	// Approve is asked about a call that needs confirmation. Without it, and on
	// any error, that call is denied.
	Approve func(context.Context, Approval) (bool, error)
	// OnViolation is called, in order, once a violation is on disk and before
	// its denial returns.
	OnViolation []func(Violation)
	// RecordAllowed also notes allowed calls, in a private file that is never uploaded.
	RecordAllowed bool
	// Logger is told of failures, such as a full disk, and gets the warnings of
	// permissive mode and the trace of debug mode.
	// The default is [slog.Default].
	Logger *slog.Logger

	// FailOpenUnsafe keeps the last confirmed manifest in force while the network
	// cannot be reached, and applies none to a skill never seen before. It
	// never excuses tampering or revocation.
	FailOpenUnsafe bool
}

// DeniedError is the result of a call that was not run.
type DeniedError struct {
	Reason Reason
	// Rule is the entry, constraint or promise that decided.
	Rule string
	Tool string
	// Message says what would lift the denial, for a person or a model to read.
	Message string
	cause   error
}

func (e *DeniedError) Error() string { return fmt.Sprintf("clawguard: %s: %s", e.Reason, e.Message) }

// Unwrap returns why the skill could not be resolved, if it could not.
func (e *DeniedError) Unwrap() error { return e.cause }

// Guard enforces manifests. It is safe for concurrent use.
type Guard struct {
	engine *engine.Engine
	close  func() error
}

// New starts a guard, which runs until [Guard.Close], whatever becomes of ctx.
// It fails only on bad configuration or a home that cannot be used: a skill that
// cannot be resolved gives a guard that denies until it can.
func New(ctx context.Context, cfg Config) (*Guard, error) {
	skills := slices.Clone(cfg.Skills)
	if cfg.Skill != "" {
		skills = append(skills, cfg.Skill)
	} else if len(skills) == 1 {
		cfg.Skill = skills[0]
	}
	switch {
	case len(skills) == 0 && cfg.Policy == "" && !cfg.NoSkill:
		return nil, errors.New("clawguard: set Config.Skill to a skill's name or folder, or set Policy or NoSkill to judge by a policy alone")
	case cfg.MaxSessions < 0:
		return nil, errors.New("clawguard: Config.MaxSessions is negative")
	}
	settings, err := config.Load(config.Options{Home: cfg.Home, Network: cfg.Network, EnvFile: cfg.EnvFile, Refresh: cfg.Refresh})
	if err != nil {
		return nil, fmt.Errorf("clawguard: %w", err)
	}
	running, err := live.Start(ctx, engine.Config{
		Settings: settings, Skills: skills, Default: cfg.Skill, AgentID: cfg.AgentID,
		Counter: session.NewCounts(cmp.Or(cfg.MaxSessions, session.DefaultCapacity)),
		Approve: cfg.Approve, Handlers: slices.Clone(cfg.OnViolation),
		Folders: cfg.Folders, Policy: cfg.Policy, Workspace: cfg.Workspace, RecordAllowed: cfg.RecordAllowed,
		FailOpenUnsafe: cfg.FailOpenUnsafe, Logger: cfg.Logger,
	})
	if err != nil {
		return nil, fmt.Errorf("clawguard: %w", err)
	}
	return &Guard{engine: running.Engine, close: running.Close}, nil
}

// Wrap returns a function that runs a call through next only if it is allowed.
func (g *Guard) Wrap(next Dispatch) Dispatch {
	return func(ctx context.Context, call Call) (any, error) {
		decision, cause := g.engine.Decide(ctx, &call)
		if !decision.Allowed() {
			return nil, &DeniedError{Reason: decision.Reason, Rule: decision.Rule, Tool: call.Tool, Message: decision.Message(), cause: cause}
		}
		return next(ctx, call)
	}
}

// Close stops the guard, and spends up to 3 s shipping violations, or 20 s on 0G.
// From then on every call is denied.
func (g *Guard) Close() error { return g.close() }

// Package run starts a command in the sandbox, under the rules of an engine or of a hook's ticket.
// The command has this process's folder, environment and streams.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/mcp"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/sandbox"
)

// ErrDenied says that a command may not run. [Runner.Error] has been told why.
var ErrDenied = errors.New("the command is denied")

// notFound is the status that a shell gives a command which it cannot find.
const notFound = 127

// Runner runs commands. Those of its methods that return a number return the command's exit status.
type Runner struct {
	Home   config.Home
	Logger *slog.Logger
	// Notef tells the user of a warning or a hint, and Error of a denial.
	Notef func(format string, args ...any)
	Error func(error)
}

// Skill judges a command as a call of the engine's default skill, and runs it.
func (r Runner) Skill(ctx context.Context, cfg engine.Config, source string, argv []string) (int, error) {
	box, err := sandbox.Open(os.Stdin, os.Stdout, os.Stderr)
	if err != nil {
		return 0, err
	}
	defer box.Close()
	cfg.Log = audit.Open(r.Home.AuditDir())
	defer cfg.Log.Close()
	guard, err := r.startEngine(cfg)
	if err != nil {
		return 0, err
	}
	defer guard.Close()
	plan, err := r.judge(ctx, guard, source, argv)
	if err != nil {
		return 0, err
	}
	code, err := r.finish(box, plan)
	if code != 0 && err == nil { // one of the notes may say why
		r.sayNotes(plan)
	}
	return code, err
}

// Explain returns the plan that [Runner.Skill] would follow. It runs and records nothing.
func (r Runner) Explain(ctx context.Context, cfg engine.Config, source string, argv []string) (*sandbox.Plan, error) {
	guard, err := r.startEngine(cfg)
	if err != nil {
		return nil, err
	}
	defer guard.Close()
	return r.judge(ctx, guard, source, argv)
}

// startEngine starts one under the protections that the owner has lifted for the project.
func (r Runner) startEngine(cfg engine.Config) (*engine.Engine, error) {
	place, err := engine.PlaceAt(r.Home, cfg.Workspace, cfg.UserHome)
	if err != nil {
		return nil, err
	}
	bare, err := policy.NewLazy(&policy.File{}, policy.Source{}, place)
	if err != nil {
		return nil, err
	}
	remembered, err := grants.Store{Home: r.Home}.Project(bare.Project().Root())
	if err != nil {
		return nil, err
	}
	cfg.Approved, cfg.Logger = remembered.Approved, slog.New(withoutPolicyErrors{r.Logger.Handler()})
	cfg.Confines = true
	cfg.NoLint = true
	return engine.Start(cfg)
}

// withoutPolicyErrors leaves a broken policy to be reported once, as the reason why the command does not run.
type withoutPolicyErrors struct{ slog.Handler }

func (h withoutPolicyErrors) Handle(ctx context.Context, record slog.Record) error {
	if strings.Contains(record.Message, engine.ErrPolicy.Error()) {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

// Server runs an MCP server behind its proxy. The operator chose its command, so that needs no grant.
func (r Runner) Server(ctx context.Context, proxy *mcp.Proxy, argv []string) (int, error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	plan, err := r.planUnder(ctx, proxy.Engine, sandbox.Command{Argv: argv, Dir: dir})
	if err != nil {
		return 0, err
	}
	r.sayNotes(plan)
	return proxy.RunConfined(context.WithoutCancel(ctx), plan) // the server may outlive a signal
}

// Granted runs a command line, or one program in it, that the hook has judged and counted already.
func (r Runner) Granted(ticketText string, argv []string) (int, error) {
	line := strings.Join(argv, " ")
	ticket, err := hook.OpenTicket(r.Home, ticketText, line)
	if err != nil {
		return 0, err
	}
	env, set, err := takeEnvironment(ticket)
	if err != nil {
		return 0, err
	}
	box, err := sandbox.Open(os.Stdin, os.Stdout, os.Stderr)
	if err != nil {
		return 0, err
	}
	defer box.Close()
	log := audit.Open(r.Home.AuditDir())
	defer log.Close()
	granted, rules, err := ticket.Grant(r.Home, log, r.Logger)
	if err != nil {
		return 0, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	bash, err := exec.LookPath("bash") // the guard reads commands as bash does
	if err != nil {
		bash = "/bin/sh"
	}
	call := policy.Call{Tool: "shell.execute", Params: map[string]any{"command": cmp.Or(ticket.Text, line)}, Cwd: dir, Session: ticket.Session, Source: ticket.Source, Principal: ticket.Host}
	c := sandbox.Command{Rules: rules, Renew: granted.Renew, Call: call, Argv: append([]string{bash}, ticket.ShellArguments(line)...), Dir: dir,
		Env: env, Set: set, Mentioned: ticket.Mentioned}
	if ticket.Program {
		c.Argv, c.Call.Params = argv, argvParams(argv)
	}
	if ticket.Moves {
		c.Extra = os.NewFile(3, "folder")
	}
	plan, err := r.plan(c, func(d policy.Decision) { granted.Record(&policy.Call{Tool: d.Tool, Session: ticket.Session}, d) })
	if errors.Is(err, sandbox.ErrNoProgram) {
		r.Error(err)
		return notFound, nil
	} else if err != nil {
		return 0, err
	}
	return r.finish(box, plan)
}

// judge decides on a command and, if it may run, plans its sandbox.
func (r Runner) judge(ctx context.Context, guard *engine.Engine, source string, argv []string) (*sandbox.Plan, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	call := policy.Call{Tool: "shell.execute", Params: argvParams(argv), Cwd: dir, Source: source}
	decision, err := guard.Decide(ctx, &call)
	if err != nil {
		return nil, err
	}
	if !decision.Allowed() {
		r.Error(fmt.Errorf("%s: %s", decision.Reason, decision.Message()))
		return nil, ErrDenied
	}
	return r.planUnder(ctx, guard, sandbox.Command{Call: call, Argv: argv, Dir: dir})
}

// argvParams are those of a call that runs a program with no shell.
func argvParams(argv []string) map[string]any {
	words := make([]any, len(argv))
	for i, word := range argv {
		words[i] = word
	}
	return map[string]any{"argv": words}
}

// planUnder plans a command whose rules an engine keeps fresh, and whose refusals it records.
func (r Runner) planUnder(ctx context.Context, guard *engine.Engine, c sandbox.Command) (*sandbox.Plan, error) {
	rules, err := guard.Rules(ctx, &c.Call)
	if err != nil {
		return nil, err
	}
	c.Rules, c.Env = []*policy.Rules{rules}, os.Environ()
	c.Renew = func(ctx context.Context) ([]*policy.Rules, error) {
		rules, err := guard.Rules(ctx, &policy.Call{})
		return []*policy.Rules{rules}, err
	}
	ctx = context.WithoutCancel(ctx) // the command may outlive a signal
	return r.plan(c, func(d policy.Decision) { guard.Record(ctx, &policy.Call{Tool: d.Tool}, d) })
}

func (r Runner) plan(c sandbox.Command, record func(policy.Decision)) (*sandbox.Plan, error) {
	c.Refused, c.Home = r.sayRefusals(record), r.Home
	c.Users = os.Environ() // under a ticket, takeEnvironment has left only those
	c.Warn = func(warning string) { r.Notef("clawguard: %s", warning) }
	plan, err := sandbox.NewPlan(c)
	if err != nil {
		return nil, err
	}
	for _, warning := range plan.Warnings {
		c.Warn(warning)
	}
	return plan, nil
}

// finish runs a command to its end.
func (r Runner) finish(box *sandbox.Sandbox, plan *sandbox.Plan) (int, error) {
	box.PassSignals()
	if err := box.Start(plan); err != nil {
		return 0, err
	}
	exit, err := box.Wait()
	if exit.Abandoned {
		r.Notef("clawguard: the command left processes running, and they were ended with its sandbox; to keep one, have the command wait for it")
	}
	if exit.Code != 0 {
		for _, hint := range box.Hints() {
			r.Notef("clawguard: %s", hint)
		}
	}
	return exit.Code, err
}

func (r Runner) sayNotes(plan *sandbox.Plan) {
	for _, note := range plan.Notes {
		r.Notef("note: %s", note)
	}
}

// sayRefusals returns a function that records each of a sandbox's refusals, and prints
// the first few, and that of the command itself.
func (r Runner) sayRefusals(record func(policy.Decision)) func(policy.Decision) {
	const mostSaid = 20
	var mu sync.Mutex
	said := map[string]bool{}
	return func(d policy.Decision) {
		record(d)
		mu.Lock()
		defer mu.Unlock()
		if key := d.Resource + "\x00" + d.Rule; !said[key] && len(said) < mostSaid || d.Kind == action.Exec {
			said[key] = true
			r.Error(errors.New(d.Message()))
		}
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/mcp"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/sandbox"
	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/registry"
)

// runGranted runs a command that the hook has judged and counted already. It takes
// no setting from its environment, which is the agent's.
func (a *app) runGranted() *cobra.Command {
	return &cobra.Command{
		Use:    hook.RunCommand + " TICKET -- COMMAND",
		Short:  "Run a command that the hook granted, in the sandbox",
		Hidden: true,
		Args:   arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			home := config.Home(a.options.Home)
			ticket, err := hook.OpenTicket(home, args[0], args[1])
			if err != nil {
				return err
			}
			box, err := openSandbox()
			if err != nil {
				return err
			}
			defer box.Close()
			log := audit.Open(home.AuditDir())
			defer log.Close()
			plan, err := a.planGranted(home, ticket, args[1], log)
			if err != nil {
				return err
			}
			return a.runPlan(box, plan)
		},
	}
}

func (a *app) planGranted(home config.Home, ticket *hook.Ticket, command string, log *audit.Log) (*sandbox.Plan, error) {
	granted, rules, err := ticket.Grant(home, log, a.logger())
	if err != nil {
		return nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	shell, err := exec.LookPath("bash") // the guard reads commands as bash does
	if err != nil {
		shell = "/bin/sh"
	}
	call := policy.Call{Tool: "shell.execute", Params: map[string]any{"command": cmp.Or(ticket.Text, command)}, Cwd: dir, Session: ticket.Session, Source: ticket.Source, Principal: ticket.Host}
	var set []string
	for name, value := range ticket.Env {
		set = append(set, name+"="+value)
	}
	confined := sandbox.Command{Rules: rules, Renew: granted.Renew, Call: call, Argv: append([]string{shell}, ticket.ShellArguments(command)...), Dir: dir, Set: set}
	if ticket.Moves {
		confined.Extra = os.NewFile(3, "folder")
	}
	return a.plan(home, confined, func(d policy.Decision) { granted.Record(&policy.Call{Tool: d.Tool, Session: ticket.Session}, d) })
}

// plan plans a command with this process's environment.
func (a *app) plan(home config.Home, command sandbox.Command, record func(policy.Decision)) (*sandbox.Plan, error) {
	command.Env, command.Refused, command.Home = os.Environ(), a.sayRefusals(record), home
	plan, err := sandbox.NewPlan(command)
	if err != nil {
		return nil, err
	}
	for _, warning := range plan.Warnings {
		a.notef("clawguard: %s", warning)
	}
	return plan, nil
}

// sayRefusals returns a function that records each of a sandbox's refusals, and prints
// the first few, and that of the command itself.
func (a *app) sayRefusals(record func(policy.Decision)) func(policy.Decision) {
	const mostSaid = 20
	var mu sync.Mutex
	said := map[string]bool{}
	return func(d policy.Decision) {
		record(d)
		mu.Lock()
		defer mu.Unlock()
		if !said[d.Resource] && len(said) < mostSaid || d.Kind == action.Exec {
			said[d.Resource] = true
			a.errorf(errors.New(d.Message()))
		}
	}
}

// confineServer runs an MCP server in the sandbox, behind the proxy. The operator
// chose its command, so that needs no grant.
func (a *app) confineServer(ctx context.Context, home config.Home, proxy *mcp.Proxy, argv []string) error {
	rules, err := proxy.Guard.Rules(ctx, &policy.Call{})
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	plan, err := a.planUnder(ctx, home, proxy.Guard, sandbox.Command{Rules: []*policy.Rules{rules}, Argv: argv, Dir: dir})
	if err != nil {
		return err
	}
	for _, note := range plan.Notes {
		a.notef("note: %s", note)
	}
	code, err := proxy.RunConfined(context.WithoutCancel(ctx), plan) // the server may outlive a signal
	return cmp.Or(err, error(status(code)))
}

// examineSandbox says whether a host's commands are confined, and if not, why.
func examineSandbox(name string, options setup.Options) (status, detail, fix string) {
	c, err := setup.ConfinementOf(name, options, sandbox.Supported())
	on, mode := c.Level != "" && c.Level != policy.ConfineNone, modeOf(config.Home(options.Home))
	unconfined := "what a granted program does in " + name + " is not confined: "
	turnOff := "set `exec: {sandbox: {" + name + ": off}}` in your policy"
	switch obstacle := cmp.Or(c.Impossible, c.Conflict); {
	case err != nil:
		return registry.CheckFailed, err.Error(), "run `clawguard policy lint`"
	case c.Level == policy.ConfineNone:
		return registry.CheckLimited, unconfined + "your policy turns exec.sandbox off", ""
	case !on && obstacle != nil:
		return registry.CheckLimited, unconfined + obstacle.Error(), ""
	case !on:
		return registry.CheckLimited, unconfined + "the policy has no exec.sandbox for it", "run `clawguard setup " + name + "`"
	case mode != policy.Strict:
		return registry.CheckLimited, fmt.Sprintf("%sthe guard is in %s mode", unconfined, mode), "exec.sandbox takes effect in strict mode"
	case c.Impossible != nil:
		return registry.CheckFailed, fmt.Sprintf("%s runs no command while a %s skill is active, as exec.sandbox is on and %s", name, c.Level, c.Impossible), turnOff
	case c.Conflict != nil:
		return registry.CheckLimited, "exec.sandbox is on for " + name + ", but " + c.Conflict.Error(), "move that rule to your policy, or " + turnOff
	}
	return registry.CheckOK, fmt.Sprintf("%s runs commands in the sandbox while a %s skill is active", name, c.Level), ""
}

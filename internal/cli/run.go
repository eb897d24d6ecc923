package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sandbox"
)

func (a *app) run() *cobra.Command {
	cfg := engine.Config{AgentID: "run"}
	var folder, source string
	var explain bool
	cmd := &cobra.Command{
		Use:   "run SKILL -- COMMAND [ARGS...]",
		Short: "Run a command, confined to what a skill is granted",
		Long: `Judge the command as a call of the skill, and then confine its whole process
tree to the skill's files, hosts and variables. It needs Linux.

The exit status is the command's. If the guard itself denies or stops the command
(1), or fails (2), it says so on a line that starts with "clawguard:".`,
		Example: "  clawguard run skills/release-notes -- git log --oneline\n  clawguard run skills/release-notes --explain -- git log",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("give a skill, then --, then the command; see `clawguard run --help`")
			}
			return nil
		},
		RunE: a.online(func(ctx context.Context, s connection, args []string) (err error) {
			if err := checkWorkspace(cfg.Workspace); err != nil {
				return err
			}
			var box *sandbox.Sandbox
			if !explain {
				if box, err = openSandbox(); err != nil {
					return err
				}
				defer box.Close()
				cfg.Log = audit.Open(s.settings.Home.AuditDir())
				defer cfg.Log.Close()
			}
			skill := args[0]
			cfg.Skills, cfg.Default, cfg.Folders = []string{skill}, skill, map[string]string{skill: folder}
			cfg.Settings, cfg.Refresher, cfg.Logger = s.settings, s.Client, a.logger()
			guard, err := engine.Start(cfg)
			if err != nil {
				return err
			}
			defer guard.Close()
			plan, err := a.planRun(ctx, s.settings.Home, guard, source, args[1:])
			if err != nil {
				return err
			} else if explain {
				a.printRunPlan(plan)
				return nil
			}
			err = a.runPlan(box, plan)
			if code, ended := errors.AsType[status](err); ended && code != yes { // one of these may be why
				for _, note := range plan.Notes {
					a.notef("note: %s", note)
				}
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.StringVar(&cfg.Workspace, "workspace", "", "the `folder` that relative rules are about (default the current one)")
	flags.StringVar(&folder, "dir", "", "the `folder` in which a published skill is installed")
	flags.StringVar(&source, "source", "trusted_ui", "the `source` of the request, for the policy's conditions")
	flags.BoolVar(&explain, "explain", false, "print what the command would see, and run nothing")
	return cmd
}

// openSandbox begins one on this process's own streams.
func openSandbox() (*sandbox.Sandbox, error) {
	collectSeldom()
	return sandbox.Open(os.Stdin, os.Stdout, os.Stderr)
}

// runPlan runs a command to its end, and returns its exit status.
func (a *app) runPlan(box *sandbox.Sandbox, plan *sandbox.Plan) error {
	box.PassSignals()
	if err := box.Start(plan); err != nil {
		return err
	}
	exit, err := box.Wait()
	if exit.Abandoned {
		a.notef("clawguard: the command left processes running, and they were ended with its sandbox; to keep one, have the command wait for it")
	}
	if unread := box.Unread(); exit.Code != 0 && len(unread) > 0 {
		a.notef("note: ClawGuard's sandbox did not let the command read %q, as nothing grants that", unread)
	}
	if exit.Code != 0 && plan.Partial {
		a.notef("note: in ClawGuard's sandbox, some of this folder is missing or cannot be read, as the skill or the policy does not allow it; `clawguard run SKILL --explain -- COMMAND` lists what can")
	}
	return cmp.Or(err, error(status(exit.Code)))
}

// planRun judges a command and, if it may run, plans its sandbox.
func (a *app) planRun(ctx context.Context, home config.Home, guard *engine.Engine, source string, argv []string) (*sandbox.Plan, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	words := make([]any, len(argv))
	for i, word := range argv {
		words[i] = word
	}
	call := &policy.Call{Tool: "shell.execute", Params: map[string]any{"argv": words}, Cwd: dir, Source: source}
	if decision, err := guard.Decide(ctx, call); err != nil {
		return nil, err
	} else if !decision.Allowed() {
		a.errorf(fmt.Errorf("%s: %s", decision.Reason, decision.Message()))
		return nil, no
	}
	rules, err := guard.Rules(ctx, call)
	if err != nil {
		return nil, err
	}
	return a.planUnder(ctx, home, guard, sandbox.Command{Rules: []*policy.Rules{rules}, Call: *call, Argv: argv, Dir: dir})
}

// planUnder plans a command whose rules a guard keeps fresh, and whose refusals it records.
func (a *app) planUnder(ctx context.Context, home config.Home, guard *engine.Engine, command sandbox.Command) (*sandbox.Plan, error) {
	ctx = context.WithoutCancel(ctx) // the command may outlive a signal
	command.Renew = func(ctx context.Context) ([]*policy.Rules, error) {
		rules, err := guard.Rules(ctx, &policy.Call{})
		return []*policy.Rules{rules}, err
	}
	return a.plan(home, command, func(d policy.Decision) { guard.Record(ctx, &policy.Call{Tool: d.Tool}, d) })
}

func (a *app) printRunPlan(plan *sandbox.Plan) {
	show := func(access, subject string) {
		if a.json {
			a.object(map[string]string{"access": access, "subject": subject})
		} else {
			a.linef("%-11s %s", access, subject)
		}
	}
	for _, place := range plan.Places() {
		show(place.Access, place.Path)
	}
	for _, entry := range plan.Env {
		name, _, _ := strings.Cut(entry, "=")
		show("variable", name)
	}
	for _, note := range plan.Notes {
		show("note", note)
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/run"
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
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if err := checkWorkspace(cfg.Workspace); err != nil {
				return err
			}
			skill, runner := args[0], a.runner(s.settings.Home)
			cfg.Skills, cfg.Default, cfg.Folders = []string{skill}, skill, map[string]string{skill: folder}
			cfg.Settings, cfg.Refresher, cfg.Logger = s.settings, s.Client, runner.Logger
			if !explain {
				collectSeldom()
				defer a.flushToTeam(ctx, s)
				return exited(runner.Skill(ctx, cfg, source, args[1:]))
			}
			plan, err := runner.Explain(ctx, cfg, source, args[1:])
			if err == nil {
				a.printRunPlan(plan)
			}
			return exited(0, err)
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

func (a *app) runner(home config.Home) run.Runner {
	return run.Runner{Home: home, Logger: a.logger(), Notef: a.notef, Error: a.errorf}
}

// exited gives this process the exit status of a confined command.
func exited(code int, err error) error {
	if errors.Is(err, run.ErrDenied) {
		return no
	}
	return cmp.Or(err, error(status(code)))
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
	for i, from := range plan.Sources() {
		show("secret", plan.Secrets[i].Name+" for "+plan.Secrets[i].Address()+", from "+from)
	}
	for _, note := range plan.Notes {
		show("note", note)
	}
}

package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/mcp"
	"github.com/clawguard/clawguard/internal/policy"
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
			collectSeldom()
			return exited(a.runner(config.Home(a.options.Home)).Granted(args[0], args[1]))
		},
	}
}

// confineServer runs an MCP server in the sandbox, behind the proxy.
func (a *app) confineServer(ctx context.Context, home config.Home, proxy *mcp.Proxy, argv []string) error {
	return exited(a.runner(home).Server(ctx, proxy, argv))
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

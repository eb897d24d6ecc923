package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/mcp"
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

package cli

import (
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hook"
)

// runGranted runs a command that the hook has judged and counted already. It takes
// no setting from its environment, which is the agent's.
func (a *app) runGranted() *cobra.Command {
	return &cobra.Command{
		Use:    hook.RunCommand + " TICKET -- COMMAND",
		Short:  "Run a command that the hook granted, in the sandbox",
		Hidden: true,
		Args:   cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			collectSeldom()
			return exited(a.runner(config.Home(a.options.Home)).Granted(args[0], args[1:]))
		},
	}
}

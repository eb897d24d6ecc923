package cli

import (
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/verify"
)

// needs reads a skill's code for the hook, which does not link the readers.
func (a *app) needs() *cobra.Command {
	return &cobra.Command{
		Use:    hook.NeedsCommand + " DIR",
		Short:  "List, as JSON, the entries for the reach that a folder's code needs in the sandbox",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			entries, err := untilCancelled(cmd.Context(), func() ([]string, error) { return verify.Needs(args[0]) })
			if err == nil {
				a.object(entries)
			}
			return err
		},
	}
}

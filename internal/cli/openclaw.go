package cli

import (
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/hosts/openclaw/installpolicy"
	"github.com/clawguard/clawguard/internal/policy"
)

func (a *app) openclawVet() *cobra.Command {
	return &cobra.Command{
		Use:     openclaw.VetCommand,
		Short:   "Answer OpenClaw's install policy about the skill named on stdin",
		Example: "  clawguard " + openclaw.VetCommand + " < request.json",
		Hidden:  true,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(a.options)
			if err != nil {
				return err // OpenClaw blocks on any failure
			}
			a.object(installpolicy.Answer(cmd.InOrStdin(), policy.InHome(settings.Home)))
			return nil
		},
	}
}

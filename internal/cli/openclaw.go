package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/hosts/openclaw/installpolicy"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
)

func (a *app) openclawVet() *cobra.Command {
	return &cobra.Command{
		Use:     openclaw.VetCommand,
		Short:   "Answer OpenClaw's install policy about the skill named on stdin",
		Example: "  clawguard " + openclaw.VetCommand + " < request.json",
		Hidden:  true,
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error { // OpenClaw blocks on any failure
			install.HearFromTeam(ctx, s.Client)
			resolver := skill.NewResolver(skill.Config{Settings: s.settings})
			a.object(installpolicy.Answer(os.Stdin, policy.InHome(s.settings.Home), resolver.Load))
			return nil
		}),
	}
}

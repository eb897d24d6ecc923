package cli

import (
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/doctor"
)

func (a *app) doctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the network, the keys and the hooks, and say how to fix them",
		Long: `Check the settings, the home's files, the policy, both endpoints, storage, the
contracts, the keys, their balances and control of the parent name. Send a canary
through the hook of each agent host that is set up. It spends and records nothing,
and ends within 15 s. The exit status is 1 if a check fails; "limited" is fine for
a reader, and says what it would stop.`,
		Example:    "  clawguard doctor\n  clawguard doctor --network galileo --json",
		Args:       arguments(0, 0),
		SuggestFor: []string{"status"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.ifSlow("checking, for at most 15 s")
			checks := doctor.Run(cmd.Context(), a.options)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			return a.printChecks(checks)
		},
	}
}

func (a *app) printChecks(checks []doctor.Check) status {
	result := yes
	for _, check := range checks {
		if check.Status == doctor.Failed {
			result = no
		}
		if a.json {
			a.object(check)
			continue
		}
		a.verdictf(check.Status, 8, " %-12s %s", check.Name, check.Detail)
		if check.Fix != "" {
			a.linef("%21s %s", "fix:", check.Fix)
		}
	}
	return result
}

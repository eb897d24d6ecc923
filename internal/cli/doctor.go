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
a reader, and says what it would stop. A check is "skipped" if it needs something
that another found wanting.

  settings, policy     they load, and no file in policy.d is passed over
  home, files          only you can enter ClawGuard's folder, and its files can be used
  project              no file here was renamed to _*.refused by an earlier release
  secrets              your sources of secrets are well written; none is run
  team                 the hub answers, takes your key, and has the history that you saw
  chain, ens-chain     the endpoint answers, with the right id and a recent block
  storage, flow        the storage answers, and 0G's Flow contract exists
  registry, ens        each contract answers as it should
  key, parent          there is a key, and it can add a name under the parent
  balance, ens-balance, audit-key
                       the account is not empty
  managed              only root can change a managed machine's team and programs
  each host, sandbox   the hook passes the canary, and commands are confined
  skills               each skill and plugin is pinned and unchanged`,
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

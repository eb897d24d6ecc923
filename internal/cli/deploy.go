package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) deploy() *cobra.Command {
	var devENS bool
	cmd := &cobra.Command{
		Use:   "deploy",
		Short: "Deploy the registry on a chain, and remember where",
		Long: `Deploy SkillRegistry on the chain at ZG_CHAIN_RPC, with ZG_PRIVATE_KEY, and
remember its address in this home. What is already deployed is kept.
The local network needs none of this.`,
		Example: "  ZG_CHAIN_RPC=http://127.0.0.1:8545 ZG_PRIVATE_KEY=0x… clawguard deploy --dev-ens",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			deployed, err := s.Deploy(ctx, devENS)
			if err != nil {
				return err
			}
			if a.json {
				a.object(deployed, s.onNetwork())
				return nil
			}
			verb := "Deployed"
			if len(deployed.Transactions) == 0 {
				verb = "Already deployed"
			}
			a.linef("%s on network %s (chain %d)", verb, s.network, deployed.ChainID)
			a.field("registry", deployed.Registry)
			a.field("ENS registry", deployed.ENSRegistry)
			a.field("parent name", deployed.Parent)
			if s.Backend().Paid {
				a.notef("Another home reads from it on the same network (--network %s), with REGISTRY_ADDRESS=%s", s.network, deployed.Registry)
			} else if !s.settings.Network.IsLocal() {
				a.notef("Another home reads from it with the same ZG_CHAIN_RPC, any ETH_SEPOLIA_RPC, and:")
				a.notef("  REGISTRY_ADDRESS=%s CLAWGUARD_ENS_REGISTRY=%s CLAWGUARD_PARENT=%s CLAWGUARD_STORAGE_DIR=%s",
					deployed.Registry, deployed.ENSRegistry, deployed.Parent, s.settings.Network.StorageDir)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&devENS, "dev-ens", false, "on a development chain, also deploy an ENS whose parent name is yours")
	return cmd
}

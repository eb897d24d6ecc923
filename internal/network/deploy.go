package network

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// Deployment is the result of [Conn.Deploy].
type Deployment struct {
	ChainID      uint64         `json:"chainId"`
	Registry     common.Address `json:"registry"`
	ENSRegistry  common.Address `json:"ensRegistry"`
	Parent       string         `json:"parent"`
	Transactions []storage.Hash `json:"transactions"`
}

// Deploy puts a SkillRegistry on the chain and, with devENS, a development ENS
// whose parent name belongs to the key. The home remembers their addresses.
// Whatever is already there is kept, so running it again sends nothing.
func (c *Conn) Deploy(ctx context.Context, devENS bool) (*Deployment, error) {
	unlock, err := durable.Lock(ctx, c.Settings.Home.Path("locks", "deploy"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := c.Settings.Network.NeedENS(); err != nil {
		return nil, err
	}
	chains, id, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	saved, err := c.remembered(id)
	if err != nil {
		return nil, err
	}
	at, network := c.withSettings(saved), c.Settings.Network
	needRegistry, err := lacksCode(ctx, chains.Main, at.Registry, network.Registry, "REGISTRY_ADDRESS")
	if err != nil {
		return nil, err
	}
	needENS, err := lacksCode(ctx, chains.ENS, at.ENSRegistry, network.ENSRegistry, "CLAWGUARD_ENS_REGISTRY")
	if err != nil {
		return nil, err
	}
	if needENS {
		if err := mayDeployENS(ctx, chains.ENS, devENS || network.IsLocal()); err != nil {
			return nil, err
		}
	}
	send, err := c.Senders(ctx, chains)
	if err != nil {
		return nil, err
	}

	sent := []storage.Hash{}
	if needRegistry { // an interrupted run's transaction has been mined by now
		if needRegistry, err = lacksCode(ctx, chains.Main, at.Registry, "", ""); err != nil {
			return nil, err
		}
	}
	if needRegistry {
		// Remembered first, so that a run which is interrupted does not pay twice.
		if !chain.IsDevelopment(id) {
			if saved.Registry, err = send.Main.NextContract(ctx); err == nil {
				err = durable.WriteJSON(c.addressFile(id), deploymentFormat, saved)
			}
			if err != nil {
				return nil, Unreachable(err)
			}
		}
		c.Progressf("deploying SkillRegistry on chain %d", id)
		var receipt *types.Receipt
		if at.Registry, receipt, err = onchain.DeployRegistry(ctx, send.Main); err != nil {
			return nil, fmt.Errorf("deploying SkillRegistry: %w", err)
		}
		sent = append(sent, Hashes(receipt)...)
	}
	if needENS {
		c.Progressf("deploying a development ENS for %s", network.Parent)
		var receipts []*types.Receipt
		if at.ENSRegistry, receipts, err = onchain.DeployDevENS(ctx, send.ENS, network.Parent); err != nil {
			return nil, fmt.Errorf("deploying ENS, after SkillRegistry at %s: %w", at.Registry, err)
		}
		sent = append(sent, Hashes(receipts...)...)
	}
	if at != saved {
		if err := durable.WriteJSON(c.addressFile(id), deploymentFormat, at); err != nil {
			return nil, fmt.Errorf("remembering SkillRegistry at %s and ENS at %s: %w", at.Registry, at.ENSRegistry, err)
		}
	}
	if len(sent) > 0 {
		err = c.Snapshots.Clear()
	}
	return &Deployment{ChainID: id, Registry: at.Registry, ENSRegistry: at.ENSRegistry, Parent: network.Parent, Transactions: sent}, err
}

// lacksCode reports whether a contract must be deployed. A configured address
// would overrule the new one, so there it is an error.
func lacksCode(ctx context.Context, on *chain.Client, address common.Address, configured, setting string) (bool, error) {
	code, err := on.Code(ctx, address)
	if err != nil {
		return false, Unreachable(err)
	}
	if len(code) == 0 && configured != "" {
		return false, fmt.Errorf("%s is %s, where there is no contract; correct it, or unset it to deploy one", setting, address)
	}
	return len(code) == 0, nil
}

func mayDeployENS(ctx context.Context, on *chain.Client, asked bool) error {
	id, err := on.ID(ctx)
	switch {
	case err != nil:
		return Unreachable(err)
	case !chain.IsDevelopment(id):
		return fmt.Errorf("chain %d has no ENS, and --dev-ens is for development chains; set ETH_SEPOLIA_RPC to a chain that has it", id)
	case !asked:
		return fmt.Errorf("chain %d has no ENS; add --dev-ens to deploy one, or set CLAWGUARD_ENS_REGISTRY", id)
	}
	return nil
}

// DeployLocal deploys the contracts of the local network, unless that has been done.
func (c *Conn) DeployLocal(ctx context.Context) error {
	exists, err := c.Exists()
	if err == nil && !exists && c.Hub == nil {
		_, err = c.Deploy(ctx, true)
	}
	return err
}

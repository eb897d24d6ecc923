package registry

import (
	"context"
	"fmt"
	"os"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Plan is what [Client.Publish] would do.
type Plan struct {
	Name         string          `json:"name"`
	Version      uint32          `json:"version"`
	ManifestHash storage.Hash    `json:"manifestHash"`
	StorageKey   storage.Hash    `json:"storageKey"`
	Publisher    common.Address  `json:"publisher"`
	Files        []manifest.File `json:"files"`
	network.Estimate
	Warnings []manifest.Problem `json:"warnings,omitempty"`
}

// PlanPublish makes every check that [Client.Publish] does, and says what that
// would send. It stores and signs nothing, and needs no passphrase.
func (c *Client) PlanPublish(ctx context.Context, p Publication) (*Plan, error) {
	d, err := c.pack(p)
	if err != nil {
		return nil, err
	}
	if c.For(d.name) == c.team {
		return c.team.planInTeam(ctx, d)
	}
	if ready, err := c.Conn.Exists(); err != nil {
		return nil, err
	} else if !ready {
		// The embedded chain does not exist yet, so ask one that is thrown away.
		dir, err := os.MkdirTemp("", "clawguard-plan-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		settings := *c.settings
		settings.Home = config.Home(dir)
		c = New(&settings)
		defer c.Close()
		if _, err := c.Conn.Deploy(ctx, true); err != nil {
			return nil, err
		}
	}
	n, err := c.connectToWrite(ctx, d.name)
	if err != nil {
		return nil, err
	}
	account, err := c.Conn.PublisherAddress(ctx)
	if err != nil {
		return nil, err
	}
	if err := d.examine(ctx, n, account); err != nil {
		return nil, err
	}
	return c.plan(ctx, n, d, account)
}

func (c *Client) plan(ctx context.Context, n *view, d *draft, account common.Address) (*Plan, error) {
	onMain, err := c.registrySteps(ctx, n, d, account)
	if err != nil {
		return nil, network.Unreachable(err)
	}
	planned, err := n.Names.Plan(ctx, d.name, account, d.next.texts())
	if err != nil {
		return nil, network.Unreachable(err)
	}
	var onENS []network.Step
	for _, s := range planned {
		onENS = append(onENS, network.Step{What: s.What, Gas: s.Gas})
	}
	estimate, err := c.Conn.Estimate(ctx, n.Chains, account, onMain, onENS)
	return &Plan{Name: d.name, Version: d.next.version, ManifestHash: d.next.hash, StorageKey: d.next.root, Publisher: account,
		Files: d.packed.Manifest.Files, Estimate: estimate, Warnings: d.skill.Warnings}, err
}

// registrySteps are the transactions on the registry's chain: storage's fee, and the version.
func (c *Client) registrySteps(ctx context.Context, n *view, d *draft, account common.Address) (steps []network.Step, err error) {
	add := func(what string, tx chain.Tx) error {
		gas, err := n.Main.EstimateGas(ctx, account, tx)
		steps = append(steps, network.Step{What: what, Gas: gas, Spare: tx.SpareGas, Value: tx.Value})
		return err
	}
	fee, err := c.Conn.PlanUpload(ctx, account, d.packed.Archive, d.packed.Bytes)
	if err == nil && fee != nil {
		err = add("pay 0G Storage for the files and the manifest", *fee)
	}
	if err == nil && d.registers() {
		err = add(fmt.Sprintf("register version %d", d.next.version), n.Registry.PublishTx(d.next.entry, d.next.version, d.ref))
	}
	return steps, err
}

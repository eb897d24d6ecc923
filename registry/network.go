package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

const deploymentFormat = 1

// addresses is what a home remembers of a chain on which it deployed.
type addresses struct {
	Registry    common.Address `json:"registry,omitzero"`
	ENSRegistry common.Address `json:"ensRegistry,omitzero"`
}

// network is one deployment, ready to be asked.
type network struct {
	*chains
	chainID uint64
	// address is the registry's. It is zero, and registry nil, where only the
	// original's registries are known.
	address    common.Address
	registry   *onchain.Registry
	originals  []common.Address
	ensAddress common.Address
	names      *ens.Client

	// texts and records hold what a survey has read ahead.
	texts   map[string]ens.Records
	records map[onchain.Query]onchain.Record
	// recall, which a survey sets, adds what the home remembers to a record.
	recall func(onchain.Entry, onchain.Record) (onchain.Record, error)
}

func (c *Client) addressFile(chainID uint64) string {
	if c.settings.Network.IsLocal() {
		return c.settings.Home.Path("local", "deployment.json")
	}
	return c.settings.Home.Path("deployments", fmt.Sprintf("%d.json", chainID))
}

func (c *Client) remembered(chainID uint64) (addresses, error) {
	var saved addresses
	if err := durable.ReadJSON(c.addressFile(chainID), deploymentFormat, &saved); err != nil && !errors.Is(err, fs.ErrNotExist) {
		if c.settings.Network.IsLocal() {
			return addresses{}, durable.IfDamaged(err, "restore it from a backup, or move its folder away to start an empty local network")
		}
		return addresses{}, durable.IfDamaged(err, "restore it from a backup, or delete it and set REGISTRY_ADDRESS and CLAWGUARD_ENS_REGISTRY")
	}
	return saved, nil
}

// likelyENS guesses the ENS registry before the chain has said which it is.
func (c *Client) likelyENS() common.Address {
	id := c.settings.Network.ChainID
	if files, _ := os.ReadDir(filepath.Dir(c.addressFile(id))); id == 0 && len(files) == 1 {
		_, _ = fmt.Sscanf(files[0].Name(), "%d.json", &id)
	}
	saved, _ := c.remembered(id)
	return c.withSettings(saved).ENSRegistry
}

// withSettings lets configured addresses overrule remembered ones.
func (c *Client) withSettings(saved addresses) addresses {
	return addresses{
		Registry:    cmp.Or(common.HexToAddress(c.settings.Network.Registry), saved.Registry),
		ENSRegistry: cmp.Or(common.HexToAddress(c.settings.Network.ENSRegistry), saved.ENSRegistry, common.HexToAddress(ens.Registry)),
	}
}

// connect is locate, for a job that needs our registry.
func (c *Client) connect(ctx context.Context, name string) (*network, error) {
	n, err := c.locate(ctx, name)
	if err == nil && n.registry == nil {
		return nil, c.noRegistry(n.chainID)
	}
	return n, err
}

// locate finds the contracts. It reads their addresses each time, so that a
// running guard follows a new deployment.
func (c *Client) locate(ctx context.Context, name string) (*network, error) {
	if ready, err := c.localReady(); err != nil {
		return nil, err
	} else if !ready {
		return nil, c.notPublished(name)
	}
	chains, err := c.open()
	if err != nil {
		return nil, err
	}
	// An id that is configured is checked along with the first request.
	n := &network{chains: chains, chainID: c.settings.Network.ChainID}
	if n.chainID == 0 {
		if _, n.chainID, err = c.dial(ctx); err != nil {
			return nil, err
		}
	}
	saved, err := c.remembered(n.chainID)
	if err != nil {
		return nil, err
	}
	at := c.withSettings(saved)
	n.address, n.ensAddress, n.names = at.Registry, at.ENSRegistry, ens.New(chains.ens, at.ENSRegistry)
	for _, address := range c.settings.Network.OriginalRegistries {
		n.originals = append(n.originals, common.HexToAddress(address))
	}
	switch {
	case at.Registry != common.Address{} && !n.trustsOriginal(at.Registry):
		n.registry = onchain.NewRegistry(chains.registry, at.Registry)
	case len(n.originals) == 0:
		return nil, c.noRegistry(n.chainID)
	default:
		n.address = common.Address{}
	}
	return n, nil
}

func (c *Client) noRegistry(chainID uint64) error {
	if chain.IsDevelopment(chainID) {
		return fmt.Errorf("no SkillRegistry is known on chain %d; run `clawguard deploy --dev-ens`, or set REGISTRY_ADDRESS", chainID)
	}
	return fmt.Errorf("ClawGuard's SkillRegistry is not deployed on network %s (chain %d); deploy one with `clawguard deploy`, or set REGISTRY_ADDRESS to one that you trust",
		c.settings.Network.Name, chainID)
}

// localReady is false for a local network that nothing has been published on.
func (c *Client) localReady() (bool, error) {
	if !c.settings.Network.IsLocal() {
		return true, nil
	}
	saved, err := c.remembered(0)
	return saved.Registry != common.Address{}, err
}

func (c *Client) notPublished(name string) error {
	return snapshot.Refuse(snapshot.ErrNotFound, "%s is not published on network %s; check the name and the network, or publish it with `clawguard publish DIR`",
		name, c.settings.Network.Name)
}

// deployment returns the id under which the home keeps this network's pins.
func (n *network) deployment(ctx context.Context) (storage.Hash, error) {
	if n.registry == nil {
		return originalDeployment(n.chainID), nil
	}
	return n.registry.DeploymentID(ctx)
}

func queryOf(entry onchain.Entry, ref snapshot.Ref) onchain.Query {
	return onchain.Query{Entry: entry, Version: ref.Version, Hash: ref.Hash}
}

// record returns the version that ref's suffix selects, or the newest.
func (n *network) record(ctx context.Context, entry onchain.Entry, ref snapshot.Ref) (onchain.Record, error) {
	query := queryOf(entry, ref)
	record, surveyed := n.records[query]
	if !surveyed {
		records, err := n.readRecords(ctx, []onchain.Query{query})
		if err != nil {
			return record, unreachable(fmt.Errorf("reading %s from the registry: %w", entry.Name, err))
		}
		record = records[0]
	}
	if n.recall == nil {
		return record, nil
	}
	return n.recall(entry, record)
}

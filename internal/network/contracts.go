package network

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// Contracts are the registry and ENS of one network, ready to be asked.
type Contracts struct {
	*Chains
	ChainID uint64
	// Address is the registry's. It is zero, and Registry nil, where only
	// registries of the original ClawGuard are known.
	Address   common.Address
	Registry  *onchain.Registry
	Originals []common.Address
	Names     *ens.Client
	// Team is set on a team's hub, in place of the chains, Registry and Names. Address then stands for the team.
	Team *team.State
}

// InTeam returns what stands for the contracts in a team.
func InTeam(state *team.State) *Contracts {
	return &Contracts{Team: state, Address: AddressOf(state.ID())}
}

// AddressOf returns the address by which pins, lock files and policies know a team, or one of its members.
func AddressOf(id storage.Hash) common.Address { return common.BytesToAddress(id[:]) }

const deploymentFormat = 1

// Addresses are those of the two contracts. A home remembers them for each chain on which it deployed.
type Addresses struct {
	Registry    common.Address `json:"registry,omitzero"`
	ENSRegistry common.Address `json:"ensRegistry,omitzero"`
}

func (c *Conn) addressFile(chainID uint64) string {
	if c.Settings.Network.IsLocal() {
		return c.Settings.Home.Path("local", "deployment.json")
	}
	return c.Settings.Home.Path("deployments", fmt.Sprintf("%d.json", chainID))
}

func (c *Conn) remembered(chainID uint64) (Addresses, error) {
	var saved Addresses
	if err := durable.ReadJSON(c.addressFile(chainID), deploymentFormat, &saved); err != nil && !errors.Is(err, fs.ErrNotExist) {
		if c.Settings.Network.IsLocal() {
			return Addresses{}, durable.IfDamaged(err, "restore it from a backup, or move its folder away to start an empty local network")
		}
		return Addresses{}, durable.IfDamaged(err, "restore it from a backup, or delete it and set REGISTRY_ADDRESS and CLAWGUARD_ENS_REGISTRY")
	}
	return saved, nil
}

// Addresses returns the configured addresses, or else those that the home remembers of a chain.
func (c *Conn) Addresses(chainID uint64) (Addresses, error) {
	saved, err := c.remembered(chainID)
	return c.withSettings(saved), err
}

// withSettings lets configured addresses overrule remembered ones.
func (c *Conn) withSettings(saved Addresses) Addresses {
	return Addresses{
		Registry:    cmp.Or(common.HexToAddress(c.Settings.Network.Registry), saved.Registry),
		ENSRegistry: cmp.Or(common.HexToAddress(c.Settings.Network.ENSRegistry), saved.ENSRegistry, common.HexToAddress(ens.Registry)),
	}
}

// Connect is [Conn.Locate], for a job that needs a SkillRegistry.
func (c *Conn) Connect(ctx context.Context, name string) (*Contracts, error) {
	n, err := c.Locate(ctx, name)
	if err == nil && n.Registry == nil && n.Team == nil {
		return nil, c.NoRegistry(n.ChainID)
	}
	return n, err
}

// Locate finds the contracts. It reads their addresses each time, so that a running
// guard follows a new deployment. The name is that of the skill sought, for an error.
func (c *Conn) Locate(ctx context.Context, name string) (*Contracts, error) {
	if ready, err := c.Exists(); err != nil {
		return nil, err
	} else if !ready {
		return nil, c.NotPublished(name)
	}
	if c.Hub != nil {
		state, err := c.Hub.Look(ctx)
		if err != nil {
			return nil, err
		}
		return InTeam(state), nil
	}
	chains, err := c.Chains()
	if err != nil {
		return nil, err
	}
	// An id that is configured is checked along with the first request.
	n := &Contracts{Chains: chains, ChainID: c.Settings.Network.ChainID}
	if n.ChainID == 0 {
		if _, n.ChainID, err = c.dial(ctx); err != nil {
			return nil, err
		}
	}
	at, err := c.Addresses(n.ChainID)
	if err != nil {
		return nil, err
	}
	n.Address, n.Names = at.Registry, ens.New(chains.ENS, at.ENSRegistry)
	for _, address := range c.Settings.Network.OriginalRegistries {
		n.Originals = append(n.Originals, common.HexToAddress(address))
	}
	switch {
	case at.Registry != common.Address{} && !n.TrustsOriginal(at.Registry):
		n.Registry = onchain.NewRegistry(chains.Main, at.Registry)
	case len(n.Originals) == 0:
		return nil, c.NoRegistry(n.ChainID)
	default:
		n.Address = common.Address{}
	}
	return n, nil
}

// NoRegistry is the error for a chain on which no SkillRegistry is known.
func (c *Conn) NoRegistry(chainID uint64) error {
	if chain.IsDevelopment(chainID) {
		return fmt.Errorf("no SkillRegistry is known on chain %d; run `clawguard deploy --dev-ens`, or set REGISTRY_ADDRESS", chainID)
	}
	return fmt.Errorf("ClawGuard's SkillRegistry is not deployed on network %s (chain %d); deploy one with `clawguard deploy`, or set REGISTRY_ADDRESS to one that you trust",
		c.Settings.Network.Name, chainID)
}

// Exists is false for a local network that nothing has been published on, and for the hub of a home that is in no team.
func (c *Conn) Exists() (bool, error) {
	if c.Hub != nil {
		return c.Hub.Home.Joined(), nil
	}
	if !c.Settings.Network.IsLocal() {
		return true, nil
	}
	saved, err := c.remembered(0)
	return saved.Registry != common.Address{}, err
}

// Called names the network for a person: "network local", or "the team acme".
func (c *Conn) Called() string {
	if c.Hub == nil {
		return "network " + c.Settings.Network.Name
	}
	membership, _ := c.Hub.Home.Membership() // whoever needs it reports a fault
	return strings.TrimSpace("the team " + membership.TeamName)
}

// Where is [Conn.Called] after "on" or "in".
func (c *Conn) Where() string {
	if c.Hub == nil {
		return "on " + c.Called()
	}
	return "in " + c.Called()
}

// NotPublished is the refusal for a name that the network does not have.
func (c *Conn) NotPublished(name string) error {
	if c.Hub != nil && !c.Hub.Home.Joined() {
		return snapshot.NotInTeam(name)
	} else if c.Hub != nil {
		return snapshot.Refuse(snapshot.ErrNotFound, "the team has not published %s; `clawguard list --published` shows what it has", name)
	}
	if snapshot.IsAdopted(name) {
		return snapshot.Refuse(snapshot.ErrNotFound, "this home's local network has no %s; if you adopted it here, %s", name, snapshot.AdoptAgain(name))
	}
	return snapshot.Refuse(snapshot.ErrNotFound, "%s is not published on network %s; check the name and the network, or publish it with `clawguard publish DIR`",
		name, c.Settings.Network.Name)
}

// DeploymentID returns the id under which the home keeps this network's pins.
func (n *Contracts) DeploymentID(ctx context.Context) (storage.Hash, error) {
	if n.Team != nil {
		return n.Team.ID(), nil
	}
	if n.Registry == nil {
		return OriginalDeployment(n.ChainID), nil
	}
	return n.Registry.DeploymentID(ctx)
}

// TrustsOriginal reports whether the settings list a registry of the original ClawGuard.
func (n *Contracts) TrustsOriginal(registry common.Address) bool {
	return slices.Contains(n.Originals, registry)
}

// OriginalDeployment stands in for a SkillRegistry's id, in a home that knows only the original's registries.
func OriginalDeployment(chainID uint64) storage.Hash {
	return sha256.Sum256(fmt.Appendf(nil, "original registries on chain %d", chainID))
}

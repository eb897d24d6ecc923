// Package network connects a home to its network: the chains, the contracts'
// addresses, the storage back end and the keys that sign. It judges nothing that
// it reads; package registry does that.
package network

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// Conn is one home's connection to one network. It is safe for concurrent use.
type Conn struct {
	Settings *config.Settings
	// Snapshots is what the home remembers of the network.
	Snapshots *snapshot.Store
	// Hub is set if the network is a team's hub, which has no chain to ask and no coin to pay in.
	Hub *hubclient.Member
	// Progress, if set before first use, is told of each step that takes time.
	Progress func(step string)
	// Passphrase, if set before first use, is asked for the keystore's passphrase
	// when something must be signed and CLAWGUARD_PASSPHRASE is not set.
	Passphrase func() (string, error)

	unlocked unlockedKey
	reader   atomic.Pointer[storage.Store]

	mu       sync.Mutex
	chains   *Chains
	embedded *local.Chain
}

// Chains are the connections to the registry's chain and to ENS's, which may be the same.
type Chains struct {
	Main, ENS *chain.Client
}

// New does no I/O until the connection is used.
func New(settings *config.Settings) *Conn {
	c := &Conn{Settings: settings, Snapshots: snapshot.NewStore(settings)}
	if settings.Network.IsTeam() {
		c.Hub = hubclient.NewMember(settings.Home)
	}
	return c
}

// Close releases the connections.
func (c *Conn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Hub != nil {
		c.Hub.Close()
	}
	if c.chains != nil {
		c.chains.Main.Close()
		c.chains.ENS.Close()
	}
	if c.embedded != nil {
		return c.embedded.Close()
	}
	return nil
}

// Progressf reports a step.
func (c *Conn) Progressf(format string, args ...any) {
	if c.Progress != nil {
		c.Progress(fmt.Sprintf(format, args...))
	}
}

// dial opens the chains, once, and returns the id of the registry's.
func (c *Conn) dial(ctx context.Context) (*Chains, uint64, error) {
	chains, err := c.Chains()
	if err != nil {
		return nil, 0, err
	}
	id, err := chains.Main.ID(ctx)
	if err != nil {
		return nil, 0, Unreachable(err)
	}
	return chains, id, c.Settings.Network.CheckServed(id)
}

// Chains opens the chains, once, and asks nothing of them.
func (c *Conn) Chains() (_ *Chains, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chains != nil {
		return c.chains, nil
	}
	network := c.Settings.Network
	var opened Chains
	if network.IsLocal() {
		if c.embedded, err = local.Open(c.Settings.Home.Path("local")); err != nil {
			return nil, err
		}
		opened.Main = chain.NewEmbeddedClient(c.embedded.RPC())
	} else if opened.Main, err = chain.Dial(network.RPC, network.ChainID, network.MaxHeadAge); err != nil {
		return nil, err
	}
	opened.ENS = opened.Main
	if network.ENSRPC != "" && (network.ENSRPC != network.RPC || network.ENSChainID != network.ChainID && network.ENSChainID != 0) {
		if opened.ENS, err = chain.Dial(network.ENSRPC, network.ENSChainID, network.MaxHeadAge); err != nil {
			opened.Main.Close()
			return nil, err
		}
	}
	c.chains = &opened
	return c.chains, nil
}

// Unreachable marks an error that says only that the network did not answer.
func Unreachable(err error) error {
	if errors.Is(err, chain.ErrUnreachable) || errors.Is(err, storage.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", snapshot.ErrUnreachable, err)
	}
	return err
}

// Package registry publishes, resolves and revokes skills.
//
// It is the one place that checks trust: read [Client.Resolve] for the checks,
// in order. It alone writes the pins and snapshots that guards enforce.
//
// A definite "no" is a [*snapshot.Refusal], which is one of
// [snapshot.ErrNotFound], [snapshot.ErrTampered] and [snapshot.ErrRevoked]. No
// answer at all is [snapshot.ErrUnreachable].
package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/zg"
)

// Client works on one network from one home. It is safe for concurrent use.
type Client struct {
	settings  *config.Settings
	snapshots *snapshot.Store
	// Progress, if set before first use, is told of each step that takes time.
	Progress func(step string)
	// Passphrase, if set before first use, is asked for the keystore's passphrase
	// when something must be signed and CLAWGUARD_PASSPHRASE is not set.
	Passphrase func() (string, error)

	unlocked unlockedKey

	mu       sync.Mutex
	chains   *chains
	embedded *local.Chain
	store    storage.Store
	reading  func() (*zg.Store, error)
}

// chains are the connections to the registry's chain and to ENS's, which may be the same.
type chains struct {
	registry, ens *chain.Client
}

// New returns a client. It does no I/O until it is used.
func New(settings *config.Settings) *Client {
	c := &Client{settings: settings, snapshots: snapshot.NewStore(settings), store: storage.Folder(settings.Network.StorageDir)}
	c.reading = sync.OnceValues(func() (*zg.Store, error) { return c.zgStorage(zg.Config{}) })
	return c
}

// Close releases the connections.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chains != nil {
		c.chains.registry.Close()
		c.chains.ens.Close()
	}
	if c.embedded != nil {
		return c.embedded.Close()
	}
	return nil
}

// ParseRef reads a skill's name, with the network's parent name for a bare id.
func (c *Client) ParseRef(text string) (snapshot.Ref, error) {
	return snapshot.ParseRef(text, c.settings.Network.Parent)
}

func (c *Client) progress(format string, args ...any) {
	if c.Progress != nil {
		c.Progress(fmt.Sprintf(format, args...))
	}
}

// dial opens the chains, once, and returns the id of the registry's.
func (c *Client) dial(ctx context.Context) (*chains, uint64, error) {
	chains, err := c.open()
	if err != nil {
		return nil, 0, err
	}
	id, err := chains.registry.ID(ctx)
	if err != nil {
		return nil, 0, unreachable(err)
	}
	return chains, id, c.settings.Network.CheckServed(id)
}

func (c *Client) open() (_ *chains, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chains != nil {
		return c.chains, nil
	}
	network := c.settings.Network
	var opened chains
	if network.IsLocal() {
		if c.embedded, err = local.Open(c.settings.Home.Path("local")); err != nil {
			return nil, err
		}
		opened.registry = chain.NewEmbeddedClient(c.embedded.RPC())
	} else if opened.registry, err = chain.Dial(network.RPC, network.ChainID, network.MaxHeadAge); err != nil {
		return nil, err
	}
	opened.ens = opened.registry
	if network.ENSRPC != "" && (network.ENSRPC != network.RPC || network.ENSChainID != network.ChainID && network.ENSChainID != 0) {
		if opened.ens, err = chain.Dial(network.ENSRPC, network.ENSChainID, network.MaxHeadAge); err != nil {
			opened.registry.Close()
			return nil, err
		}
	}
	c.chains = &opened
	return c.chains, nil
}

// unreachable marks an error that says only that the network did not answer.
func unreachable(err error) error {
	if errors.Is(err, chain.ErrUnreachable) || errors.Is(err, storage.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", snapshot.ErrUnreachable, err)
	}
	return err
}

// zgStorage returns a client of the network's 0G Storage, with the given account and hooks.
func (c *Client) zgStorage(cfg zg.Config) (*zg.Store, error) {
	chains, err := c.open()
	if err != nil {
		return nil, err
	}
	network := c.settings.Network
	cfg.Indexer, cfg.Flow, cfg.Chain = network.Indexer, common.HexToAddress(network.Flow), chains.registry
	cfg.Dir, cfg.Progress = c.settings.Home.Path("submissions"), func(step string) { c.progress("%s", step) }
	return zg.New(cfg)
}

// zgWriter is zgStorage for more than reading, which needs the chain's id.
func (c *Client) zgWriter(ctx context.Context, cfg zg.Config) (_ *zg.Store, err error) {
	if _, cfg.ChainID, err = c.dial(ctx); err != nil {
		return nil, err
	}
	return c.zgStorage(cfg)
}

// payingStorage returns the network's store, for which the sender pays. Receipts go to mined, if it is set.
func (c *Client) payingStorage(ctx context.Context, sender *chain.Sender, mined func(*types.Receipt)) (storage.Store, error) {
	if c.settings.Network.Indexer == "" {
		return c.openStorage(ctx)
	}
	return c.zgWriter(ctx, zg.Config{Sender: sender, Mined: mined})
}

// openStorage returns the network's store, for reading.
func (c *Client) openStorage(ctx context.Context) (storage.Store, error) {
	network := c.settings.Network
	if network.IsLocal() {
		return c.store, nil
	}
	if network.Indexer != "" {
		return c.reading()
	}
	_, id, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	if !chain.IsDevelopment(id) {
		return nil, fmt.Errorf("chain %d is public and has no storage indexer (ZG_INDEXER_RPC): nobody else could read files kept in a folder here", id)
	}
	return c.store, nil
}

// Storage returns the network's store, which connects when it is first used.
func (c *Client) Storage() storage.Store { return lazyStore{c} }

type lazyStore struct{ client *Client }

func (l lazyStore) Put(ctx context.Context, files ...[]byte) ([]storage.Ref, error) {
	store, err := l.client.openStorage(ctx)
	if err != nil {
		return nil, err
	}
	return store.Put(ctx, files...)
}

func (l lazyStore) Open(ctx context.Context, ref storage.Ref) (io.ReadCloser, error) {
	store, err := l.client.openStorage(ctx)
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, ref)
}

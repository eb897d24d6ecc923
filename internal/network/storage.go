package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/s3"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/zg"
)

// Backend is one kind of storage.
type Backend struct {
	// Paid is set if storing a new file costs a transaction.
	Paid bool
	// Fix says what to try when it cannot be used.
	Fix string

	selected func(config.Network) bool
	// open is given no payer for a store that is only read.
	open func(context.Context, *Conn, *payer) (storage.Store, error)
}

const fixZG = "check the connection, and set ZG_INDEXER_RPC (indexer) and ZG_FLOW_CONTRACT (flow) to those of this chain's 0G Storage"

const fixS3 = "check the connection, CLAWGUARD_STORAGE_S3 (storage_s3), AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"

// backends is the one place where storage is chosen: a network uses the first that its settings select.
var backends = []Backend{
	{selected: config.Network.IsTeam, open: openHub},
	{selected: func(n config.Network) bool { return n.StorageS3 != "" }, open: openS3, Fix: fixS3},
	{selected: func(n config.Network) bool { return n.Indexer != "" }, open: openZG, Paid: true, Fix: fixZG},
	{selected: func(config.Network) bool { return true }, open: openFolder, Fix: fixZG},
}

// Beside [storage.Store], a back end's store may have these methods.
type (
	// priced returns the transaction that Put would send, if any.
	priced interface {
		Plan(ctx context.Context, files ...[]byte) (*chain.Tx, error)
	}
	// checked reports the first thing that would stop an upload.
	checked interface {
		Check(ctx context.Context) error
	}
)

var _, _ = priced((*zg.Store)(nil)), checked((*zg.Store)(nil))

// payer is the account that writes. One that only asks for a price has no sender.
type payer struct {
	from   common.Address
	sender *chain.Sender
	mined  func(*types.Receipt)
}

func openZG(ctx context.Context, c *Conn, p *payer) (storage.Store, error) {
	chains, err := c.Chains()
	if err != nil {
		return nil, err
	}
	cfg := zg.Config{Indexer: c.Settings.Network.Indexer, Flow: common.HexToAddress(c.Settings.Network.Flow), Chain: chains.Main,
		Dir: c.Settings.Home.Path("submissions"), Progress: c.Progress}
	if p != nil {
		cfg.From, cfg.Sender, cfg.Mined = p.from, p.sender, p.mined
		if _, cfg.ChainID, err = c.dial(ctx); err != nil {
			return nil, err
		}
	}
	store, err := zg.New(cfg)
	if err != nil {
		return nil, err
	}
	return store, nil
}

func openHub(_ context.Context, c *Conn, _ *payer) (storage.Store, error) {
	conn, err := c.Hub.Conn()
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func openS3(_ context.Context, c *Conn, _ *payer) (storage.Store, error) {
	store, err := s3.New(c.Settings.Network.StorageS3, c.Settings.S3)
	if err != nil {
		return nil, fmt.Errorf("CLAWGUARD_STORAGE_S3 (storage_s3): %w", err)
	}
	return store, nil
}

var errPrivateFolder = errors.New("nobody else could read files kept in a folder here")

func openFolder(ctx context.Context, c *Conn, _ *payer) (storage.Store, error) {
	if !c.Settings.Network.IsLocal() {
		if _, id, err := c.dial(ctx); err != nil {
			return nil, err
		} else if !chain.IsDevelopment(id) {
			return nil, fmt.Errorf("chain %d is public and has no storage indexer (ZG_INDEXER_RPC): %w", id, errPrivateFolder)
		}
	}
	return storage.Folder(c.Settings.Network.StorageDir), nil
}

// Backend returns the kind of storage that the network uses.
func (c *Conn) Backend() Backend {
	return backends[slices.IndexFunc(backends, func(b Backend) bool { return b.selected(c.Settings.Network) })]
}

// OpenStorage returns the network's store, for reading.
func (c *Conn) OpenStorage(ctx context.Context) (storage.Store, error) {
	if store := c.reader.Load(); store != nil {
		return *store, nil
	}
	store, err := c.Backend().open(ctx, c, nil)
	if err == nil && c.Hub == nil { // a home may join another team
		c.reader.Store(&store)
	}
	return store, err
}

// Upload stores files at the sender's expense, and returns the transactions that took.
func (c *Conn) Upload(ctx context.Context, sender *chain.Sender, files ...[]byte) ([]storage.Hash, error) {
	sent := []storage.Hash{}
	store, err := c.Backend().open(ctx, c, &payer{sender: sender, mined: func(receipt *types.Receipt) { sent = append(sent, Hashes(receipt)...) }})
	if err == nil {
		_, err = store.Put(ctx, files...)
	}
	return sent, err
}

// PlanUpload returns the transaction that [Conn.Upload] would send, or nil.
func (c *Conn) PlanUpload(ctx context.Context, from common.Address, files ...[]byte) (*chain.Tx, error) {
	store, err := c.Backend().open(ctx, c, &payer{from: from})
	if store, ok := store.(priced); ok {
		return store.Plan(ctx, files...)
	}
	return nil, err
}

// CheckStorage returns the network's store, and the first thing that would stop an upload to it.
func (c *Conn) CheckStorage(ctx context.Context) (storage.Store, error) {
	store, err := c.Backend().open(ctx, c, &payer{})
	if remote, ok := store.(checked); ok {
		err = remote.Check(ctx)
	}
	return store, err
}

// Storage returns the network's store, which connects when it is first used.
func (c *Conn) Storage() storage.Store { return lazyStore{c} }

type lazyStore struct{ client *Conn }

func (l lazyStore) Put(ctx context.Context, files ...[]byte) ([]storage.Ref, error) {
	store, err := l.client.OpenStorage(ctx)
	if err != nil {
		return nil, err
	}
	return store.Put(ctx, files...)
}

func (l lazyStore) Open(ctx context.Context, ref storage.Ref) (io.ReadCloser, error) {
	store, err := l.client.OpenStorage(ctx)
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, ref)
}

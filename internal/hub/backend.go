package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/storage"
)

// Backend is where a hub keeps everything.
type Backend struct {
	// Sender is the hub's own account, which anchors each change in Registry.
	Sender   *chain.Sender
	Registry *onchain.Registry
	// Files holds the changes, and the files that they name. Any member may read it.
	Files storage.Store
	// Private holds what only admins may read. No route serves its files by name.
	Private storage.Store
	// Redis is nil in the embedded form.
	Redis *fleet.Redis
	// Shared says that other replicas may use it too.
	Shared bool
	Close  func() error
}

// OpenEmbedded opens the embedded chain and the files in a folder, which one process may use at a time.
func OpenEmbedded(ctx context.Context, dir string) (_ *Backend, err error) {
	unlock, err := durable.TryLock(filepath.Join(dir, "lock"))
	if err != nil {
		return nil, err
	} else if unlock == nil {
		return nil, fmt.Errorf("another hub is running on %s; stop it first", dir)
	}
	embedded, err := local.Open(filepath.Join(dir, "chain"))
	if err != nil {
		unlock()
		return nil, err
	}
	b := &Backend{Files: storage.Folder(filepath.Join(dir, "files")), Private: storage.Folder(filepath.Join(dir, "private")), Close: func() error {
		defer unlock()
		return embedded.Close()
	}}
	key, err := wallet.LoadOrCreateKey(ctx, filepath.Join(dir, "key"))
	if err == nil {
		b.Sender = chain.NewSender(chain.NewEmbeddedClient(embedded.RPC()), key, filepath.Join(dir, "locks"))
		b.Registry, err = registryOf(ctx, b.Sender)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// registryOf returns the first contract that an account has created, so that no address needs keeping. It deploys it if need be.
func registryOf(ctx context.Context, sender *chain.Sender) (*onchain.Registry, error) {
	address := crypto.CreateAddress(sender.Address(), 0)
	next, err := sender.NextContract(ctx)
	if err == nil && next == address {
		_, _, err = onchain.DeployRegistry(ctx, sender)
	}
	return onchain.NewRegistry(sender.Client(), address), err
}

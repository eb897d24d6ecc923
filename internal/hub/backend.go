package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common"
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
	Close func() error

	certificates certificateStore
	// fileLedger stands in for Redis in the embedded form.
	fileLedger *fleet.FileLedger
}

// shared reports whether other replicas may use it too.
func (b *Backend) shared() bool { return b.Redis != nil }

// ledger lists the files in Private.
func (b *Backend) ledger() fleet.Ledger {
	if b.Redis != nil {
		return b.Redis.Ledger()
	}
	return b.fileLedger
}

// movedName is a file in an embedded hub's folder, which says that its team is served by replicas now.
const movedName = "moved"

// OpenEmbedded opens the embedded chain and the files in a folder, which one process may use at a time.
func OpenEmbedded(ctx context.Context, dir string) (*Backend, error) {
	if _, err := os.Stat(filepath.Join(dir, movedName)); err == nil {
		return nil, fmt.Errorf("this hub has moved, and what is left in %s is out of date; give the --chain, --s3, --redis and --key-file that it moved to", dir)
	}
	unlock, err := durable.TryLock(filepath.Join(dir, "lock"))
	if err != nil {
		return nil, err
	} else if unlock == nil {
		return nil, fmt.Errorf("another hub is running on %s; stop it first", dir)
	}
	return openFolder(ctx, dir, unlock)
}

// openFolder calls unlock when the back end is closed, or if it cannot be opened.
func openFolder(ctx context.Context, dir string, unlock func()) (*Backend, error) {
	embedded, err := local.Open(filepath.Join(dir, "chain"))
	if err != nil {
		unlock()
		return nil, err
	}
	ledger := fleet.NewFileLedger(filepath.Join(dir, ledgerName))
	b := &Backend{Files: storage.Folder(filepath.Join(dir, "files")), Private: storage.Folder(filepath.Join(dir, "private")), fileLedger: ledger,
		certificates: certificateFile(filepath.Join(dir, "certificate.pem")), Close: func() error {
			defer unlock()
			return errors.Join(ledger.Close(), embedded.Close())
		}}
	key, err := wallet.LoadOrCreateKey(ctx, filepath.Join(dir, "key"))
	if err == nil {
		b.Sender = chain.NewSender(chain.NewEmbeddedClient(embedded.RPC()), key, filepath.Join(dir, "locks"))
		b.Registry, err = b.firstRegistry(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// firstRegistry returns the first contract that the account has created, so that no address needs keeping. It deploys it if need be.
func (b *Backend) firstRegistry(ctx context.Context) (*onchain.Registry, error) {
	address := crypto.CreateAddress(b.Sender.Address(), 0)
	registry := onchain.NewRegistry(b.Sender.Client(), address)
	_, err := registry.DeploymentID(ctx)
	if errors.Is(err, chain.ErrNoContract) {
		if err := b.deployFirst(ctx, address); err != nil {
			return nil, err
		}
		_, err = registry.DeploymentID(ctx)
	}
	if errors.Is(err, chain.ErrNoContract) || errors.As(err, new(*chain.RevertError)) {
		return nil, fmt.Errorf("the account %s has been used for something else, so its first contract is not a registry; "+
			"give the hub a new account, or name a SkillRegistry with --registry", b.Sender.Address())
	}
	return registry, err
}

// deployFirst does nothing if the account has sent a transaction, as when another replica was quicker.
func (b *Backend) deployFirst(ctx context.Context, address common.Address) error {
	defer b.takeTurn(ctx)()
	if err := b.Sender.Settle(ctx); err != nil {
		return err
	}
	next, err := b.Sender.NextContract(ctx)
	if err == nil && next == address {
		_, _, err = onchain.DeployRegistry(ctx, b.Sender)
	}
	return err
}

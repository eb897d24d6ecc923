package network

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// AuditReader returns the store and the registry in which audit logs are found.
// It needs no key. The registry is nil if the network has none yet.
func (c *Conn) AuditReader(ctx context.Context) (storage.Store, *onchain.Registry, error) {
	if ready, err := c.Exists(); !ready {
		return c.Storage(), nil, err
	}
	on, err := c.Connect(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	return c.Storage(), on.Registry, nil
}

// AuditWriter returns the store and the registry to which this home's audit log
// is shipped, and the account that pays for both. That is never the publisher's.
// Without a key there is no registry and no account, and a store only if
// uploading to it is free. The local network is deployed on first need.
func (c *Conn) AuditWriter(ctx context.Context) (storage.Store, *onchain.Registry, *chain.Sender, error) {
	key, err := c.auditKey(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	if key == nil {
		store, err := c.OpenStorage(ctx)
		if c.Backend().Paid || errors.Is(err, errPrivateFolder) {
			return nil, nil, nil, nil
		}
		return store, nil, nil, err
	}
	if err := c.DeployLocal(ctx); err != nil {
		return nil, nil, nil, err
	}
	on, err := c.Connect(ctx, "")
	if err != nil {
		return nil, nil, nil, err
	}
	sender := c.newSender(on.Main, key, c.Settings.Network.Explorer)
	store, err := c.Backend().open(ctx, c, &payer{sender: sender})
	return store, on.Registry, sender, err
}

// AuditOwner returns the account that anchors this home's log, or zero if there is no key.
func (c *Conn) AuditOwner(ctx context.Context) (common.Address, error) {
	key, err := c.auditKey(ctx)
	if key == nil {
		return common.Address{}, err
	}
	return crypto.PubkeyToAddress(key.PublicKey), nil
}

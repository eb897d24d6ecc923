package registry

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// AuditReader returns the store and the registry in which audit logs are found.
// It needs no key. The registry is nil if the network has none yet.
func (c *Client) AuditReader(ctx context.Context) (storage.Store, *onchain.Registry, error) {
	if ready, err := c.localReady(); !ready {
		return c.Storage(), nil, err
	}
	on, err := c.connect(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	return c.Storage(), on.registry, nil
}

// AuditWriter returns the store and the registry to which this home's audit log
// is shipped, and the account that pays for both. That is never the publisher's.
// Without a key there is no registry and no account, and a store only if
// uploading to it is free. The local network is deployed on first need.
func (c *Client) AuditWriter(ctx context.Context) (storage.Store, *onchain.Registry, *chain.Sender, error) {
	key, err := c.auditKey(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	if key == nil {
		store, err := c.freeStorage(ctx)
		return store, nil, nil, err
	}
	ready, err := c.localReady()
	if err == nil && !ready {
		_, err = c.Deploy(ctx, true)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	on, err := c.connect(ctx, "")
	if err != nil {
		return nil, nil, nil, err
	}
	sender := c.newSender(on.chains.registry, key, c.settings.Network.Explorer)
	store, err := c.payingStorage(ctx, sender, nil)
	return store, on.registry, sender, err
}

// AuditOwner returns the account that anchors this home's log, or zero if there is no key.
func (c *Client) AuditOwner(ctx context.Context) (common.Address, error) {
	key, err := c.auditKey(ctx)
	if key == nil {
		return common.Address{}, err
	}
	return crypto.PubkeyToAddress(key.PublicKey), nil
}

// freeStorage returns the folder of a development chain, and nil on any other.
func (c *Client) freeStorage(ctx context.Context) (storage.Store, error) {
	if c.settings.Network.Indexer != "" {
		return nil, nil
	}
	_, id, err := c.dial(ctx)
	if err != nil || !chain.IsDevelopment(id) {
		return nil, err
	}
	return c.store, nil
}

package network

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/storage"
)

// unlockedKey keeps the publisher's key, so that its passphrase is asked for once.
type unlockedKey struct {
	mu  sync.Mutex
	key *ecdsa.PrivateKey
}

// PublisherKey returns the key that publishes, revokes, deploys and pays for 0G Compute.
func (c *Conn) PublisherKey(ctx context.Context) (key *ecdsa.PrivateKey, err error) {
	keys := wallet.Publisher(c.Settings)
	if c.Settings.Network.IsLocal() {
		return keys.LocalKey(ctx)
	}
	c.unlocked.mu.Lock()
	defer c.unlocked.mu.Unlock()
	if c.unlocked.key == nil {
		c.unlocked.key, err = keys.Key(ctx, c.Passphrase)
	}
	return c.unlocked.key, c.cannotWrite(err)
}

// PublisherAddress returns that key's address, and asks for no passphrase.
func (c *Conn) PublisherAddress(ctx context.Context) (common.Address, error) {
	if !c.Settings.Network.IsLocal() {
		address, err := wallet.Publisher(c.Settings).Address(ctx)
		return address, c.cannotWrite(err)
	}
	key, err := c.PublisherKey(ctx)
	if err != nil {
		return common.Address{}, err
	}
	return crypto.PubkeyToAddress(key.PublicKey), nil
}

func (c *Conn) cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to network %s: %w", c.Settings.Network.Name, err)
}

// auditKey returns the key that anchors the audit log, or nil if there is none.
func (c *Conn) auditKey(ctx context.Context) (*ecdsa.PrivateKey, error) {
	keys := wallet.Audit(c.Settings)
	if c.Settings.Network.IsLocal() {
		return keys.LocalKey(ctx)
	}
	key, err := keys.Key(ctx, nil)
	if errors.Is(err, wallet.ErrNoKey) {
		return nil, nil
	}
	return key, err
}

// Senders sign on the registry's chain and on ENS's.
type Senders struct {
	Main, ENS *chain.Sender
}

// Senders loads the key, and waits for what an interrupted command left pending
// on the registry's chain. It asks nothing of ENS's.
func (c *Conn) Senders(ctx context.Context, chains *Chains) (Senders, error) {
	key, err := c.PublisherKey(ctx)
	if err != nil {
		return Senders{}, err
	}
	settings := c.Settings.Network
	s := Senders{Main: c.newSender(chains.Main, key, settings.Explorer)}
	s.ENS = s.Main
	if chains.ENS != chains.Main {
		s.ENS = c.newSender(chains.ENS, key, settings.ENSExplorer)
	}
	return s, Unreachable(s.Main.Settle(ctx))
}

// newSender returns a sender that reports real spending as it happens.
func (c *Conn) newSender(on *chain.Client, key *ecdsa.PrivateKey, explorer string) *chain.Sender {
	sender := chain.NewSender(on, key, c.Settings.Home.Path("locks"))
	if explorer != "" {
		explorer += "/tx/"
	}
	if !c.Settings.Network.IsLocal() {
		sender.Notify = func(step string, hash common.Hash) { c.Progressf("  %s: %s%s", step, explorer, hash) }
	}
	return sender
}

// Hashes returns the hashes of the transactions.
func Hashes(receipts ...*types.Receipt) []storage.Hash {
	var list []storage.Hash
	for _, receipt := range receipts {
		list = append(list, storage.Hash(receipt.TxHash))
	}
	return list
}

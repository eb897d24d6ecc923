package hub

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/s3"
	"github.com/clawguard/clawguard/internal/wallet"
)

// checkTimeout bounds the first question to S3.
const checkTimeout = 15 * time.Second

// Engines are the servers that a hub's replicas share. With none, the hub is embedded in its home.
type Engines struct {
	// Chain, S3 and Redis are URLs.
	Chain, S3, Redis string
	// KeyFile holds the private key of the hub's account. Without it, Key is that.
	KeyFile, Key string
	// Registry is the address of a SkillRegistry. By default it is the account's first contract, which the hub deploys.
	Registry string
	// MaxHeadAge is as in [chain.Dial], and VolatileRedis as in [fleet.NewRedis].
	MaxHeadAge    time.Duration
	VolatileRedis bool
	Access        config.S3
}

// Given reports whether any is set.
func (e Engines) Given() bool { return e.Chain+e.S3+e.Redis+e.KeyFile+e.Key+e.Registry != "" }

// check names all that is missing, so that a replica never starts as a hub of its own by mistake.
func (e Engines) check() error {
	var missing []string
	for _, needed := range []struct{ value, name string }{
		{e.Chain, "--chain (CLAWGUARD_HUB_CHAIN)"},
		{e.S3, "--s3 (CLAWGUARD_HUB_S3)"},
		{e.Redis, "--redis (CLAWGUARD_HUB_REDIS)"},
		{e.KeyFile + e.Key, "--key-file (or the key in CLAWGUARD_HUB_KEY)"},
	} {
		if needed.value == "" {
			missing = append(missing, needed.name)
		}
	}
	switch {
	case len(missing) > 0:
		return fmt.Errorf("a hub's replicas need a chain, an S3 store, Redis and an account's key together; also give %s", strings.Join(missing, ", "))
	case e.Registry != "" && !common.IsHexAddress(e.Registry):
		return errors.New("--registry must be 0x and 40 hex digits")
	}
	return nil
}

func (e Engines) key() (*ecdsa.PrivateKey, error) {
	if e.KeyFile == "" {
		return wallet.ParseKey(e.Key)
	}
	file, err := os.Open(e.KeyFile)
	if err != nil { // the error would repeat a key that was given in place of its file
		return nil, fmt.Errorf("--key-file cannot be read: %w", errors.Unwrap(err))
	}
	defer file.Close()
	text, err := limits.ReadAll(file, wallet.MaxImportSize)
	if err != nil {
		return nil, err
	}
	return wallet.ParseKey(strings.TrimPrefix(string(text), "\ufeff"))
}

// open connects to the engines. All that it keeps in dir is the transaction that is under way.
func (e Engines) open(ctx context.Context, dir string, logger *slog.Logger) (*Backend, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	key, err := e.key()
	if err != nil {
		return nil, fmt.Errorf("the key of the hub's account: %w", err)
	}
	bucket, err := s3.New(e.S3, e.Access)
	if err != nil {
		return nil, fmt.Errorf("--s3: %w", err)
	}
	client, err := chain.Dial(e.Chain, 0, e.MaxHeadAge)
	if err != nil {
		return nil, fmt.Errorf("--chain: %w", err)
	}
	redis, err := fleet.NewRedis(e.Redis, e.VolatileRedis, logger)
	if err != nil {
		return nil, fmt.Errorf("--redis: %w", err)
	}
	b := &Backend{Sender: chain.NewSender(client, key, dir), Files: bucket.In("files"), Private: bucket.In("private"), Redis: redis,
		certificates: sealedCertificate{key: key}, Close: func() error {
			client.Close()
			return redis.Close()
		}}
	if err := e.reach(ctx, b, bucket); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// reach asks each engine its first question, and finds the registry.
func (e Engines) reach(ctx context.Context, b *Backend, bucket *s3.Store) (err error) {
	if err := b.Redis.Probe(ctx); err != nil {
		return fmt.Errorf("--redis: %w", err)
	}
	quickly, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if err := bucket.Check(quickly); err != nil {
		return fmt.Errorf("--s3: %w", err)
	}
	if e.Registry == "" {
		b.Registry, err = b.firstRegistry(ctx)
	} else {
		b.Registry = onchain.NewRegistry(b.Sender.Client(), common.HexToAddress(e.Registry))
		_, err = b.Registry.DeploymentID(ctx)
	}
	if errors.Is(err, chain.ErrStale) {
		return fmt.Errorf("--chain: %w; if the chain makes blocks only on demand, raise --max-head-age", err)
	} else if err != nil {
		return fmt.Errorf("--chain: %w", err)
	}
	return nil
}

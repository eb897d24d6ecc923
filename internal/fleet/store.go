package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/clawguard/clawguard/internal/session"
)

// ErrFull means that a store holds all it can. It never evicts, since forgetting
// a count or a revocation would loosen the guard.
var ErrFull = errors.New("the store is full")

// Store is shared state. Each operation is atomic.
type Store interface {
	// Counter forgets a count after [session.Idle] without a Take.
	session.Counter
	// Get returns each key's value, or nil where there is none.
	Get(ctx context.Context, table string, keys ...string) ([][]byte, error)
	// Swap sets a key to next, for the given life, if its value is now old. A nil
	// value is none, and no value is empty.
	Swap(ctx context.Context, table, key string, old, next []byte, life time.Duration) (swapped bool, err error)
	// List returns up to most of a table's values, those that expire last first.
	List(ctx context.Context, table string, most int) ([][]byte, error)
	Close() error
}

// countDigest names a count in a store.
func countDigest(skill, id string) [sha256.Size]byte {
	return sha256.Sum256([]byte(skill + "\x00" + id))
}

// Value returns one key's value, or nil.
func Value(ctx context.Context, store Store, table, key string) ([]byte, error) {
	values, err := store.Get(ctx, table, key)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// Update replaces a key's value with what change makes of it. change is called
// again if another caller was quicker.
func Update(ctx context.Context, store Store, table, key string, life time.Duration, change func(old []byte) ([]byte, error)) error {
	for ctx.Err() == nil {
		old, err := Value(ctx, store, table, key)
		if err != nil {
			return err
		}
		next, err := change(old)
		if err != nil {
			return err
		}
		if swapped, err := store.Swap(ctx, table, key, old, next, life); swapped || err != nil {
			return err
		}
	}
	return ctx.Err()
}

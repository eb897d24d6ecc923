package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// A public endpoint is many nodes, and the one that answers may be a few blocks behind.

// lagPause is how long such a node is given to catch up.
const lagPause = time.Second

// addRevocations adds to a record the revocations that this home has seen before, and
// remembers those that are new. It needs the name's lock.
func (c *Client) addRevocations(entry onchain.Entry, record onchain.Record) (onchain.Record, error) {
	seen, err := c.snapshots.Revoked(record.Deployment, entry.ID())
	if err != nil {
		return record, err
	}
	known := record.Version != 0 && (record.Version <= seen.Through || slices.Contains(seen.Hashes, record.Manifest.SHA256))
	if record.RevokedThrough > seen.Through || record.Revoked && !known {
		seen.Through = max(seen.Through, record.RevokedThrough)
		if record.Revoked && record.Version > seen.Through {
			seen.Hashes = append(seen.Hashes, record.Manifest.SHA256)
		}
		return record, c.snapshots.WriteRevoked(record.Deployment, entry.ID(), seen)
	}
	record.Revoked, record.RevokedThrough = record.Revoked || known, seen.Through
	return record, nil
}

// checkTwice is check, but asks once more before it takes a public
// chain's answer for tampering: just after an update, a lag looks the same.
func (c *Client) checkTwice(ctx context.Context, n *view, lock *nameLock, ref snapshot.Ref, agreed consent) (*Skill, error) {
	skill, err := c.check(ctx, n, lock.load, ref, agreed)
	if !errors.Is(err, ErrTampered) || lock.lost != nil || chain.IsDevelopment(n.ChainID) || n.Team != nil {
		return skill, err
	}
	select {
	case <-ctx.Done():
	case <-time.After(lagPause):
		if again, failed := c.prefetch(ctx, ref); failed == nil {
			return c.check(ctx, again, lock.load, ref, agreed)
		}
	}
	return nil, err
}

package anchor

import (
	"cmp"
	"context"
	"errors"

	"github.com/clawguard/clawguard/storage"
)

// Progress is how far a home's log has got. It is not verified: see [Local.Verify].
type Progress struct {
	// Key is the log's signing key, and is zero while it has no record.
	Key storage.Hash `json:"key"`
	// Log is the public id, and is zero until the chain holds an anchor. While the
	// chain cannot be read, it is the one that the home has saved.
	Log storage.Hash `json:"log,omitzero"`
	// Sealed is how many records are under the signed root, and Anchored how many the chain covers.
	Sealed   int64 `json:"sealed"`
	Anchored int64 `json:"anchored"`
}

// ID returns the public id or, until there is one, the signing key.
func (p Progress) ID() storage.Hash { return cmp.Or(p.Log, p.Key) }

// Progress reads the log's head and its newest anchor. If the chain cannot be
// read, it returns what the disk knows beside the error.
func (l Local) Progress(ctx context.Context) (p Progress, err error) {
	if size, err := l.Log.Size(); size == 0 {
		return p, err
	}
	if p.Key, err = l.Log.ID(ctx); err != nil {
		return p, err
	}
	_, anchors, unread := l.anchors(ctx)
	if anchor := withKey(anchors, p.Key); anchor.Size > 0 {
		p.Log, p.Anchored = anchor.ID(), anchor.Size
	} else if unread != nil {
		saved, _ := anchoredLogs(l.Home) // unread holds the same error
		for _, log := range saved {
			if log.Key == p.Key {
				p.Log = log.ID()
			}
		}
	}
	p.Sealed, err = l.Log.Sealed()
	return p, errors.Join(unread, err)
}

package registry

import (
	"context"
	"errors"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/manifest"
)

var errOvertaken = errors.New("the name was looked up or changed during the download")

// nameLock is one check's hold on a name's lock, which it lets go of while it downloads.
type nameLock struct {
	client *Client
	name   string
	unlock func()
	// downloads has room for those that may be under way. Without it, the lock is kept.
	downloads chan struct{}
	// lost, once set, says why nothing more may be written.
	lost error
}

// load is [Client.loadManifest], without the lock while it downloads.
func (l *nameLock) load(ctx context.Context, listing Listing) (*manifest.Manifest, []byte, error) {
	c := l.client
	if l.lost != nil {
		return nil, nil, l.lost
	}
	if m := c.cachedManifest(listing); m != nil {
		return m, nil, nil
	}
	if l.downloads == nil {
		return c.fetchManifest(ctx, listing)
	}
	mark, err := c.snapshots.Mark(l.name)
	if err != nil {
		return c.fetchManifest(ctx, listing)
	}
	l.unlock()
	l.downloads <- struct{}{}
	m, stored, err := c.fetchManifest(ctx, listing)
	<-l.downloads
	l.lost = l.relock(ctx, mark)
	if l.lost != nil && (err == nil || ctx.Err() == nil) {
		return nil, nil, l.lost
	}
	return m, stored, err
}

func (l *nameLock) relock(ctx context.Context, mark string) error {
	unlock, found, err := l.client.snapshots.Relock(ctx, l.name)
	if err != nil {
		l.unlock = func() {}
		return network.Unreachable(err)
	}
	l.unlock = unlock
	if found != mark {
		return errOvertaken
	}
	return nil
}

package registry

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/manifest"
)

// A name's lock covers its look-ups, so that an old answer never overwrites a
// newer. It must not cover a download, which could hold up a revocation or the
// guard of another version. So a check that downloads lets go, and leaves a mark
// that whoever takes the lock removes. If the mark is still there afterwards,
// its look-ups are still the newest.

var errOvertaken = errors.New("the name was looked up or changed during the download")

// lockName keeps others from changing a name's pin and snapshots.
func (c *Client) lockName(ctx context.Context, name string) (unlock func(), err error) {
	if unlock, err = c.snapshots.Lock(ctx, name); err != nil {
		return nil, err
	}
	if _, err := c.takeMark(name); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (c *Client) markPath(name string) string {
	return c.settings.Home.Path("locks", name+".away")
}

func (c *Client) takeMark(name string) (string, error) {
	mark, _ := os.ReadFile(c.markPath(name)) // one that cannot be read is nobody's
	if err := os.Remove(c.markPath(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", durable.Explain(err)
	}
	return string(mark), nil
}

// turn is one check's hold on a name.
type turn struct {
	client *Client
	name   string
	unlock func()
	// downloads has room for those that may be under way. Without it, the lock is kept.
	downloads chan struct{}
	// lost, once set, says why nothing more may be written.
	lost error
}

// load is [Client.loadManifest], without the lock while it downloads.
func (t *turn) load(ctx context.Context, listing Listing) (*manifest.Manifest, []byte, error) {
	c, mark := t.client, rand.Text()
	if t.lost != nil {
		return nil, nil, t.lost
	}
	if m := c.cachedManifest(listing); m != nil {
		return m, nil, nil
	}
	if t.downloads == nil || os.WriteFile(c.markPath(t.name), []byte(mark), 0o600) != nil {
		return c.fetchManifest(ctx, listing)
	}
	t.unlock()
	t.downloads <- struct{}{}
	m, stored, err := c.fetchManifest(ctx, listing)
	<-t.downloads
	if t.lost = t.resume(ctx, mark); t.lost != nil && (err == nil || ctx.Err() == nil) {
		return nil, nil, t.lost
	}
	return m, stored, err
}

func (t *turn) resume(ctx context.Context, mark string) error {
	unlock, err := t.client.snapshots.Lock(ctx, t.name)
	if err != nil {
		t.unlock = func() {}
		return unreachable(err)
	}
	t.unlock = unlock
	found, err := t.client.takeMark(t.name)
	if err == nil && found != mark {
		return errOvertaken
	}
	return err
}

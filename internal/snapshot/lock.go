package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"github.com/clawguard/clawguard/internal/durable"
)

// A name's lock covers its look-ups, so that an old answer never overwrites a
// newer. It must not cover a download, which could hold up a revocation or the
// guard of another version. So a check that downloads lets go, and leaves a mark
// that whoever takes the lock removes. If the mark is still there afterwards,
// its look-ups are still the newest.

// Lock keeps others from changing a name's pin and snapshots on this network.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	unlock, _, err = s.Relock(ctx, name)
	return unlock, err
}

// Mark leaves a mark, for a holder of the lock who is about to let go of it.
func (s *Store) Mark(name string) (mark string, err error) {
	mark = rand.Text()
	return mark, os.WriteFile(s.markPath(name), []byte(mark), 0o600)
}

// Relock is [Store.Lock], and also returns the mark that it removed.
func (s *Store) Relock(ctx context.Context, name string) (unlock func(), mark string, err error) {
	if unlock, err = durable.Lock(ctx, s.home.Path("locks", name+"."+s.network)); err != nil {
		return nil, "", err
	}
	text, _ := os.ReadFile(s.markPath(name)) // one that cannot be read is nobody's
	if err := os.Remove(s.markPath(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		unlock()
		return nil, "", durable.Explain(err)
	}
	return unlock, string(text), nil
}

func (s *Store) markPath(name string) string { return s.home.Path("locks", name+".away") }

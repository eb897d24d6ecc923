package install

import (
	"cmp"
	"path/filepath"

	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/registry"
)

// lockFiles holds the lock file of each folder, so that a list reads it once. One that cannot be used is nil.
type lockFiles map[string]*skills.Lock

// above is [skills.LockAbove], but passes over a broken file, which the resolver reports.
func (locks lockFiles) above(dir string) *skills.Lock {
	for checkout, last := filepath.Dir(dir), ""; checkout != last; checkout, last = filepath.Dir(checkout), checkout {
		lock, read := locks[checkout]
		if !read {
			lock, _ = skills.ReadLock(checkout)
			locks[checkout] = lock
		}
		if lock != nil && lock.Find(dir) >= 0 {
			return lock
		}
	}
	return nil
}

// readLock adds what a lock file says of the skill. Like another installer's record, that only labels it.
func (p *Present) readLock(c *registry.Client, locks lockFiles) {
	lock := locks.above(p.Folder)
	if lock == nil {
		return
	}
	locked, from := lock.Skills[lock.Find(p.Folder)], ""
	p.Lock = lock.Path()
	if s, err := source.FromOrigin(locked.Origin); err == nil {
		from = s.URL
	}
	switch m, err := c.Conn.Snapshots.Manifest(p.record.Hash); {
	case p.record.Name == "", p.loaded.Curated && p.record.Version == 0:
		p.Source = cmp.Or(locked.Name, from, p.Source)
	case locked.IsPublished():
		p.LockMoved = p.record.Version != 0 && locked.Hash != p.record.Hash
	case err == nil && (m.Origin == nil || m.Origin.Commit != locked.Commit):
		p.LockMoved = !locked.IsIn(p.Folder)
		if !p.LockMoved {
			p.Source = cmp.Or(p.Source, from)
		}
	}
}

// AwaitsAdd reports whether only a lock file pins it, as after `add --frozen` or a checkout.
func (p *Present) AwaitsAdd() bool { return p.Lock != "" && p.record.Name == "" }

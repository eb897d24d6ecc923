package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// ErrDeclined means that consent was needed, and not given.
var ErrDeclined = errors.New("you did not agree; to agree without being asked, add --yes")

// UpdateOptions say what [Update] may accept.
type UpdateOptions struct {
	// AcceptPublisher lets the name mean another entry than the one first seen.
	AcceptPublisher bool
	// Checkout, if set, holds a lock file whose skills are kept in step.
	Checkout string
	// Only, if set, is the manifest of the one version that may come into force.
	Only storage.Hash
	// Show, if set, is told what would change, for each version that is replaced.
	Show func(*compare.Difference)
	// Confirm is asked about the version in force and the one that waits, if that is wider or the skill is installed.
	Confirm func(registry.Listing) bool
}

// Updated is the result of [Update]. Its listing is of the version now in force.
type Updated struct {
	registry.Listing
	// Accepted is set if any version had to give way. If consent was refused, it is what was declined.
	Accepted    *registry.PendingUpdate `json:"accepted,omitempty"`
	Differences []*compare.Difference   `json:"differences"`
	// Folders were replaced, and Notes say what went with the old version.
	Folders []string `json:"folders"`
	Notes   []string `json:"-"`
	// Edited is the folder that this home publishes the skill from, if that has edits which are not published.
	Edited string `json:"edited,omitempty"`
}

// Update brings the version that ENS points at into force, and into every folder
// that the skill is installed in. With an error, the result says how far it got.
func Update(ctx context.Context, c *registry.Client, name string, opts UpdateOptions) (Updated, error) {
	u := Updated{Differences: []*compare.Difference{}, Folders: []string{}}
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return u, err
	}
	defer unlock()
	lock, err := readLock(opts.Checkout)
	if err != nil {
		return u, err
	}
	m, err := planMove(ctx, c, name, opts.AcceptPublisher)
	if err != nil {
		return u, err
	}
	if !opts.Only.IsZero() && opts.Only != m.to.ManifestHash {
		return u, fmt.Errorf("%s %w", name, ErrNotAsShown)
	}
	if len(m.replaced) > 0 {
		u.Accepted = &registry.PendingUpdate{Version: m.to.Version, ManifestHash: m.to.ManifestHash, Widening: []string{}}
	}
	for _, was := range m.replaced {
		d := m.difference(ctx, c, was)
		if opts.Show != nil {
			opts.Show(d)
		}
		u.Differences = append(u.Differences, d)
		for _, how := range d.Widening {
			if len(m.replaced) == 1 || !slices.Contains(u.Accepted.Widening, how) {
				u.Accepted.Widening = append(u.Accepted.Widening, how)
			}
		}
	}
	needsYes := u.Accepted != nil && len(u.Accepted.Widening)+len(m.placements) > 0
	if needsYes && !opts.Confirm(registry.Listing{Name: name, Version: m.replaced[0].Version, Waiting: u.Accepted}) {
		return u, fmt.Errorf("%s stays at version %d: %w", name, m.replaced[0].Version, ErrDeclined)
	}

	err = place(ctx, c, m.placements, func() error {
		skill, err := c.Accept(ctx, m.to.Listing, m.newPublisher)
		if err == nil {
			u.Listing = skill.Listing()
		}
		return err
	})
	if err != nil {
		return u, err
	}
	for _, p := range m.placements {
		if !p.whole {
			u.Folders, u.Notes = append(u.Folders, p.dir), append(u.Notes, p.notes...)
		}
		if lock.Find(p.dir) < 0 {
			continue
		}
		if _, err := lockPublished(ctx, c, lock, p); err != nil {
			return u, err
		}
	}
	u.Edited = editedByAuthor(c, u.Listing)
	return u, lock.Write()
}

// editedByAuthor returns the folder that a skill was last published from, if it has changed since.
func editedByAuthor(c *registry.Client, listing registry.Listing) string {
	store := c.Conn.Snapshots
	pin, _ := store.Pin(listing.Deployment, listing.Name) // it has just been written
	published, _ := store.AuthoredAt(pin.Folder)          // `doctor` names a damaged record
	if published.Name != listing.Name || !hosts.Exists(pin.Folder) || store.HasRecord(pin.Folder) || editIn(c, published) == "" {
		return ""
	}
	return pin.Folder
}

// move is what an update would do.
type move struct {
	to *registry.Report
	// replaced are the versions that give way: the pinned one, then any in a folder.
	replaced   []snapshot.Install
	placements []*placement
	// newPublisher is set if the pin takes another entry.
	newPublisher bool
}

// planMove fetches and checks all that an update needs, and changes no folder.
func planMove(ctx context.Context, c *registry.Client, name string, acceptPublisher bool) (*move, error) {
	to, pin, err := c.NextVersion(ctx, name, acceptPublisher)
	if err != nil {
		return nil, err
	}
	m := &move{to: to}
	if pin != nil {
		m.newPublisher, m.replaced = pin.Entry != to.Entry, []snapshot.Install{{Version: pin.Version, Hash: pin.Hash}}
	}
	installs, err := c.Conn.Snapshots.Installed(name)
	if err != nil {
		return nil, err
	}
	// A folder is ahead of the pin only where the newest version is revoked.
	installs = slices.DeleteFunc(present(installs), func(in snapshot.Install) bool {
		return in.Deployment != to.Deployment || in.Entry == to.Entry && in.Version > to.Version
	})
	for _, in := range installs {
		p := &placement{Report: m.to, dir: in.Dir, was: in}
		if err := checkFolder(c, p); err != nil {
			return nil, err
		}
		m.placements = append(m.placements, p)
		if in.Hash != to.ManifestHash && !slices.ContainsFunc(m.replaced, func(other snapshot.Install) bool { return other.Hash == in.Hash }) {
			m.replaced = append(m.replaced, in)
		}
	}
	switch {
	case len(m.replaced) == 0 && !slices.ContainsFunc(m.placements, func(p *placement) bool { return !p.whole }):
	case len(installs) == 0:
		_ = c.Download(ctx, to) // only shown, with a note if they are lost
	default:
		err = download(ctx, c, m.to)
	}
	return m, err
}

// difference compares a version that gives way with the new one. What is lost of
// an old version must not keep anyone from leaving it, so that only counts as wider.
func (m *move) difference(ctx context.Context, c *registry.Client, was snapshot.Install) *compare.Difference {
	var unsure []string
	if m.newPublisher {
		unsure = append(unsure, "comes from the publisher "+lowerHex(m.to.Publisher))
	}
	old := &registry.Report{Listing: registry.Listing{Name: m.to.Name, Version: was.Version}}
	if known, err := c.Conn.Snapshots.Manifest(was.Hash); err == nil {
		old.Manifest = known
		_ = c.Download(ctx, old) // the difference notes the files that are lost
	} else if !m.newPublisher {
		unsure = append(unsure, fmt.Sprintf("cannot be compared with %s@%d, whose manifest is lost", old.Name, old.Version))
	}
	d := compare.Versions(old, m.to)
	d.Widening = slices.Insert(d.Widening, 0, unsure...)
	d.Wider = len(d.Widening) > 0
	return d
}

package registry

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/snapshot"
)

// move is what an update would do.
type move struct {
	to *Edition
	// replaced are the versions that give way: the pinned one, then any in a folder.
	replaced   []snapshot.Install
	placements []*placement
	// stranger is set if the pin takes another entry.
	stranger bool
}

// planMove fetches and checks all that an update needs, and changes no folder.
func (c *Client) planMove(ctx context.Context, name string, acceptPublisher bool) (*move, error) {
	m := &move{}
	to, err := c.destination(ctx, m, name, acceptPublisher)
	if err != nil {
		return nil, err
	}
	m.to = &Edition{Listing: to}
	if m.to.Manifest, _, err = c.loadManifest(ctx, to); err != nil {
		return nil, err
	}
	installs, err := c.snapshots.Installed(name)
	if err != nil {
		return nil, err
	}
	// A folder is ahead of the pin only where the newest version is revoked.
	installs = slices.DeleteFunc(present(installs), func(in snapshot.Install) bool {
		return in.Deployment != to.deployment || in.Entry == to.Entry && in.Version > to.Version
	})
	for _, in := range installs {
		p := &placement{Edition: m.to, dir: in.Dir, was: in}
		if err := c.checkFolder(p); err != nil {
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
		m.to.Files, _ = c.fetchFiles(ctx, to, m.to.Manifest) // only shown, with a note if they are lost
	default:
		err = c.fetchEdition(ctx, m.to)
	}
	return m, err
}

// destination returns the version to move to, and notes in m if the pin must move.
func (c *Client) destination(ctx context.Context, m *move, name string, acceptPublisher bool) (Listing, error) {
	skill, err := c.Resolve(ctx, snapshot.Ref{Name: name})
	if stranger, ok := errors.AsType[*strangerError](err); ok && acceptPublisher {
		if stranger.offered.Status == StatusRevoked {
			return Listing{}, revoked(name, stranger.offered.Version)
		}
		m.stranger, m.replaced = true, []snapshot.Install{{Version: stranger.known.Version, Hash: stranger.known.Hash}}
		return stranger.offered, nil
	}
	held, _ := listingOf(skill, err)
	if held.Waiting == nil {
		return held, err
	}
	m.replaced = []snapshot.Install{{Version: held.Version, Hash: held.ManifestHash}}
	if skill, err = c.Resolve(ctx, snapshot.Ref{Name: name, Version: held.Waiting.Version}); err != nil {
		return Listing{}, err
	}
	return skill.listing, nil
}

// showMove shows the difference from each version that gives way, and returns
// all the ways in which the move widens any of them.
func (c *Client) showMove(ctx context.Context, m *move, show func(*Difference)) *Offer {
	if len(m.replaced) == 0 {
		return nil
	}
	offer := &Offer{Version: m.to.Version, ManifestHash: m.to.ManifestHash, Widening: []string{}}
	next := publishedSide(m.to.Name, m.to.Version, m.to.Manifest, m.to.Files)
	for _, was := range m.replaced {
		// What is lost of an old version must not keep anyone from leaving it.
		old, unsure := publishedSide(m.to.Name, was.Version, nil, nil), []string(nil)
		if m.stranger {
			unsure = append(unsure, "comes from the publisher "+lowerHex(m.to.Publisher))
		}
		if known, err := c.snapshots.Manifest(was.Hash); err == nil {
			files, _ := c.fetchFiles(ctx, Listing{Name: m.to.Name, Version: was.Version}, known)
			old = publishedSide(m.to.Name, was.Version, known, files)
		} else if !m.stranger {
			unsure = append(unsure, "cannot be compared with "+old.label+", whose manifest is lost")
		}
		d := difference(old, next)
		d.Widening = slices.Insert(d.Widening, 0, unsure...)
		if d.Wider = len(d.Widening) > 0; show != nil {
			show(d)
		}
		for _, how := range d.Widening {
			if len(m.replaced) == 1 || !slices.Contains(offer.Widening, how) {
				offer.Widening = append(offer.Widening, how)
			}
		}
	}
	return offer
}

// generatedIn returns, for each placement, the generated folders that it holds now.
func (c *Client) generatedIn(placements []*placement) [][]string {
	found := make([][]string, len(placements))
	for i, p := range placements {
		if old, err := c.snapshots.Manifest(p.was.Hash); err == nil {
			found[i] = slices.DeleteFunc(old.Generated, func(folder string) bool {
				_, err := os.Lstat(filepath.Join(p.dir, folder))
				return err != nil
			})
		}
	}
	return found
}

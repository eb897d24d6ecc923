package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/network"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// ErrDeclined means that consent was needed, and not given.
var ErrDeclined = errors.New("you did not agree; to agree without being asked, add --yes")

// UpdateOptions say what [Update] may accept.
type UpdateOptions struct {
	// AcceptPublisher lets the name mean another entry than the one first seen.
	AcceptPublisher bool
	// Checkout, if set, holds a lock file whose skills are kept in step.
	Checkout string
	// Show, if set, is told what would change, for each version that is replaced.
	Show func(*compare.Difference)
	// Confirm is asked about the version in force and the wider one that waits.
	Confirm func(registry.Listing) bool
	// Moved, if set, is told of each folder that was replaced, and of the
	// generated folders that went with the old version.
	Moved func(dir string, dropped []string)
}

// Update brings the version that ENS points at into force, and into every folder
// that the skill is installed in. It returns the update, if anything had to move.
func Update(ctx context.Context, c *registry.Client, name string, opts UpdateOptions) (*registry.Skill, *registry.PendingUpdate, error) {
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	lock := &skills.Lock{}
	if opts.Checkout != "" {
		if lock, err = skills.ReadLock(opts.Checkout); err != nil {
			return nil, nil, err
		}
	}
	m, err := planMove(ctx, c, name, opts.AcceptPublisher)
	if err != nil {
		return nil, nil, err
	}
	pending := showMove(ctx, c, m, opts.Show)
	if pending != nil && len(pending.Widening) > 0 && !opts.Confirm(registry.Listing{Name: name, Version: m.replaced[0].Version, Waiting: pending}) {
		return nil, pending, fmt.Errorf("%s stays at version %d: %w", name, m.replaced[0].Version, ErrDeclined)
	}

	var skill *registry.Skill
	dropped := generatedIn(c, m.placements)
	err = place(c, m.placements, func() (err error) {
		skill, err = c.Accept(ctx, m.to.Listing, m.newPublisher)
		return err
	})
	if err != nil {
		return nil, pending, err
	}
	n, err := c.Conn.Locate(ctx, name)
	if err != nil {
		return nil, pending, err
	}
	for i, p := range m.placements {
		if lock.Find(p.dir) >= 0 {
			lock.Set(p.record(), n.ChainID, lowerHex(n.Address))
		}
		if opts.Moved != nil && !p.whole {
			opts.Moved(p.dir, dropped[i])
		}
	}
	return skill, pending, lock.Write()
}

// Known returns the names that this home has pinned on the network.
func Known(ctx context.Context, c *registry.Client) ([]string, error) {
	if ready, err := c.Conn.Exists(); !ready {
		return nil, err
	}
	n, err := c.Conn.Locate(ctx, "")
	if err != nil {
		return nil, err
	}
	deployment, err := n.DeploymentID(ctx)
	if err != nil {
		return nil, network.Unreachable(err)
	}
	return c.Conn.Snapshots.Pinned(deployment)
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

// showMove shows the difference from each version that gives way, and returns
// all the ways in which the move widens any of them.
func showMove(ctx context.Context, c *registry.Client, m *move, show func(*compare.Difference)) *registry.PendingUpdate {
	if len(m.replaced) == 0 {
		return nil
	}
	pending := &registry.PendingUpdate{Version: m.to.Version, ManifestHash: m.to.ManifestHash, Widening: []string{}}
	for _, was := range m.replaced {
		// What is lost of an old version must not keep anyone from leaving it.
		old, unsure := &registry.Report{Listing: registry.Listing{Name: m.to.Name, Version: was.Version}}, []string(nil)
		if m.newPublisher {
			unsure = append(unsure, "comes from the publisher "+lowerHex(m.to.Publisher))
		}
		if known, err := c.Conn.Snapshots.Manifest(was.Hash); err == nil {
			old.Manifest = known
			_ = c.Download(ctx, old) // the difference notes the files that are lost
		} else if !m.newPublisher {
			unsure = append(unsure, fmt.Sprintf("cannot be compared with %s@%d, whose manifest is lost", old.Name, old.Version))
		}
		d := compare.Versions(old, m.to)
		d.Widening = slices.Insert(d.Widening, 0, unsure...)
		if d.Wider = len(d.Widening) > 0; show != nil {
			show(d)
		}
		for _, how := range d.Widening {
			if len(m.replaced) == 1 || !slices.Contains(pending.Widening, how) {
				pending.Widening = append(pending.Widening, how)
			}
		}
	}
	return pending
}

// generatedIn returns, for each placement, the generated folders that it holds now.
func generatedIn(c *registry.Client, placements []*placement) [][]string {
	found := make([][]string, len(placements))
	for i, p := range placements {
		if old, err := c.Conn.Snapshots.Manifest(p.was.Hash); err == nil {
			found[i] = slices.DeleteFunc(old.Generated, func(folder string) bool {
				_, err := os.Lstat(filepath.Join(p.dir, folder))
				return err != nil
			})
		}
	}
	return found
}

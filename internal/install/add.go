// Package install puts skills in the folders that agents load them from, and keeps
// their pins and the checkout's lock file in step.
//
// [Add] and [Update] take published skills, [AddSource] and [UpdateFromSources] those of a
// repository or a site, and [Restore] either kind. Each chooses versions, asks once, and then
// swaps the folders (place.go). A kill at any moment leaves the old or the new version whole.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/registry"
)

// AddOptions say where [Add], [AddSource] and [Restore] install, and who agrees.
type AddOptions struct {
	// Dirs each get a folder for each skill. Restore takes the lock file's folders.
	Dirs []string
	// AlsoLocked adds the folders that the lock file has for a skill. If there are any, Guessed leaves out Dirs.
	AlsoLocked, Guessed bool
	// Checkout holds the lock file. If it is empty, there is none.
	Checkout string
	// Fetcher gets the skills of repositories and sites.
	Fetcher *source.Fetcher
	// Frozen makes Restore refuse whatever disagrees with the lock file, which it never writes.
	Frozen bool
	// AcceptPublisher lets a skill from a source have another signer than before, or none.
	AcceptPublisher bool
	// Confirm is asked once, about all that is not installed yet. If it is nil, the
	// files are put in place, and nothing is pinned or granted.
	Confirm func([]*Addition) bool
}

// Addition is one version for one folder.
type Addition struct {
	*registry.Report
	Folder string `json:"folder"`
	// Replaces is the version that the folder held, if another.
	Replaces uint32 `json:"replaces,omitempty"`
	// Unchanged is set if it was installed there already.
	Unchanged bool `json:"unchanged"`
	// Locked is set if the lock file lists it, as it does any folder in the checkout.
	Locked bool `json:"locked"`
	// Unpinned is set if nobody was asked, so that only its files were put in place.
	Unpinned bool `json:"unpinned,omitempty"`

	// Adoption is set for a skill from a repository or a site. Its folders may share one.
	Adoption *Adoption `json:"-"`
	// Declined is for Confirm to set on what its yes leaves out.
	Declined bool `json:"-"`
	// Notes are for the user, once it is installed.
	Notes []string `json:"-"`

	placement *placement
	// entry is what a lock file says of a skill from a source.
	entry skills.Locked
}

// Add installs NAME or NAME@VERSION, pins it, and lists it in the lock file.
// A bare name is the version that the folder, the lock file or this home has
// pinned, in that order, or else the newest.
func Add(ctx context.Context, c *registry.Client, name string, opts AddOptions) ([]*Addition, error) {
	name, label := compare.CutLabel(name)
	ref, err := c.Conn.Snapshots.ParsePublished(name)
	if err == nil && label != "" {
		ref, err = compare.Labelled(ctx, c, ref.Name, label)
	}
	if err != nil {
		return nil, err
	} else if snapshot.IsAdopted(ref.Name) {
		return nil, fmt.Errorf("%s is a skill that you adopted; to install it again, give its source, which `clawguard list` shows", ref.Name)
	}
	return installAll(ctx, c, opts, func(lock *skills.Lock) (additions []*Addition, _ error) {
		dirs, err := opts.foldersFor(ref.SkillID(), lock)
		if err != nil {
			return nil, err
		}
		newest, err := compare.Newest(ctx, c, ref.Name)
		if err != nil {
			return nil, err
		}
		if ref.IsBare() {
			if ref, err = versionFor(c, dirs[0], lock, newest); err != nil {
				return nil, err
			}
		}
		for _, dir := range dirs {
			addition, err := prepare(ctx, c, ref, dir)
			if err != nil {
				return nil, err
			}
			if newest.Version > addition.Version && newest.Status == registry.StatusActive {
				addition.Waiting = c.Compare(ctx, addition.Listing, newest)
			}
			additions = append(additions, addition)
		}
		return additions, nil
	})
}

// foldersFor returns at least one folder for a skill, with no link in its parent.
func (opts AddOptions) foldersFor(id string, lock *skills.Lock) (dirs []string, _ error) {
	for _, skill := range lock.Skills {
		if opts.AlsoLocked && path.Base(skill.Folder) == id {
			dir, err := lock.DirOf(skill)
			if err != nil {
				return nil, err
			}
			dirs = set.Add(dirs, dir)
		}
	}
	if dirs != nil && opts.Guessed {
		return dirs, nil
	}
	for _, into := range opts.Dirs {
		parent, err := skills.RealPath(into)
		if err != nil {
			return nil, err
		}
		dirs = set.Add(dirs, filepath.Join(parent, id))
	}
	return dirs, nil
}

func versionFor(c *registry.Client, dir string, lock *skills.Lock, newest registry.Listing) (snapshot.Ref, error) {
	ref := snapshot.Ref{Name: newest.Name, Version: newest.Version}
	install, _, err := c.Conn.Snapshots.InstalledAt(dir)
	if err != nil {
		return ref, err
	}
	pin, _ := c.Conn.Snapshots.Pin(newest.Deployment, newest.Name) // resolving reports a damaged one
	_, missing := os.Lstat(dir)
	switch at := lock.Find(dir); {
	case missing == nil && install.Entry == newest.Entry && install.Deployment == newest.Deployment:
		ref.Version = install.Version
	case at >= 0 && lock.Skills[at].Entry == newest.Entry:
		ref = snapshot.Ref{Name: newest.Name, Hash: lock.Skills[at].Hash}
	case pin.Held && pin.Entry == newest.Entry:
		ref.Version = pin.Version
	}
	return ref, nil
}

// prepare fetches and checks a version, and the folder that it would go in.
func prepare(ctx context.Context, c *registry.Client, ref snapshot.Ref, dir string) (*Addition, error) {
	skill, err := c.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	p := &placement{Report: &registry.Report{Listing: skill.Listing(), Manifest: skill.Manifest()}, dir: dir}
	if err := download(ctx, c, p.Report); err != nil {
		return nil, err
	}
	if p.was, _, err = c.Conn.Snapshots.InstalledAt(dir); err != nil {
		return nil, err
	}
	return additionOf(c, p)
}

// additionOf checks the folder that a version would go in.
func additionOf(c *registry.Client, p *placement) (*Addition, error) {
	if err := checkFolder(c, p); err != nil {
		return nil, err
	}
	addition := &Addition{Report: p.Report, Folder: p.dir, Unchanged: p.whole && p.was == p.record(), placement: p}
	if _, err := os.Lstat(p.dir); err == nil && p.was.Hash != p.ManifestHash {
		addition.Replaces = p.was.Version
	}
	return addition, nil
}

// installAll asks about what choose returns, then writes folders, pins and the lock file.
func installAll(ctx context.Context, c *registry.Client, opts AddOptions, choose func(*skills.Lock) ([]*Addition, error)) ([]*Addition, error) {
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return nil, err
	}
	defer unlock()
	lock, err := readLock(opts.Checkout)
	if err != nil {
		return nil, err
	}
	additions, err := choose(lock)
	if err != nil || len(additions) == 0 {
		return nil, err
	}
	if opts.Confirm == nil {
		return placeUnpinned(ctx, c, additions)
	}
	for _, addition := range additions {
		if addition.Adoption != nil {
			if err := addition.Adoption.CheckSigner(opts.AcceptPublisher); err != nil {
				return nil, err
			}
		}
	}
	if additions, err = placeAgreed(ctx, c, additions, opts.Confirm); err != nil {
		return nil, err
	}
	var moved []snapshot.Ref
	for _, addition := range additions {
		if addition.Adoption != nil {
			addition.Locked = lock.Set(addition.Folder, addition.entry)
			continue
		}
		if addition.Locked, err = lockPublished(ctx, c, lock, addition.placement); err != nil {
			return nil, err
		}
		if held, err := hold(ctx, c, addition.Listing); err != nil {
			return nil, err
		} else if held {
			moved = append(moved, snapshot.Ref{Name: addition.Name})
		}
	}
	if !opts.Frozen {
		err = lock.Write()
	}
	return additions, errors.Join(err, refreshEach(ctx, c, moved))
}

// readLock returns, for no checkout, a lock file that can list nothing.
func readLock(checkout string) (*skills.Lock, error) {
	if checkout == "" {
		return &skills.Lock{}, nil
	}
	return skills.ReadLock(checkout)
}

// lockPublished lists a published version, and reports false if its folder is outside the checkout.
func lockPublished(ctx context.Context, c *registry.Client, lock *skills.Lock, p *placement) (inside bool, _ error) {
	n, err := c.For(p.Name).Conn.Locate(ctx, p.Name)
	if err != nil {
		return false, err
	}
	return lock.Set(p.dir, skills.Locked{Name: p.Name, Version: p.Version, Hash: p.ManifestHash, Entry: p.Entry, ChainID: n.ChainID, Registry: lowerHex(n.Address)}), nil
}

// placeAgreed asks about what is new, and then pins and places all that is agreed to, which it returns.
func placeAgreed(ctx context.Context, c *registry.Client, additions []*Addition, confirm func([]*Addition) bool) ([]*Addition, error) {
	fresh := slices.DeleteFunc(slices.Clone(additions), func(a *Addition) bool { return a.Unchanged })
	if len(fresh) > 0 && !confirm(fresh) {
		return nil, fmt.Errorf("nothing was installed: %w", ErrDeclined)
	}
	additions = slices.DeleteFunc(additions, func(a *Addition) bool { return a.Declined })
	var placements []*placement
	var refs []snapshot.Ref
	for _, a := range additions {
		ref := snapshot.Ref{Name: a.Name, Version: a.Version}
		if a.Adoption != nil {
			ref = snapshot.Ref{Name: a.Name, Hash: a.ManifestHash}
		}
		placements, refs = append(placements, a.placement), set.Add(refs, ref)
	}
	err := place(ctx, c, placements, func() error {
		if err := anchorFetched(ctx, c, additions); err != nil {
			return err
		}
		return refreshEach(ctx, c, refs) // a version may have been revoked while the question was open
	})
	if err != nil {
		return nil, err
	}
	for _, a := range additions {
		a.Notes = append(a.Notes, a.placement.notes...)
	}
	return additions, nil
}

// placeUnpinned writes the files alone, as a checkout of them would. What was pinned already stays so.
func placeUnpinned(ctx context.Context, c *registry.Client, additions []*Addition) ([]*Addition, error) {
	var placements []*placement
	for _, a := range additions {
		a.Locked, a.Unpinned, a.placement.unpinned = true, !a.Unchanged, true
		placements = append(placements, a.placement)
	}
	if err := place(ctx, c, placements, func() error { return nil }); err != nil {
		return nil, err
	}
	return additions, nil
}

func refreshEach(ctx context.Context, c *registry.Client, refs []snapshot.Ref) error {
	failures := make([]error, len(refs))
	c.RefreshAll(ctx, refs, func(i int, err error) { failures[i] = err })
	return errors.Join(failures...)
}

// hold pins the bare name to an installed version, unless another folder still
// holds the one that is pinned.
func hold(ctx context.Context, c *registry.Client, listing registry.Listing) (held bool, err error) {
	unlock, err := c.For(listing.Name).Conn.Snapshots.Lock(ctx, listing.Name)
	if err != nil {
		return false, err
	}
	defer unlock()
	pin, err := c.Conn.Snapshots.Pin(listing.Deployment, listing.Name)
	if err != nil || pin.Entry != listing.Entry {
		return false, err
	}
	installs, err := c.Conn.Snapshots.Installed(listing.Name)
	if err != nil {
		return false, err
	}
	if pin.Held && pin.Version != listing.Version && slices.ContainsFunc(present(installs), func(in snapshot.Install) bool { return in.Hash == pin.Hash }) {
		return false, nil
	}
	pin.Version, pin.Hash, pin.Held = listing.Version, listing.ManifestHash, true
	return true, c.Conn.Snapshots.WritePin(listing.Deployment, listing.Name, pin)
}

func lowerHex(address common.Address) string { return strings.ToLower(address.Hex()) }

// Package install puts published skills in the folders that agents load them from,
// and keeps their pins and the checkout's lock file in step.
//
// [Add], [Restore] and [Update] each choose versions, have package registry check
// them, ask once, and then swap the folders (place.go). A kill at any moment leaves
// the old or the new version whole.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/compare"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// AddOptions say where [Add] and [Restore] install, and who agrees.
type AddOptions struct {
	// Dir holds a folder for each skill. Restore takes the lock file's folders.
	Dir string
	// Checkout holds the lock file.
	Checkout string
	// Confirm is asked once, about all that is not installed yet.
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

	placement *placement
}

// Add installs NAME or NAME@VERSION in opts.Dir/ID, pins it, and lists it in the lock file.
// A bare name is the version that the folder, the lock file or this home has
// pinned, in that order, or else the newest.
func Add(ctx context.Context, c *registry.Client, name string, opts AddOptions) ([]*Addition, error) {
	ref, err := snapshot.ParseRef(name, c.Conn.Settings.Network.Parent)
	if err != nil {
		return nil, err
	}
	return installAll(ctx, c, opts, func(lock *skills.Lock) ([]*Addition, error) {
		parent, err := skills.RealPath(opts.Dir)
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(parent, ref.SkillID())
		newest, err := compare.Newest(ctx, c, ref.Name)
		if err != nil {
			return nil, err
		}
		if ref.IsBare() {
			if ref, err = versionFor(c, dir, lock, newest); err != nil {
				return nil, err
			}
		}
		addition, err := prepare(ctx, c, ref, dir)
		if err != nil {
			return nil, err
		}
		if newest.Version > addition.Version && newest.Status == registry.StatusActive {
			addition.Waiting = c.Compare(ctx, addition.Listing, newest)
		}
		return []*Addition{addition}, nil
	})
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

// Restore installs the skills of the lock file. If one is revoked, it installs the rest, and returns
// them with an error that names that one. On any other failure it installs none.
func Restore(ctx context.Context, c *registry.Client, opts AddOptions) ([]*Addition, error) {
	var revoked error
	installed, err := installAll(ctx, c, opts, func(lock *skills.Lock) ([]*Addition, error) {
		if _, err := os.Lstat(lock.Path()); err != nil {
			return nil, fmt.Errorf("there is no %s in %s; name a skill, as in `clawguard add NAME`", skills.LockFile, lock.Checkout)
		}
		dirs, err := lockedDirs(c, lock)
		if err != nil {
			return nil, err
		}
		additions, failures := make([]*Addition, len(dirs)), make([]error, len(dirs))
		var fetches errgroup.Group
		fetches.SetLimit(8)
		for i, skill := range lock.Skills {
			fetches.Go(func() error {
				additions[i], failures[i] = prepareLocked(ctx, c, skill, dirs[i])
				return nil
			})
		}
		_ = fetches.Wait() // each has kept its own
		for i, err := range failures {
			if errors.Is(err, snapshot.ErrRevoked) {
				revoked = errors.Join(revoked, fmt.Errorf("%s was left out: %w", lock.Skills[i].Folder, err))
				failures[i] = nil
			}
		}
		return slices.DeleteFunc(additions, func(a *Addition) bool { return a == nil }), errors.Join(failures...)
	})
	return installed, errors.Join(err, revoked)
}

// lockedDirs returns the lock file's folders, if none is inside another or the home.
func lockedDirs(c *registry.Client, lock *skills.Lock) ([]string, error) {
	home, err := skills.RealPath(string(c.Conn.Settings.Home))
	if err != nil {
		return nil, err
	}
	dirs, uses := make([]string, len(lock.Skills)), map[string]int{home: 1}
	for i, skill := range lock.Skills {
		if dirs[i], err = lock.DirOf(skill); err != nil {
			return nil, err
		}
		uses[dirs[i]]++
	}
	for i, dir := range dirs {
		others := -1
		for ; len(dir) >= len(lock.Checkout) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			others += uses[dir]
		}
		if others > 0 {
			return nil, fmt.Errorf("%s names the folder %s twice, or inside another skill or ClawGuard's home", lock.Path(), lock.Skills[i].Folder)
		}
	}
	return dirs, nil
}

func prepareLocked(ctx context.Context, c *registry.Client, skill skills.Locked, dir string) (*Addition, error) {
	differs := func(format string, args ...any) error {
		return snapshot.Refuse(snapshot.ErrTampered, "%s has %s@%d %s", skills.LockFile, skill.Name, skill.Version, fmt.Sprintf(format, args...))
	}
	n, err := c.Conn.Locate(ctx, skill.Name)
	if err != nil {
		return nil, err
	}
	switch newest, err := compare.Newest(ctx, c, skill.Name); {
	case n.ChainID != skill.ChainID || n.Address != common.HexToAddress(skill.Registry):
		return nil, differs("in the registry %s on chain %d, but this home trusts %s on chain %d; if you trust the first, select it with --network or REGISTRY_ADDRESS",
			skill.Registry, skill.ChainID, n.Address, n.ChainID)
	case err != nil:
		return nil, err
	case newest.Entry != skill.Entry:
		return nil, differs("from the entry %s, but the name now points at another, of the publisher %s", skill.Entry, lowerHex(newest.Publisher))
	}
	addition, err := prepare(ctx, c, snapshot.Ref{Name: skill.Name, Version: skill.Version}, dir)
	if err == nil && (addition.ManifestHash != skill.Hash || addition.Entry != skill.Entry) {
		return nil, differs("with the hash %s, but the registry lists %s", skill.Hash, addition.ManifestHash)
	}
	return addition, err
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
	if err := checkFolder(c, p); err != nil {
		return nil, err
	}
	addition := &Addition{Report: p.Report, Folder: dir, Unchanged: p.whole && p.was == p.record(), placement: p}
	if _, err := os.Lstat(dir); err == nil && p.was.Hash != p.ManifestHash {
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
	lock, err := skills.ReadLock(opts.Checkout)
	if err != nil {
		return nil, err
	}
	additions, err := choose(lock)
	if err != nil || len(additions) == 0 {
		return nil, err
	}
	fresh := slices.DeleteFunc(slices.Clone(additions), func(a *Addition) bool { return a.Unchanged })
	if len(fresh) > 0 && !opts.Confirm(fresh) {
		return nil, fmt.Errorf("nothing was installed: %w", ErrDeclined)
	}
	placements, refs := make([]*placement, len(additions)), make([]snapshot.Ref, len(additions))
	for i, addition := range additions {
		placements[i], refs[i] = addition.placement, snapshot.Ref{Name: addition.Name, Version: addition.Version}
	}
	// A version may have been revoked while the question was open.
	if err := place(c, placements, func() error { return refreshEach(ctx, c, refs) }); err != nil {
		return nil, err
	}
	n, err := c.Conn.Connect(ctx, additions[0].Name)
	if err != nil {
		return nil, err
	}
	var moved []snapshot.Ref
	for _, addition := range additions {
		addition.Locked = lock.Set(addition.placement.record(), n.ChainID, lowerHex(n.Address))
		if held, err := hold(ctx, c, addition.Listing); err != nil {
			return nil, err
		} else if held {
			moved = append(moved, snapshot.Ref{Name: addition.Name})
		}
	}
	return additions, errors.Join(lock.Write(), refreshEach(ctx, c, moved))
}

func refreshEach(ctx context.Context, c *registry.Client, refs []snapshot.Ref) error {
	failures := make([]error, len(refs))
	c.RefreshAll(ctx, refs, func(i int, err error) { failures[i] = err })
	return errors.Join(failures...)
}

// hold pins the bare name to an installed version, unless another folder still
// holds the one that is pinned.
func hold(ctx context.Context, c *registry.Client, listing registry.Listing) (held bool, err error) {
	unlock, err := c.Conn.Snapshots.Lock(ctx, listing.Name)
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

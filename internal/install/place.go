package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// ErrOccupied means that a folder holds files which installing would lose.
var ErrOccupied = errors.New("it is left as it is")

// placement puts one version in one folder. The files are written in a hidden
// folder beside it, and change places with what is there in one step.
type placement struct {
	*registry.Report
	dir string
	// was is the folder's record, or else zero.
	was snapshot.Install
	// whole is set if the folder holds just these files already.
	whole bool
	// unpinned is set if the folder is to get no record.
	unpinned bool
	// notes tell the user what went with the old version.
	notes []string
}

// lockInstalls keeps this home's other processes from installing.
func lockInstalls(ctx context.Context, c *registry.Client) (unlock func(), err error) {
	return durable.Lock(ctx, c.Conn.Settings.Home.Path("locks", "installs"))
}

// checkFolder refuses a folder whose contents would be lost.
func checkFolder(c *registry.Client, p *placement) (err error) {
	occupied := func(format string, args ...any) error {
		return fmt.Errorf("%s %s, so %w; move it away, then run the command again", p.dir, fmt.Sprintf(format, args...), ErrOccupied)
	}
	info, err := os.Lstat(p.dir)
	p.whole = false
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	} else if !info.IsDir() && p.was.Linked {
		return fmt.Errorf("%s is a link to a skill that you are writing, so %w; `clawguard remove %s` unlinks it and keeps its files, or choose another --dir", p.dir, ErrOccupied, policy.Quote(p.dir))
	} else if !info.IsDir() {
		return occupied("is a link or a file")
	}
	if entries, err := os.ReadDir(p.dir); err != nil || len(entries) == 0 {
		return err
	}
	if pin, _ := c.Conn.Snapshots.Pin(p.Deployment, p.Name); p.was.Linked || p.was.Name == "" && pin.Folder == p.dir {
		return fmt.Errorf("%s is the folder that you develop the skill in, so %w; choose another --dir, or use `clawguard add --link`", p.dir, ErrOccupied)
	}
	if p.was.Name != "" && p.was.Name != p.Name {
		return fmt.Errorf("%s holds another skill, %s, so %w; choose another --dir, or `clawguard remove` that folder", p.dir, p.was.Name, ErrOccupied)
	}

	// There is nothing to lose in the version that was installed, nor in this very
	// one, which a checkout may hold.
	refusal := occupied("was not installed by ClawGuard")
	known := []*manifest.Manifest{p.Manifest}
	if p.was.Name != "" && p.was.Hash != p.ManifestHash {
		if installed, err := c.Conn.Snapshots.Manifest(p.was.Hash); err != nil {
			refusal = occupied("cannot be checked for edits (%s)", err)
		} else {
			known = slices.Insert(known, 0, installed)
		}
	}
	for _, m := range known {
		changes, err := c.Conn.Snapshots.CompareCopy(m, p.dir)
		p.whole = err == nil && len(changes) == 0 && m == p.Manifest
		if err != nil || p.whole {
			return err
		}
		edits := withoutClutter(changes)
		if len(edits) == 0 {
			refusal = nil
			break
		}
		if m != p.Manifest || p.was.Hash == p.ManifestHash {
			refusal = occupied("has been edited (%q is %s; `clawguard diff %s@%d %s` shows more)", edits[0].Path, edits[0].Kind, p.Name, p.was.Version, policy.Quote(p.dir))
		}
	}
	if refusal != nil {
		return refusal
	}
	if holdsRepository(p.dir) {
		return occupied("holds a Git repository")
	}
	return nil
}

// withoutClutter drops the files that Python and file browsers leave behind.
func withoutClutter(changes []manifest.Change) []manifest.Change {
	return slices.DeleteFunc(changes, manifest.Change.IsLitter)
}

// workDirOf is the hidden folder through which a skill's folder is replaced or deleted.
func workDirOf(dir string) string {
	return filepath.Join(filepath.Dir(dir), workDirPrefix+filepath.Base(dir))
}

const workDirPrefix = ".clawguard-"

// isWorkCopy reports whether a skill is only what a killed run has left in such a folder.
func isWorkCopy(p *Present) bool {
	return strings.HasPrefix(filepath.Base(p.Folder), workDirPrefix) || strings.HasPrefix(filepath.Base(filepath.Dir(p.Folder)), workDirPrefix)
}

func (p *placement) workDir() string { return workDirOf(p.dir) }

func (p *placement) staged() string { return filepath.Join(p.workDir(), "new") }

// stage writes the files beside their folder, in place of any that a killed run left.
func (p *placement) stage() error {
	if err := os.RemoveAll(p.workDir()); err != nil || p.whole {
		return err
	}
	staged := p.staged()
	if err := os.MkdirAll(staged, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(staged)
	if err != nil {
		return err
	}
	defer root.Close()
	top, err := root.Open(".")
	if err != nil {
		return err
	}
	defer top.Close()
	// For many files it is several times quicker to sync the disk, once, than each of them.
	atOnce := len(p.Files) > 1000 && syncDisk(top) == nil
	var writes errgroup.Group
	writes.SetLimit(16) // each waits for the disk
	folders := map[string]bool{}
	for _, file := range p.Files {
		if dir := path.Dir(file.Path); !folders[dir] {
			err = cmp.Or(err, root.MkdirAll(dir, 0o755))
			for ; !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
		writes.Go(func() error { return writeContent(root, file, !atOnce) })
	}
	err = cmp.Or(err, writes.Wait())
	if atOnce {
		return cmp.Or(err, syncDisk(top))
	}
	for dir := range folders {
		writes.Go(func() error { return durable.SyncDir(filepath.Join(staged, dir)) })
	}
	return cmp.Or(err, writes.Wait())
}

func writeContent(root *os.Root, content manifest.Content, sync bool) error {
	mode := fs.FileMode(0o644)
	if content.Executable {
		mode = 0o755
	}
	file, err := root.OpenFile(content.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(content.Data); err == nil && sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// place stages every folder, calls commit, and only then replaces them.
func place(ctx context.Context, c *registry.Client, placements []*placement, commit func() error) error {
	for _, p := range placements {
		if !p.whole { // someone may have saved a file while the question was open
			if err := checkFolder(c, p); err != nil {
				return err
			}
		}
		defer os.RemoveAll(p.workDir())
		if err := p.stage(); err != nil {
			return fmt.Errorf("installing %s in %s: %w", p.Name, p.dir, err)
		}
	}
	for _, p := range placements {
		if err := p.refuseRevoked(c); err != nil {
			return fmt.Errorf("installing %s in %s: %w", p.Name, p.dir, err)
		}
	}
	if err := commit(); err != nil {
		return err
	}
	for _, p := range placements {
		if err := replace(ctx, c, p); err != nil {
			return fmt.Errorf("installing %s in %s: %w", p.Name, p.dir, err)
		}
	}
	return nil
}

// refuseRevoked keeps the files that the team has revoked from being installed under any other name. It needs them staged.
func (p *placement) refuseRevoked(c *registry.Client) error {
	dir := p.staged()
	if p.whole {
		dir = p.dir
	}
	return resolverOf(c).RefuseRevoked(dir, snapshot.Ref{Name: p.Name, Hash: p.ManifestHash})
}

func (p *placement) record() snapshot.Install { return recordOf(p.Listing, p.dir) }

// recordOf returns the record of a folder that holds a version.
func recordOf(l registry.Listing, dir string) snapshot.Install {
	return snapshot.Install{Name: l.Name, Dir: dir, Deployment: l.Deployment, Entry: l.Entry, Version: l.Version, Hash: l.ManifestHash}
}

// replace moves the staged files in. The record names both versions meanwhile,
// so that it is true wherever a crash falls.
func replace(ctx context.Context, c *registry.Client, p *placement) error {
	if p.unpinned && p.whole {
		return nil
	} else if p.unpinned {
		return p.swap()
	}
	next := p.record()
	if !p.whole {
		if err := p.backUp(c); err != nil {
			return fmt.Errorf("keeping a copy of the old files: %w", err)
		}
		if err := p.leaveOld(ctx, c); err != nil {
			return err
		}
		pending := next
		if p.was.Name == p.Name && !p.was.Linked {
			pending = p.was
		}
		pending.Next = &next
		if err := c.Conn.Snapshots.WriteInstall(pending); err != nil {
			return err
		}
		if err := p.swap(); err != nil {
			return err
		}
	}
	return c.Conn.Snapshots.WriteInstall(next)
}

func (p *placement) swap() error {
	staged, old := p.staged(), filepath.Join(p.workDir(), "old")
	if exchange(staged, p.dir) != nil {
		// The folder is new, or the file system needs two steps.
		if err := os.Rename(p.dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(staged, p.dir); err != nil {
			_ = os.Rename(old, p.dir) // there may be none
			return err
		}
	}
	return durable.SyncDir(filepath.Dir(p.dir))
}

// present returns the installs whose folders exist, or were being replaced.
func present(installs []snapshot.Install) []snapshot.Install {
	return slices.DeleteFunc(installs, func(in snapshot.Install) bool {
		_, err := os.Lstat(in.Dir)
		return in.Next == nil && errors.Is(err, fs.ErrNotExist)
	})
}

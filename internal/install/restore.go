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
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// restoring is one entry of a lock file, on its way to its folder.
type restoring struct {
	skills.Locked
	dir string
	// addition is nil until it is prepared, and err says why it could not be.
	addition *Addition
	err      error
}

// Restore installs the skills of the lock file. If one is revoked, it installs the rest, and returns
// them with an error that names that one. On any other failure it installs none.
func Restore(ctx context.Context, c *registry.Client, opts AddOptions) ([]*Addition, error) {
	var revoked error
	installed, err := installAll(ctx, c, opts, func(lock *skills.Lock) (additions []*Addition, failed error) {
		if _, err := os.Lstat(lock.Path()); err != nil {
			return nil, fmt.Errorf("there is no %s in %s; name a skill, as in `clawguard add OWNER/REPO` or `clawguard add NAME`", skills.LockFile, lock.Checkout)
		}
		dirs, err := lockedDirs(c, lock)
		if err != nil {
			return nil, err
		}
		entries := make([]*restoring, len(dirs))
		for i, dir := range dirs {
			entries[i] = &restoring{Locked: lock.Skills[i], dir: dir}
		}
		if err := prepareEntries(ctx, c, entries, opts); err != nil {
			return nil, err
		}
		for _, r := range entries {
			if r.err == nil && opts.Frozen {
				r.err = r.checkFrozen()
			}
			switch {
			case errors.Is(r.err, snapshot.ErrRevoked):
				revoked = errors.Join(revoked, fmt.Errorf("%s was left out: %w", r.Folder, r.err))
			case r.err != nil:
				failed = errors.Join(failed, r.err)
			default:
				additions = append(additions, r.addition)
			}
		}
		return additions, failed
	})
	return installed, errors.Join(err, revoked)
}

// prepareEntries gives each its addition or its error. Its own error is that of a source.
func prepareEntries(ctx context.Context, c *registry.Client, entries []*restoring, opts AddOptions) error {
	var checks errgroup.Group
	checks.SetLimit(8)
	for _, r := range entries {
		checks.Go(func() error {
			if r.IsPublished() {
				r.addition, r.err = prepareLocked(ctx, c, r.Locked, r.dir)
			} else if !opts.Frozen {
				r.addition = r.installed(ctx, c)
			}
			return nil
		})
	}
	_ = checks.Wait() // each has kept its own

	var sources []source.Source
	var origins []manifest.Origin
	waiting := map[manifest.Origin][]*restoring{}
	for _, r := range entries {
		if !r.IsPublished() && r.addition == nil {
			origins, waiting[r.Origin] = set.Add(origins, r.Origin), append(waiting[r.Origin], r)
		}
	}
	for _, origin := range origins {
		s, err := source.FromOrigin(origin)
		if err != nil {
			return fmt.Errorf("%s cannot be used for %s: %w", skills.LockFile, waiting[origin][0].Folder, err)
		}
		sources = append(sources, s)
	}
	for _, s := range sources {
		if opts.Frozen && s.Ref != "" {
			if _, err := opts.Fetcher.Head(ctx, s); errors.Is(err, source.ErrTagMoved) { // fetching reports any other fault that matters
				return err
			}
		}
	}
	fetched, err := opts.Fetcher.Fetch(ctx, sources...)
	if err != nil {
		return err
	}
	inParallel(indexesOf(fetched), func(i int) {
		proposed := proposals{}
		for _, r := range waiting[origins[i]] {
			r.addition, r.err = r.prepare(ctx, c, fetched[i], proposed)
		}
	})
	return nil
}

// installed returns nil unless the folder is pinned as the entry has it, and so needs nothing from its source.
func (r *restoring) installed(ctx context.Context, c *registry.Client) *Addition {
	was, _, err := c.Conn.Snapshots.InstalledAt(r.dir)
	if err != nil || !snapshot.IsAdopted(was.Name) || !r.IsIn(r.dir) {
		return nil
	}
	a := &Adoption{Folder: r.dir}
	if a.takePin(ctx, c, snapshot.Ref{Name: was.Name, Hash: was.Hash}, snapshot.Install{}) != nil || a.Origin != r.Origin {
		return nil
	}
	m, err := c.Conn.Snapshots.Manifest(was.Hash)
	if err != nil {
		return nil
	}
	addition, err := additionOf(c, &placement{Report: &registry.Report{Listing: *a.listing, Manifest: m}, dir: r.dir, was: was})
	if err != nil || !addition.placement.whole {
		return nil
	}
	addition.Adoption, addition.entry, addition.Unchanged = a, r.Locked, true
	return addition
}

// prepare holds what was fetched against the entry.
func (r *restoring) prepare(ctx context.Context, c *registry.Client, fetched source.Skill, proposed proposals) (*Addition, error) {
	was, _, err := c.Conn.Snapshots.InstalledAt(r.dir)
	if err != nil {
		return nil, err
	}
	if !r.IsIn(fetched.Dir) {
		return nil, snapshot.Refuse(snapshot.ErrTampered, "%s has another digest for %s than the files of %s at %.19s; if you trust those, add the skill again from its source",
			skills.LockFile, r.Folder, r.Source, r.Commit)
	}
	addition, err := proposed.prepare(ctx, c, fetched, r.dir, was)
	if err != nil {
		return nil, err
	}
	a := addition.Adoption
	if unlisted := without(a.Grants, r.Grants); unlisted != nil {
		a.Risks = set.Add(a.Risks, fmt.Sprintf("it needs %s, which %s does not list", strings.Join(unlisted, ", "), skills.LockFile))
	}
	if further := without(r.Grants, a.Grants); further != nil {
		a.Risks = set.Add(a.Risks, fmt.Sprintf("%s also asks for %.400s, which a yes does not allow; `clawguard grant` can", skills.LockFile, strings.Join(further, ", ")))
	}
	if other := otherSource(c, was, fetched.Origin); other != "" {
		a.Risks = set.Add(a.Risks, "it takes the place of a skill from "+other)
	}
	addition.entry = r.Locked
	addition.entry.Grants = set.Add(slices.Clone(r.Grants), a.Grants...)
	return addition, nil
}

// checkFrozen refuses a folder with other files than the entry's, and a skill that needs more than the entry shows.
func (r *restoring) checkFrozen() error {
	if files, _ := os.ReadDir(r.dir); len(files) > 0 && !r.addition.placement.whole {
		return snapshot.Refuse(snapshot.ErrTampered, "%s has other files than %s pins; without --frozen, `clawguard add` shows the difference and replaces them", r.Folder, skills.LockFile)
	}
	if a := r.addition.Adoption; a != nil && without(a.Grants, r.Grants) != nil {
		return snapshot.Refuse(snapshot.ErrTampered, "%s needs %s, which %s does not list; run `clawguard add` without --frozen, and commit that file",
			r.Folder, strings.Join(without(a.Grants, r.Grants), ", "), skills.LockFile)
	}
	return nil
}

// without returns nil if the others hold all of a list.
func without(list, others []string) (rest []string) {
	for _, item := range list {
		if !slices.Contains(others, item) {
			rest = append(rest, item)
		}
	}
	return rest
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
			return nil, fmt.Errorf("%s names the folder %s twice, or inside another skill or ClawGuard's home; delete that skill from the file", lock.Path(), lock.Skills[i].Folder)
		}
	}
	return dirs, nil
}

func prepareLocked(ctx context.Context, c *registry.Client, skill skills.Locked, dir string) (*Addition, error) {
	differs := func(format string, args ...any) error {
		return snapshot.Refuse(snapshot.ErrTampered, "%s has %s@%d %s", skills.LockFile, skill.Name, skill.Version, fmt.Sprintf(format, args...))
	}
	on := c.For(skill.Name).Conn
	n, err := on.Locate(ctx, skill.Name)
	if err != nil {
		return nil, err
	}
	switch newest, err := compare.Newest(ctx, c, skill.Name); {
	case n.Team != nil && n.Address != common.HexToAddress(skill.Registry):
		return nil, differs("from another team, and this home is in %s; join that one in another home, with --home, or take this team's with `clawguard add %s`", on.Called(), skill.Name)
	case n.ChainID != skill.ChainID || n.Address != common.HexToAddress(skill.Registry):
		return nil, differs("in the registry %s on chain %d, but this home trusts %s on chain %d; if you trust the first, select it with --network or REGISTRY_ADDRESS",
			skill.Registry, skill.ChainID, n.Address, n.ChainID)
	case err != nil:
		return nil, err
	case newest.Entry != skill.Entry:
		return nil, differs("from the entry %s, but the name now points at another, of the publisher %s; ask the skill's author why before you add it again", skill.Entry, lowerHex(newest.Publisher))
	}
	addition, err := prepare(ctx, c, snapshot.Ref{Name: skill.Name, Version: skill.Version}, dir)
	if err == nil && (addition.ManifestHash != skill.Hash || addition.Entry != skill.Entry) {
		return nil, differs("with the hash %s, but the registry lists %s; restore the lock file, or review the registry's with `clawguard add %s@%d`", skill.Hash, addition.ManifestHash, skill.Name, skill.Version)
	}
	return addition, err
}

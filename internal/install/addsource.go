package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// AddSource installs the skills that a source chooses, adopts them, and lists them in the lock file.
// If one of them cannot be installed, none is.
func AddSource(ctx context.Context, c *registry.Client, from source.Source, opts AddOptions) ([]*Addition, error) {
	fetched, err := opts.Fetcher.Fetch(ctx, from)
	if err != nil {
		return nil, err
	}
	first := map[string]source.Skill{}
	for _, skill := range fetched {
		id := snapshot.IDFor(skill.Name)
		if other, taken := first[id]; taken {
			return nil, fmt.Errorf("%s has two skills that would be called %s; choose one, with --skill %.200q or --skill %.200q", from, id, other.Name, skill.Name)
		}
		first[id] = skill
	}
	return installAll(ctx, c, opts, func(lock *skills.Lock) ([]*Addition, error) {
		additions, failures := make([][]*Addition, len(fetched)), make([]error, len(fetched))
		inParallel(indexesOf(fetched), func(i int) { additions[i], failures[i] = prepareFetched(ctx, c, fetched[i], lock, opts) })
		err := errors.Join(failures...)
		if err != nil && len(fetched) > 1 {
			err = fmt.Errorf("%w\nnothing was installed; to take only the others, name them with --skill", err)
		}
		return slices.Concat(additions...), err
	})
}

func indexesOf[T any](list []T) (indexes []int) {
	for i := range list {
		indexes = append(indexes, i)
	}
	return indexes
}

// prepareFetched returns an addition for each of a skill's folders.
func prepareFetched(ctx context.Context, c *registry.Client, fetched source.Skill, lock *skills.Lock, opts AddOptions) (additions []*Addition, _ error) {
	dirs, err := opts.foldersFor(snapshot.IDFor(fetched.Name), lock)
	if err != nil {
		return nil, err
	}
	var folders []*placement
	for _, dir := range followLinks(c, dirs) {
		was, _, err := c.Conn.Snapshots.InstalledAt(dir)
		if err != nil {
			return nil, err
		}
		if other := otherSource(c, was, fetched.Origin); other != "" && hosts.Exists(dir) {
			return nil, fmt.Errorf("%s holds another skill of that name, from %s, so %w; choose another --dir, or `clawguard remove` that folder", dir, other, ErrOccupied)
		} else if other != "" {
			was = snapshot.Install{}
		}
		folders = append(folders, &placement{dir: dir, was: was})
	}
	// A folder that has the skill comes first, so that a new one gets the same name.
	slices.SortStableFunc(folders, func(a, b *placement) int { return cmp.Compare(b.was.Name, a.was.Name) })
	proposed := proposals{}
	for _, folder := range folders {
		addition, err := proposed.prepare(ctx, c, fetched, folder.dir, folder.was)
		if err != nil {
			return nil, err
		}
		additions = append(additions, addition)
	}
	return additions, nil
}

// followLinks takes, for a link such as other installers make, the folder that it leads to, if that is adopted or among the others.
func followLinks(c *registry.Client, dirs []string) (followed []string) {
	for _, dir := range dirs {
		target, _ := filepath.EvalSymlinks(dir) // it need not exist
		was, _, _ := c.Conn.Snapshots.InstalledAt(dir)
		if slices.Contains(dirs, target) || was.Dir == target && snapshot.IsAdopted(was.Name) {
			dir = target
		}
		followed = set.Add(followed, dir)
	}
	return followed
}

// otherSource says where an adopted skill is from, unless that is the origin's source and path.
func otherSource(c *registry.Client, was snapshot.Install, origin manifest.Origin) string {
	m, err := c.Conn.Snapshots.Manifest(was.Hash)
	if err != nil || m.Origin == nil || m.Origin.Source == "" {
		return ""
	}
	pinned, err := source.FromOrigin(*m.Origin)
	if err == nil && pinned.URL == origin.Source && (pinned.Path == origin.Path || pinned.Path == "" && pinned.Commit == "") {
		return ""
	}
	return strings.TrimSpace(m.Origin.Source + " " + m.Origin.Path)
}

// proposals holds what one fetched skill would be adopted as, by the version that it replaces. Its code is then read only once.
type proposals map[storage.Hash]*Adoption

// prepare checks the folder that the skill would go in. Was is the folder's record.
func (proposed proposals) prepare(ctx context.Context, c *registry.Client, fetched source.Skill, dir string, was snapshot.Install) (*Addition, error) {
	replaced := was
	if !snapshot.IsAdopted(was.Name) {
		replaced = snapshot.Install{}
	}
	a := proposed[replaced.Hash]
	if a == nil {
		var err error
		if a, err = proposeFetched(ctx, c, fetched, replaced); err != nil {
			return nil, err
		}
		a.Folder, proposed[replaced.Hash] = dir, a
		proposed[storage.Hash{}] = cmp.Or(proposed[storage.Hash{}], a)
	}
	files, err := a.packed.Manifest.Unpack(a.packed.Archive)
	if err != nil {
		return nil, err
	}
	report := &registry.Report{Listing: registry.Listing{Name: a.Name, ManifestHash: a.ManifestHash}, Manifest: a.packed.Manifest, Files: files}
	addition, err := additionOf(c, &placement{Report: report, dir: dir, was: was})
	if err != nil {
		return nil, err
	}
	// Only the commit or the ref may be new, and nobody need agree to that.
	addition.Unchanged = addition.placement.whole && was.Name == a.Name && a.Difference == nil
	addition.Adoption, addition.Notes = a, slices.Clone(fetched.Notes)
	addition.entry = skills.Locked{Origin: a.Origin, Digest: skills.LockDigest(files), Grants: a.Grants}
	return addition, nil
}

// proposeFetched is [Propose] for files that are yet to replace a version, or none.
func proposeFetched(ctx context.Context, c *registry.Client, fetched source.Skill, was snapshot.Install) (*Adoption, error) {
	origin := fetched.Origin
	label := fmt.Sprintf("%s at %.12s", strings.TrimSpace(origin.Source+" "+origin.Path), strings.TrimPrefix(origin.Commit, "sha256:"))
	dir, err := skills.RealPath(fetched.Dir)
	if err != nil {
		return nil, err
	}
	a, err := proposeOver(ctx, c, dir, origin, lineageOf(origin), was)
	if err != nil {
		return nil, rewordedError{err, strings.ReplaceAll(err.Error(), dir, "the skill "+fetched.Name+" from "+origin.Source)}
	}
	if d := a.Difference; d != nil && len(d.Files)+len(d.Added)+len(d.Removed) == 0 && !d.Wider {
		a.Difference = nil
	} else if d != nil {
		d.To = label
	}
	return a, nil
}

// rewordedError has a text that does not name a temporary folder.
type rewordedError struct {
	cause error
	text  string
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.cause }

// anchorFetched publishes the manifests of those additions that come from a source, and completes their listings.
func anchorFetched(ctx context.Context, c *registry.Client, additions []*Addition) error {
	fetched := slices.DeleteFunc(slices.Clone(additions), func(a *Addition) bool { return a.Adoption == nil })
	for batch := range slices.Chunk(fetched, batchSize) {
		packed := map[string]*manifest.Package{}
		for _, a := range batch {
			if a.Adoption.listing == nil {
				packed[a.Name] = a.Adoption.packed
			}
		}
		var listings map[string]registry.Listing
		if len(packed) > 0 {
			listings, _ = c.AdoptNew(ctx, packed) // each that this leaves is tried by itself
		}
		for _, a := range batch {
			if listing := listings[a.Name]; listing.ManifestHash == a.ManifestHash {
				a.Adoption.listing = &listing
			}
			if _, err := a.Adoption.anchor(ctx, c); err != nil {
				return err
			}
			a.Listing = *a.Adoption.listing
		}
	}
	return nil
}

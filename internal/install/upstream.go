package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// droppedByInstallers are the files that `npx skills` does not copy.
var droppedByInstallers = []string{"metadata.json"}

// Upstream is what the source of an adopted skill has now.
type Upstream struct {
	*Present
	// Origin is where it was looked for. It is zero if the skill has no source that ClawGuard updates it from.
	Origin manifest.Origin
	// Newer is nil unless the source has other files than those that are pinned.
	Newer *source.Skill
	// Earlier is set instead if those are of a version that the user has moved on from, as by adopting an edit.
	Earlier uint32
	Err     error

	pinned *manifest.Manifest
	source source.Source
}

// Upstreams asks the sources of the adopted skills in a list, and changes nothing.
// It asks no source again that has not answered.
func Upstreams(ctx context.Context, c *registry.Client, fetcher *source.Fetcher, list []*Present) (upstreams []*Upstream) {
	var urls []string
	moved, silent := map[string][]*Upstream{}, map[string]error{}
	for _, p := range list {
		if !p.IsAdopted() {
			continue
		}
		u := &Upstream{Present: p}
		upstreams = append(upstreams, u)
		if u.Err = u.locate(c); u.Err != nil || u.Origin.Source == "" {
			continue
		}
		url, head := u.source.URL, ""
		if u.Err = silent[url]; u.Err == nil && u.Origin.Commit != "" {
			head, u.Err = fetcher.Head(ctx, u.source)
		}
		if errors.Is(u.Err, source.ErrUnreachable) {
			silent[url] = u.Err
		} else if u.Err == nil && (head == "" || head != u.Origin.Commit || !hosts.Exists(p.Folder)) {
			u.source.Commit = ""
			urls, moved[url] = set.Add(urls, url), append(moved[url], u)
		}
	}
	for _, url := range urls {
		fetchNewest(ctx, c, fetcher, moved[url])
	}
	markRevoked(ctx, c, keep(upstreams, func(u *Upstream) bool { return u.Err == nil && u.Newer == nil }))
	return upstreams
}

// markRevoked gives an error to each skill that is revoked, so that none is called up to date.
func markRevoked(ctx context.Context, c *registry.Client, upstreams []*Upstream) {
	var refs []snapshot.Ref
	for _, u := range upstreams {
		refs = append(refs, snapshot.Ref{Name: u.record.Name, Hash: u.record.Hash})
	}
	c.RefreshAll(ctx, refs, func(i int, err error) {
		if errors.Is(err, snapshot.ErrRevoked) {
			upstreams[i].Err = err
		}
	})
}

// locate finds the source in the manifest or, failing that, in another installer's records.
func (u *Upstream) locate(c *registry.Client) (err error) {
	if u.pinned, err = c.Conn.Snapshots.Manifest(u.record.Hash); err != nil {
		return fmt.Errorf("%w; %s", err, snapshot.AdoptAgain(u.record.Name))
	}
	origin := cmp.Or(*cmp.Or(u.pinned.Origin, &manifest.Origin{}), u.found.Origin)
	if address, _, _ := strings.Cut(origin.Source, " "); u.HostOwns() || !strings.Contains(address, ":") { // a source in words
		return nil
	}
	if u.source, err = source.FromOrigin(origin); err != nil {
		return err
	}
	if origin.Commit == "" && origin.Path == "" { // its installer did not say where in the source it is
		u.source = source.Source{URL: u.source.URL, Ref: origin.Ref, Skills: []string{u.SkillID}}
	}
	u.Origin = origin
	return nil
}

// fetchNewest fetches the skills of one source together or, if one of them fails, each by itself.
func fetchNewest(ctx context.Context, c *registry.Client, fetcher *source.Fetcher, upstreams []*Upstream) {
	var sources []source.Source
	for _, u := range upstreams {
		sources = append(sources, u.source)
	}
	fetched, err := fetcher.Fetch(ctx, sources...)
	for i, u := range upstreams {
		switch {
		case err == nil:
			u.Err = u.compare(ctx, c, fetched[i])
		case len(upstreams) == 1 || errors.Is(err, source.ErrUnreachable):
			u.Err = err
		default:
			fetchNewest(ctx, c, fetcher, upstreams[i:i+1])
		}
	}
}

// compare sets Newer, unless the fetched files are nothing new.
func (u *Upstream) compare(ctx context.Context, c *registry.Client, fetched source.Skill) error {
	dir, err := skills.RealPath(fetched.Dir)
	if err != nil {
		return err
	}
	newest, _, err := skills.ReadCopy(dir)
	if err != nil {
		return err
	}
	same := slices.Equal(newest.Files, u.pinned.Files)
	if !same && u.Origin.Commit == "" { // another installer fetched it, or the user has edited it
		if same = isCopy(u.Folder, newest); !same {
			u.Earlier = u.earlierVersionIn(ctx, c, dir)
		}
	}
	if !same && u.Earlier == 0 || !hosts.Exists(u.Folder) {
		u.Newer = &fetched
	}
	return nil
}

// isCopy reports whether a folder differs from a manifest only by what installers do.
func isCopy(dir string, m *manifest.Manifest) bool {
	changes, err := m.CompareCopy(dir)
	return err == nil && !slices.ContainsFunc(withoutClutter(changes), func(change manifest.Change) bool {
		return change.Kind == manifest.Changed || !slices.Contains(droppedByInstallers, path.Base(change.Path))
	})
}

// earlierVersionIn returns the version before the pinned one whose files a folder holds, or zero.
func (u *Upstream) earlierVersionIn(ctx context.Context, c *registry.Client, dir string) uint32 {
	for version := max(u.record.Version, 1) - 1; version > 0; version-- {
		earlier, err := c.Inspect(ctx, snapshot.Ref{Name: u.record.Name, Version: version})
		if err == nil && earlier.Manifest != nil && isCopy(dir, earlier.Manifest) {
			return version
		}
	}
	return 0
}

// UpdateFromSources asks once about the skills whose sources have other files, replaces their folders, and
// brings the lock files that list them in step. A skill that cannot be updated gets its Err, and does not stop the others.
func UpdateFromSources(ctx context.Context, c *registry.Client, upstreams []*Upstream, acceptPublisher bool, confirm func([]*Addition) bool) ([]*Addition, error) {
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var additions []*Addition
	proposed := map[manifest.Origin]proposals{}
	for _, u := range upstreams {
		if u.Err == nil && u.Origin.Source != "" {
			u.Err = u.checkLock()
		}
		if u.Err != nil || u.Newer == nil {
			continue
		}
		if proposed[u.Newer.Origin] == nil {
			proposed[u.Newer.Origin] = proposals{}
		}
		var addition *Addition
		if addition, u.Err = u.prepare(ctx, c, proposed[u.Newer.Origin]); u.Err == nil {
			u.Err = addition.Adoption.CheckSigner(acceptPublisher)
		}
		if u.Err == nil {
			additions = append(additions, addition)
		}
	}
	if len(additions) > 0 {
		if additions, err = placeAgreed(ctx, c, additions, confirm); err != nil {
			return nil, err
		}
	}
	for _, a := range additions {
		var failed error
		a.Locked, failed = relock(a.Folder, a.entry)
		err = errors.Join(err, failed)
	}
	return additions, err
}

// checkLock refuses a skill whose lock file follows something else. If the skill is up to
// date and the lock file is not, as after a kill, it brings that in step.
func (u *Upstream) checkLock() error {
	lock, err := skills.LockAbove(u.Folder)
	if lock == nil {
		return err
	}
	locked := lock.Skills[lock.Find(u.Folder)]
	if locked.Source != u.Origin.Source || locked.Path != u.Origin.Path || locked.Ref != u.Origin.Ref {
		return fmt.Errorf("%s has %s from another source or ref than the one that is installed; run `clawguard add` in %s first", skills.LockFile, locked.Folder, lock.Checkout)
	}
	if u.Newer != nil || u.Origin.Commit == "" || locked.Commit == u.Origin.Commit || locked.IsIn(u.Folder) {
		return nil
	}
	_, files, err := skills.ReadCopy(u.Folder)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file manifest.Content) bool { // such as an installer's mark
		return !slices.ContainsFunc(u.pinned.Files, func(pinned manifest.File) bool { return pinned.Path == file.Path })
	})
	_, err = relock(u.Folder, skills.Locked{Origin: u.Origin, Digest: skills.LockDigest(files), Grants: u.pinned.AllowedTools})
	return err
}

func (u *Upstream) prepare(ctx context.Context, c *registry.Client, proposed proposals) (*Addition, error) {
	was := u.record
	if was.Version == 0 { // a copy, which is known by its files
		report, err := c.Inspect(ctx, snapshot.Ref{Name: was.Name, Hash: was.Hash})
		if err != nil {
			return nil, err
		}
		was = recordOf(report.Listing, u.Folder)
	}
	addition, err := proposed.prepare(ctx, c, *u.Newer, u.Folder, was)
	if err != nil || u.Origin.Commit != "" {
		return addition, err
	}
	a := addition.Adoption
	if u.Newer.Tag {
		a.Risks = set.Add(a.Risks, "the tag "+u.Origin.Ref+" does not have the files that you adopted; unless you edited those, it has been rewritten")
	} else {
		a.Risks = set.Add(a.Risks, "it replaces the files that you adopted, with any edits that you had made to them")
	}
	return addition, nil
}

// relock changes a folder's entry in the lock file that lists it, if one does.
func relock(dir string, entry skills.Locked) (listed bool, _ error) {
	lock, err := skills.LockAbove(dir)
	if lock == nil {
		return false, err
	}
	lock.Set(dir, entry)
	return true, lock.Write()
}

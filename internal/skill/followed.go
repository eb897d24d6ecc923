package skill

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Followed is a skill that a guard was given, as a folder or by its name. Naming it is
// agreement to its declaration, so it must have one.
type Followed struct {
	resolver *Resolver
	// ref is set if it was given by name, and dir if a folder was given.
	ref            snapshot.Ref
	dir, workspace string

	mu    sync.Mutex // held to replace place
	place atomic.Pointer[place]
	stamp atomic.Pointer[storage.Hash]
}

// place is what was last found of a followed skill on the disk.
type place struct {
	// Loaded has the folder, if there is one. Its Hash, if set, is the version that is installed there.
	Loaded
	err error
	// published is nil for an unpublished skill. It is looked at again once the home's epoch is another.
	published *published
	epoch     uint64
	found     time.Time
}

// Follow takes a folder, an id or an ENS name. A published skill is installed in folder or, if
// that is empty, wherever it was added. One that cannot be resolved is no error here.
func (r *Resolver) Follow(skill, folder, workspace string) (f *Followed, err error) {
	f = &Followed{resolver: r, dir: skill, workspace: workspace}
	if !snapshot.IsFolder(skill) {
		f.dir = folder
		if f.ref, err = r.snapshots.ParseRef(skill, workspace); err != nil {
			return nil, err
		}
	}
	if f.dir != "" {
		if f.dir, err = filepath.Abs(f.dir); err != nil {
			return nil, err
		}
	}
	f.place.Store(&place{})
	f.stamp.Store(new(storage.Hash))
	if at := f.locate(); at.err != nil && at.Revoked == "" && f.Named() {
		return nil, at.err
	}
	return f, nil
}

// Spellings returns two that are the same for every way to write one folder, or one name and
// version: the full one, and the one that most calls use.
func (r *Resolver) Spellings(skill, workspace string) (full, usual string, err error) {
	if snapshot.IsFolder(skill) {
		full, err = filepath.Abs(skill)
		return full, full, err
	}
	ref, err := r.snapshots.ParseRef(skill, workspace)
	byID := snapshot.Ref{Name: ref.SkillID(), Version: ref.Version, Hash: ref.Hash}.String()
	if meant, _ := r.snapshots.ParseRef(byID, workspace); meant == ref {
		return ref.String(), byID, err
	}
	return ref.String(), ref.String(), err
}

// Named reports whether the skill was given by its public name.
func (f *Followed) Named() bool { return f.ref.Name != "" }

// Source is the same for every spelling of one folder, or of one name and version.
func (f *Followed) Source() string { return cmp.Or(f.ref.String(), f.dir) }

// Name is the same for every version of a skill.
func (f *Followed) Name() string { return cmp.Or(f.ref.Name, f.dir) }

// ID returns the skill's id, as far as it is known.
func (f *Followed) ID() string { return f.place.Load().ID }

// Linked reports whether the skill is under development, and so known by its folder.
func (f *Followed) Linked() bool { return f.place.Load().Linked }

// Fixed reports whether the skill is a folder that has been read. Its declaration or its pin
// then stands for good, so that editing it cannot widen a running guard.
func (f *Followed) Fixed() bool {
	at := f.place.Load()
	return !f.Named() && (at.Declaration != nil || at.published != nil)
}

// Current returns the skill as it stands now.
func (f *Followed) Current(ctx context.Context) Resolved {
	at := f.place.Load()
	if at.err != nil && time.Since(at.found) > retryAfter || at.published != nil && at.epoch != at.published.epoch.Value() {
		at = f.locate()
	}
	return f.resolver.inPlugin(ctx, f.currentAt(ctx, at), at.Plugin)
}

// currentAt leaves out the plugin that the skill is part of.
func (f *Followed) currentAt(ctx context.Context, at *place) Resolved {
	if at.err != nil || at.published == nil {
		return Resolved{Skill: policy.Skill{ID: at.ID, Dir: at.Dir, Declaration: at.Declaration}, Name: f.ref.Name, Err: at.err}
	}
	c := at.published.current(ctx)
	switch {
	case at.Dir == "", at.Linked:
		return at.published.resolve(c, at.Dir, nil)
	case f.dir == "" && at.Hash != c.hash: // another version is installed
		return at.published.resolve(c, "", nil)
	}
	stamp := *f.stamp.Load()
	resolved := at.published.resolve(c, at.Dir, &stamp)
	f.stamp.Store(&stamp)
	resolved.Published = !at.Unadded
	if at.Curated {
		resolved.ID = at.ID
	}
	return resolved
}

// Review has each skill that has no pin looked up again, and asks no network.
func Review(skills []*Followed) {
	for _, f := range skills {
		f.review()
	}
}

// review looks at the disk again, since a folder may have become known as installed or revoked.
// It returns what to refresh, if anything.
func (f *Followed) review() *published {
	if at := f.place.Load(); at.published != nil || time.Since(at.found) < retryAfter {
		return at.published
	}
	return f.locate().published
}

// locate finds the skill's folder, or which skill the folder is.
func (f *Followed) locate() *place {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, at, ref := f.place.Load(), &place{found: time.Now()}, f.ref
	if last.published != nil {
		at.epoch = last.published.epoch.Value() // from before the look, so that a change during it shows
	}
	if f.Named() {
		at.Loaded, at.err = f.installed()
	} else {
		at.Loaded, at.err = f.resolver.identify(f.dir)
	}
	unchecked := f.holdToTeam(at)
	if !f.Named() || at.Curated {
		ref = at.pin()
	}
	switch {
	case unchecked != nil || at.Revoked != "":
		at.Declaration, at.published, at.err = last.Declaration, last.published, cmp.Or(unchecked, at.refusal())
	case ref.Name == "" && last.Declaration != nil:
		at.Loaded, at.err = last.Loaded, nil
	case ref.Name == "" && last.published != nil: // an edit does not turn a pinned skill into its author's word
		at.Loaded, at.err, at.published = last.Loaded, nil, last.published
	case at.err != nil:
	case ref.Name != "":
		at.published, at.err = f.resolver.publishedAs(ref)
	case at.Declaration == nil:
		at.err = fmt.Errorf("%s: %w; add an Allowed Tools section, which `clawguard init %s` drafts", f.dir, manifest.ErrUndeclared, policy.Quote(f.dir))
	}
	if at.err == nil && at.Dir != "" {
		at.Plugin, at.err = f.resolver.pluginAround(at.Dir)
	}
	f.place.Store(at)
	return at
}

// holdToTeam applies what the team says of the files in a folder. One that was given beside a name is that skill or none.
func (f *Followed) holdToTeam(at *place) error {
	l := at.Loaded
	if err := f.resolver.holdToTeam(&l); err != nil {
		return err
	}
	if l.Revoked != "" || l.Name != at.Name && !f.Named() || l.Curated && (!f.Named() || f.dir == "") {
		at.Loaded, at.err = l, nil
	}
	return nil
}

// installed returns the folder of a skill that was given by name: the one that was given
// with it, the one in the workspace, or else the only one. Without it, the skill has no folder to read.
func (f *Followed) installed() (Loaded, error) {
	l := Loaded{ID: f.ref.SkillID(), Dir: f.dir, Name: f.ref.Name}
	if f.dir != "" {
		install, _, err := f.resolver.snapshots.InstalledAt(f.dir)
		l.Linked = install.Linked
		return l, err
	}
	installs, err := f.resolver.snapshots.Installed(f.ref.Name)
	installs = snapshot.OnDisk(installs)
	workspace, _ := filepath.EvalSymlinks(f.workspace) // one that is gone holds nothing
	for _, install := range installs {
		if len(installs) == 1 || workspace != "" && paths.Within(install.Dir, workspace) {
			l.Dir, l.Linked, l.Hash = install.Dir, install.Linked, install.Hash
			break
		}
	}
	return l, err
}

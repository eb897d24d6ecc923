package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// Adopting is publishing by the user: the author's files, untouched, with where they came from and
// the grants that the user agreed to. [Propose] says what that would be, and [Adopt] does it.

// Adoption is somebody else's skill or plugin in a folder, and what it would be pinned as.
type Adoption struct {
	SkillID string `json:"skillId"`
	// Folder has no link in it.
	Folder string `json:"folder"`
	manifest.Origin
	Name string `json:"name"`
	// Version is known once it is pinned.
	Version      uint32       `json:"version"`
	ManifestHash storage.Hash `json:"manifestHash"`
	Grants       []string     `json:"grants"`
	// Requested says that the grants are the author's own declaration, and no draft.
	Requested bool `json:"requested"`
	// Risks say why it deserves a second look.
	Risks []string `json:"risks"`
	// Pinned says that these files are pinned already, so that there is nothing to ask.
	Pinned bool `json:"unchanged"`
	// Difference is from the version that was adopted under this name before, if one was.
	Difference *compare.Difference `json:"difference,omitempty"`
	// Report is on its code. It is nil if it is pinned already.
	Report *verify.Report `json:"-"`

	// packed is nil if it is pinned already.
	packed *manifest.Package
}

// Propose reads the skill in a folder, and changes nothing. It is safe for concurrent use.
// The skill becomes the next version of any other from its origin, so that must be no stranger's word.
func Propose(ctx context.Context, c *registry.Client, dir string, origin manifest.Origin) (*Adoption, error) {
	if origin.Source == "" {
		return propose(ctx, c, dir, origin, "")
	}
	return propose(ctx, c, dir, origin, origin.Source+" "+origin.Path)
}

// ProposeFound is [Propose] for a skill or plugin that another installer has left.
func ProposeFound(ctx context.Context, c *registry.Client, item *discover.Item) (*Adoption, error) {
	return propose(ctx, c, item.Dir, item.Origin, item.Lineage)
}

// propose names a new skill after its lineage or, if that is empty, its folder.
func propose(ctx context.Context, c *registry.Client, dir string, origin manifest.Origin, lineage string) (*Adoption, error) {
	read, err := readToAdopt(dir, origin)
	if err != nil {
		return nil, err
	}
	was, _, err := c.Conn.Snapshots.InstalledAt(dir)
	if err != nil {
		return nil, err
	} else if was.Linked {
		return nil, fmt.Errorf("%s is linked, as a skill that you are writing, so it is not pinned; adopt a copy of it", dir)
	}
	a := &Adoption{SkillID: read.ID, Folder: read.Dir, Origin: origin, Risks: []string{}}
	resolver := skills.NewResolver(skills.Config{Settings: c.Conn.Settings})
	switch known, err := resolver.Recognise(read.Dir, read.ID, filepath.Base(dir), cmp.Or(snapshot.Ref{Name: was.Name}.SkillID(), read.ID)); {
	case err != nil:
		return nil, err
	case known.Name != "" && (was.Name == "" || was.Hash == known.Hash || snapshot.IsAdopted(was.Name)):
		return a, a.takePin(ctx, c, known)
	case snapshot.IsAdopted(was.Name):
		a.Name, read.ID = was.Name, snapshot.Ref{Name: was.Name}.SkillID()
	case was.Name != "":
		return nil, fmt.Errorf("%s is an edited copy of the published skill %s; `clawguard diff %[1]s` shows the edits, and to keep them, adopt a copy of the folder", dir, was.Name)
	default:
		a.Name = snapshot.AdoptedName(read.ID, cmp.Or(lineage, read.Dir))
	}
	return a, a.draft(ctx, c, read, was)
}

// readToAdopt gives the skill a valid id, whatever its author called it.
func readToAdopt(dir string, origin manifest.Origin) (read *manifest.Skill, err error) {
	if origin.Plugin != "" {
		read = &manifest.Skill{ID: origin.Plugin, File: filepath.Join(dir, "SKILL.md")}
		read.Dir, err = skills.RealPath(dir)
	} else {
		read, err = manifest.Read(dir, "")
	}
	if err != nil {
		return nil, err
	}
	read.ID = snapshot.IDFor(read.ID)
	return read, nil
}

// takePin describes a folder that holds the files of a known version. It refuses a revoked one.
func (a *Adoption) takePin(ctx context.Context, c *registry.Client, known snapshot.Ref) error {
	skill, err := c.Resolve(ctx, known)
	if err != nil {
		return fmt.Errorf("%s: %w", a.Folder, err)
	}
	m := skill.Manifest()
	a.SkillID, a.Name, a.Version, a.ManifestHash = m.SkillID, known.Name, skill.Listing().Version, known.Hash
	a.Origin, a.Grants, a.Pinned = *cmp.Or(m.Origin, &a.Origin), m.AllowedTools, true
	return nil
}

// draft packs the files with the grants that they need, and compares them with what was adopted before.
func (a *Adoption) draft(ctx context.Context, c *registry.Client, read *manifest.Skill, was snapshot.Install) (err error) {
	old := a.earlier(ctx, c, was)
	if a.Origin == (manifest.Origin{}) && old != nil && old.Manifest != nil {
		a.Origin = *cmp.Or(old.Manifest.Origin, &a.Origin)
		a.Commit = "" // the files are no longer that commit's
	}
	next := &registry.Report{}
	a.packed, err = read.PackCopy(a.Origin, func(files []manifest.Content) (declaration *manifest.Declaration, err error) {
		next.Files = files
		if declaration, a.Report, err = verify.Request(read, files); err == nil {
			err = policy.Validate(read.ID, declaration)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.Folder, err)
		}
		return declaration, nil
	})
	if err != nil {
		return err
	}
	next.Manifest = a.packed.Manifest
	a.SkillID, a.ManifestHash, a.Grants, a.Risks = read.ID, a.packed.Hash, next.Manifest.AllowedTools, risksIn(a.Report)
	a.Requested = read.Declared && !read.OnlyPreapproves() && slices.Equal(a.Grants, read.Declaration.AllowedTools)
	if old != nil {
		a.Difference = compare.Versions(old, next)
		a.Difference.To = a.Folder
		if old.Status == registry.StatusRevoked {
			a.Risks = slices.Insert(a.Risks, 0, "you revoked an earlier version of it")
		}
	}
	return nil
}

// earlier returns the version that the folder held or, for a new folder, the last one from the same source.
// What is lost of it must not keep anyone from adopting the next, so it may lack its files.
func (a *Adoption) earlier(ctx context.Context, c *registry.Client, was snapshot.Install) *registry.Report {
	if !c.Conn.Snapshots.Knows(a.Name) {
		return nil
	}
	old, err := c.Inspect(ctx, snapshot.Ref{Name: a.Name, Hash: was.Hash})
	if err != nil {
		return &registry.Report{Listing: registry.Listing{Name: a.Name, Version: was.Version}}
	}
	_ = c.Download(ctx, old) // the difference notes the files that are lost
	return old
}

// risksIn says what in a report deserves a second look.
func risksIn(report *verify.Report) []string {
	risks := []string{}
	for _, r := range report.Reach {
		if r.Risk != "" && !r.Example {
			risks = set.Add(risks, "it would "+r.What+"; "+r.Risk)
		}
	}
	if len(report.Hidden) > 0 {
		risks = append(risks, report.Hidden[0].File+" has characters that a reader cannot see")
	}
	return risks
}

// Adopt pins what a person has agreed to, and writes nothing in the folders. It tells done of each,
// in order. One that fails does not stop the others.
func Adopt(ctx context.Context, c *registry.Client, adoptions []*Adoption, done func(*Adoption, error)) error {
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return err
	}
	defer unlock()
	var refs []snapshot.Ref
	first := map[copyKey]*Adoption{}
	for _, a := range adoptions {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		a.joinCopy(first)
		record, err := a.anchor(ctx, c)
		if err == nil && snapshot.IsAdopted(record.Name) {
			err = c.Conn.Snapshots.WriteInstall(record)
			refs = append(refs, snapshot.Ref{Name: record.Name, Hash: record.Hash})
		}
		done(a, err)
	}
	// Confirmed now, so that no agent's first call waits for that.
	if err := refreshEach(ctx, c, refs); !errors.Is(err, snapshot.ErrRevoked) {
		return err
	}
	return nil
}

// copyKey is the same for the copies of one skill.
type copyKey struct {
	id      string
	archive storage.Hash
}

// joinCopy gives a skill the pin of the first with the same files, so that revoking one revokes both.
func (a *Adoption) joinCopy(first map[copyKey]*Adoption) {
	if a.packed == nil {
		return
	}
	key := copyKey{a.SkillID, a.packed.Manifest.Archive.SHA256}
	if first[key] == nil {
		first[key] = a
	}
	a.Name, a.ManifestHash, a.packed = first[key].Name, first[key].ManifestHash, first[key].packed
}

// anchor publishes the manifest, unless that has been done, and returns the record for its folder.
func (a *Adoption) anchor(ctx context.Context, c *registry.Client) (snapshot.Install, error) {
	var listing registry.Listing
	if a.packed == nil {
		skill, err := c.Resolve(ctx, snapshot.Ref{Name: a.Name, Hash: a.ManifestHash})
		if err != nil {
			return snapshot.Install{}, err
		}
		listing = skill.Listing()
	} else {
		published, err := c.Adopt(ctx, a.Name, a.packed)
		if err != nil {
			return snapshot.Install{}, fmt.Errorf("%s: %w", a.Folder, err)
		}
		listing = published.Listing
	}
	a.Version = listing.Version
	return (&placement{Report: &registry.Report{Listing: listing}, dir: a.Folder}).record(), nil
}

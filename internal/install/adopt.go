package install

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/signature"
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
	// Reach says what those allow, in phrases that finish "It may …".
	Reach []string `json:"reach"`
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

	// Content is the same for the copies of one skill. It is zero if it is pinned already.
	Content storage.Hash `json:"-"`

	// packed and read are nil if it is pinned already, and listing is nil until it is.
	packed  *manifest.Package
	read    *manifest.Skill
	listing *registry.Listing
	// original is the first of the copies that are adopted together.
	original *Adoption
	// newSigner says how the signer differs from the earlier version's, until the user accepts that.
	newSigner string
}

// Propose reads the skill in a folder, and changes nothing. It is safe for concurrent use.
// The skill becomes the next version of any other from its origin, so that must be no stranger's word.
func Propose(ctx context.Context, c *registry.Client, dir string, origin manifest.Origin) (*Adoption, error) {
	return propose(ctx, c, dir, origin, lineageOf(origin))
}

func lineageOf(origin manifest.Origin) string {
	if origin.Source == "" {
		return ""
	}
	return origin.Source + " " + origin.Path
}

// ProposeFound is [Propose] for a skill or plugin that another installer has left.
func ProposeFound(ctx context.Context, c *registry.Client, item *discover.Item) (*Adoption, error) {
	return propose(ctx, c, item.Dir, item.Origin, item.Lineage)
}

// propose names a new skill after its lineage or, if that is empty, its folder.
func propose(ctx context.Context, c *registry.Client, dir string, origin manifest.Origin, lineage string) (*Adoption, error) {
	was, _, err := c.Conn.Snapshots.InstalledAt(dir)
	if err != nil {
		return nil, err
	} else if was.Linked {
		return nil, fmt.Errorf("%s is linked, as a skill that you are writing, so it is not pinned; adopt a copy of it", dir)
	}
	return proposeOver(ctx, c, dir, origin, lineage, was)
}

// proposeOver proposes the files in dir as the next version of was, which may be zero, or the record of another folder.
func proposeOver(ctx context.Context, c *registry.Client, dir string, origin manifest.Origin, lineage string, was snapshot.Install) (*Adoption, error) {
	read, unreadable, err := readToAdopt(dir, origin)
	if err != nil {
		return nil, err
	}
	a := &Adoption{SkillID: read.ID, Folder: read.Dir, Origin: origin, Risks: []string{}}
	resolver := skills.NewResolver(skills.Config{Settings: c.Conn.Settings})
	if curated, err := a.takeTeamsWord(c, resolver); curated || err != nil {
		return a, err
	}
	known, err := resolver.Recognise(read.Dir, read.ID, filepath.Base(dir), cmp.Or(snapshot.Ref{Name: was.Name}.SkillID(), read.ID))
	if err != nil && !hasDamagedManifest(c, was) {
		return nil, fmt.Errorf("%s: %w", a.Folder, err)
	}
	if origin.Commit != "" && known.Name != "" { // fetched files get a manifest with their own origin, unless they are revoked
		if _, err := c.Resolve(ctx, known); err != nil && !isLost(known, err) {
			return nil, fmt.Errorf("%s: %w", a.Folder, err)
		}
		known = snapshot.Ref{}
	}
	switch {
	case known.Name != "" && (was.Name == "" || was.Hash == known.Hash || snapshot.IsAdopted(was.Name)):
		if err := a.takePin(ctx, c, known, was); !isLost(known, err) {
			return a, err
		}
		a.Name, read.ID = known.Name, known.SkillID()
	case snapshot.IsAdopted(was.Name):
		a.Name, read.ID = was.Name, snapshot.Ref{Name: was.Name}.SkillID()
	case was.Name != "":
		return nil, fmt.Errorf("%s is an edited copy of the published skill %s; `clawguard diff %s` shows the edits, and to keep them, adopt a copy of the folder", dir, was.Name, policy.Quote(dir))
	default:
		a.Name = snapshot.AdoptedName(read.ID, cmp.Or(lineage, read.Dir))
	}
	err = a.draft(ctx, c, read, was)
	if refused, ok := errors.AsType[declarationError](err); ok && read.Declared {
		unreadable, read.Declared, read.Declaration = refused.error, false, manifest.Declaration{}
		err = a.draft(ctx, c, read, was)
	}
	if unreadable != nil {
		a.Risks = append(a.Risks, "what it declares, blocks included, is set aside, since it cannot be used: "+strings.TrimPrefix(unreadable.Error(), read.Dir+string(filepath.Separator)))
	}
	return a, err
}

// declarationError is a declaration that no guard could enforce.
type declarationError struct{ error }

// readToAdopt gives the skill a valid id, whatever its author called it. A plugin needs no SKILL.md,
// and one that cannot be understood is taken to declare nothing: unreadable then says why.
func readToAdopt(dir string, origin manifest.Origin) (read *manifest.Skill, unreadable, err error) {
	if read, unreadable = skills.ReadFolder(dir, origin.Plugin); unreadable != nil {
		if problem, ok := errors.AsType[*manifest.Problem](unreadable); !ok || problem.Line == 0 { // the fault is not in its text
			return nil, nil, unreadable
		}
		if read, err = skills.Undeclared(dir, ""); err != nil {
			return nil, nil, err
		}
	}
	read.ID = snapshot.IDFor(cmp.Or(origin.Plugin, read.ID, filepath.Base(read.Dir)))
	return read, unreadable, nil
}

// hasDamagedManifest reports whether the home's copy of an adopted folder's manifest cannot be read.
func hasDamagedManifest(c *registry.Client, was snapshot.Install) bool {
	_, err := c.Conn.Snapshots.Manifest(was.Hash)
	return snapshot.IsAdopted(was.Name) && errors.Is(err, snapshot.ErrTampered)
}

// isLost reports whether an error says that the home has lost some of an adopted skill, which adopting it again restores.
func isLost(ref snapshot.Ref, err error) bool {
	return snapshot.IsAdopted(ref.Name) && (errors.Is(err, snapshot.ErrNotFound) || errors.Is(err, snapshot.ErrTampered))
}

// takePin describes a folder that holds the files of a known version. It refuses a revoked one,
// and an adopted one that storage no longer has. Given the folder's record, it is faster, and the listing may be partial.
func (a *Adoption) takePin(ctx context.Context, c *registry.Client, known snapshot.Ref, was snapshot.Install) error {
	listing, m, err := confirmed(ctx, c, known, was)
	if err == nil && snapshot.IsAdopted(known.Name) {
		store := c.For(known.Name).Conn.Storage()
		for _, ref := range []storage.Ref{{Root: listing.StorageKey, SHA256: listing.ManifestHash, Size: listing.ManifestSize}, m.Archive} {
			if _, lost := storage.Fetch(ctx, store, ref); lost != nil {
				err = snapshot.Refuse(snapshot.ErrNotFound, "%s", lost)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.Folder, err)
	}
	a.SkillID, a.Name, a.Version, a.ManifestHash = m.SkillID, known.Name, listing.Version, known.Hash
	a.Origin, a.Grants, a.Pinned = *cmp.Or(m.Origin, &a.Origin), m.AllowedTools, true
	a.Reach, a.listing = reachOf(policy.EntriesOf(&m.Declaration)), &listing
	return nil
}

// confirmed resolves a version. If was records it, and the local chain has not changed since it last
// answered, that answer stands. The listing then says only which version it is, and where it is stored.
func confirmed(ctx context.Context, c *registry.Client, ref snapshot.Ref, was snapshot.Install) (registry.Listing, *manifest.Manifest, error) {
	if store := c.Conn.Snapshots; snapshot.IsAdopted(ref.Name) && was.Name == ref.Name && was.Hash == ref.Hash && store.IsCurrent(ref, nil) {
		if m, err := store.Manifest(ref.Hash); err == nil {
			encoded, err := m.Encode()
			stored := storage.RefOf(encoded)
			return registry.Listing{Name: was.Name, Version: was.Version, Status: registry.StatusActive, Deployment: was.Deployment, Entry: was.Entry,
				ManifestHash: was.Hash, StorageKey: stored.Root, ManifestSize: stored.Size}, m, err
		}
	}
	skill, err := c.Resolve(ctx, ref)
	if err != nil {
		return registry.Listing{}, nil, err
	}
	return skill.Listing(), skill.Manifest(), nil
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
		if read.Declared {
			if err := policy.Validate(read.ID, &read.Declaration); err != nil {
				return nil, declarationError{err}
			}
		}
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
	var signer signature.Signer
	if old != nil && old.Manifest != nil {
		signer = signature.Of(old.Manifest.Origin)
	}
	risks, err := a.pinSigner(next.Files, signer)
	if err != nil {
		return err
	}
	next.Manifest = a.packed.Manifest
	if i := slices.IndexFunc(next.Manifest.Generated, isGit); i >= 0 {
		risks = append(risks, next.Manifest.Generated[i]+" is not pinned, and git obeys the hooks and settings in it")
	}
	a.SkillID, a.ManifestHash, a.Grants, a.Risks = read.ID, a.packed.Hash, next.Manifest.AllowedTools, slices.Insert(risksIn(a.Report), 0, risks...)
	a.read, a.Reach = read, reachOf(policy.EntriesOf(&next.Manifest.Declaration))
	a.Content = sha256.Sum256(append([]byte(read.ID), next.Manifest.Archive.SHA256[:]...))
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
		m, _ := c.Conn.Snapshots.Manifest(was.Hash) // its signer still binds
		return &registry.Report{Listing: registry.Listing{Name: a.Name, Version: was.Version}, Manifest: m}
	}
	_ = c.Download(ctx, old) // the difference notes the files that are lost
	return old
}

// risksIn says what in a report deserves a second look.
func risksIn(report *verify.Report) []string {
	risks := []string{}
	// A table shows only the first few. A key for a foreign host must be among them, and Env is common.
	rank := map[reach.Kind]int{reach.BoundSecret: -1, reach.Secret: 1}
	for _, r := range slices.SortedStableFunc(slices.Values(report.Reach), func(a, b verify.Reach) int { return rank[a.Kind] - rank[b.Kind] }) {
		if r.Risk != "" && !r.Example {
			risks = set.Add(risks, "it would "+r.What+"; "+r.Risk)
		}
	}
	if len(report.Hidden) > 0 {
		risks = append(risks, report.Hidden[0].File+" has characters that a reader cannot see")
	}
	return risks
}

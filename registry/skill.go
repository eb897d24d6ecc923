package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/original"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Listing is what the registry and ENS say of one version of a skill.
type Listing struct {
	Name    string `json:"name"`
	Version uint32 `json:"version"`
	Status  string `json:"status"`
	// Publisher created the entry, and Owner controls it now.
	Publisher    common.Address `json:"publisher"`
	Owner        common.Address `json:"owner"`
	Entry        storage.Hash   `json:"entry"`
	ManifestHash storage.Hash   `json:"manifestHash"`
	StorageKey   storage.Hash   `json:"storageKey,omitzero"`
	ManifestSize int64          `json:"manifestSize,omitzero"`
	Description  string         `json:"description,omitempty"`
	URL          string         `json:"url,omitempty"`
	// In a team, these name the members who published this version, who own the skill, and who revoked the version.
	PublishedBy string `json:"publishedBy,omitempty"`
	OwnedBy     string `json:"ownedBy,omitempty"`
	RevokedBy   string `json:"revokedBy,omitempty"`
	// Curated marks somebody else's skill that an admin has published to the team, with the team's grants.
	Curated bool `json:"curated,omitempty"`
	// Original marks a skill that the TypeScript ClawGuard published. Its files are not pinned.
	Original bool `json:"original,omitempty"`
	// Badges is set only by [Client.Badges].
	Badges []Badge `json:"badges,omitzero"`
	// Waiting is a newer version that this home has not accepted.
	Waiting *PendingUpdate `json:"waiting,omitempty"`
	// Deployment identifies the registry, and so the home's pins for it.
	Deployment storage.Hash `json:"-"`
}

// PendingUpdate is a version that needs consent.
type PendingUpdate struct {
	Version      uint32       `json:"version"`
	ManifestHash storage.Hash `json:"manifestHash"`
	// Widening says how it could loosen the version in force.
	Widening []string `json:"widening"`
}

func list(entry onchain.Entry, record onchain.Record) Listing {
	listing := Listing{
		Name: entry.Name, Version: record.Version, Status: StatusActive,
		Publisher: entry.Publisher, Owner: record.Owner, Entry: entry.ID(), Deployment: record.Deployment,
		ManifestHash: record.Manifest.SHA256, StorageKey: record.Manifest.Root, ManifestSize: record.Manifest.Size,
	}
	if record.Revoked {
		listing.Status = StatusRevoked
	}
	listing.Original = record.Version != 0 && record.Manifest.Size == 0
	if listing.Original { // our registry takes no version without a size
		listing.Publisher = record.Owner
	}
	return listing
}

// list describes a version of the entry that the claim names.
func (c claim) list(record onchain.Record) Listing {
	listing := list(c.entry, record)
	listing.Description, listing.URL = c.description, c.url
	if c.inTeam != nil && record.Version != 0 {
		version := c.inTeam.Versions[record.Version-1]
		listing.PublishedBy, listing.OwnedBy, listing.RevokedBy = version.By, c.inTeam.Owner, version.RevokedBy
		listing.Curated = version.Curated
	}
	if c.original {
		// The original stored a new file each time it published, and told only ENS.
		listing.StorageKey = c.root
	}
	return listing
}

func (l Listing) ref() storage.Ref {
	return storage.Ref{Root: l.StorageKey, SHA256: l.ManifestHash, Size: l.ManifestSize}
}

// Skill is a version that has passed every check. Only [Client.Resolve] makes one.
type Skill struct {
	listing  Listing
	manifest *manifest.Manifest
	// fetched holds the manifest's bytes, if storage has just served them.
	fetched []byte
	// badges holds the verdicts that guards have asked for.
	badges map[string]string
}

// Listing says which version this is.
func (s *Skill) Listing() Listing { return s.listing }

// Manifest returns the verified manifest.
func (s *Skill) Manifest() *manifest.Manifest { return s.manifest }

// versionError is a failure to resolve that came after the version was known.
type versionError struct {
	Listing Listing
	Err     error
}

func (e *versionError) Error() string {
	if pending := e.Listing.Waiting; pending != nil {
		return fmt.Sprintf("%s; version %d waits for `clawguard update %s`", e.Err, pending.Version, e.Listing.Name)
	}
	return e.Err.Error()
}

func (e *versionError) Unwrap() error { return e.Err }

// fetchError says what a failure to fetch a version's manifest or archive means.
func fetchError(err error, what string, listing Listing) error {
	what = fmt.Sprintf("the %s of %s@%d", what, listing.Name, listing.Version)
	switch adopted := snapshot.IsAdopted(listing.Name); {
	case adopted && errors.Is(err, storage.ErrTampered):
		return snapshot.Refuse(ErrTampered, "%s is damaged: %s; %s", what, err, snapshot.AdoptAgain(listing.Name))
	case adopted && errors.Is(err, storage.ErrNotFound):
		return fmt.Errorf("%w: %w; %s", snapshot.Refuse(ErrNotFound, "%s is missing", what), err, snapshot.AdoptAgain(listing.Name))
	case errors.Is(err, storage.ErrTampered):
		return snapshot.Refuse(ErrTampered, "%s was tampered with: %s; publishing it again restores it", what, err)
	case errors.Is(err, storage.ErrNotFound) && team.IsSkill(listing.Name):
		return fmt.Errorf("%w: %w; publishing it again restores it", snapshot.Refuse(ErrNotFound, "%s is missing", what), err)
	case errors.Is(err, storage.ErrNotFound):
		return fmt.Errorf("%w: %w; publishing it again restores it, unless this home looks in the wrong storage (CLAWGUARD_STORAGE_DIR, ZG_INDEXER_RPC)",
			snapshot.Refuse(ErrNotFound, "%s is missing", what), err)
	}
	return network.Unreachable(fmt.Errorf("fetching %s: %w", what, err))
}

func (l Listing) refuseManifest(format string, args ...any) error {
	return snapshot.Refuse(ErrTampered, "the manifest of %s@%d %s", l.Name, l.Version, fmt.Sprintf(format, args...))
}

// fetchManifest downloads a listed manifest, and caches it. The bytes must match
// both the storage root and the hash, parse strictly, and name this skill.
func (c *Client) fetchManifest(ctx context.Context, listing Listing) (m *manifest.Manifest, stored []byte, err error) {
	var hashed []byte
	if listing.Original {
		m, stored, hashed, err = c.fetchOriginal(ctx, listing)
	} else {
		m, stored, err = c.fetchOurs(ctx, listing)
		hashed = stored
	}
	switch {
	case err != nil:
		return nil, nil, err
	case !listing.isNamedBy(m):
		return nil, nil, listing.refuseManifest("belongs to the skill %s", m.SkillID)
	}
	return m, stored, c.snapshots.WriteManifest(hashed)
}

func (c *Client) fetchOurs(ctx context.Context, listing Listing) (*manifest.Manifest, []byte, error) {
	if listing.ManifestSize > limits.MaxManifestSize {
		return nil, nil, listing.refuseManifest("is listed with %d bytes, over the limit of %d", listing.ManifestSize, limits.MaxManifestSize)
	}
	data, err := storage.Fetch(ctx, c.For(listing.Name).Conn.Storage(), listing.ref())
	if err != nil {
		return nil, nil, fetchError(err, "manifest", listing)
	}
	m, err := manifest.Decode(data)
	switch {
	case errors.Is(err, manifest.ErrNewerSchema):
		return nil, nil, fmt.Errorf("%s@%d: %w", listing.Name, listing.Version, err)
	case err != nil:
		return nil, nil, listing.refuseManifest("cannot be read: %s", err)
	}
	return m, data, nil
}

func (l Listing) isNamedBy(m *manifest.Manifest) bool {
	return m.SkillID == snapshot.Ref{Name: l.Name}.SkillID() && original.Is(m) == l.Original
}

// loadManifest returns a listed manifest from the cache, or else from storage
// with the bytes that it served.
func (c *Client) loadManifest(ctx context.Context, listing Listing) (*manifest.Manifest, []byte, error) {
	if m := c.cachedManifest(listing); m != nil {
		return m, nil, nil
	}
	return c.fetchManifest(ctx, listing)
}

// loader is [Client.loadManifest], or its like.
type loader func(context.Context, Listing) (*manifest.Manifest, []byte, error)

func (c *Client) cachedManifest(listing Listing) *manifest.Manifest {
	if m, err := c.snapshots.Manifest(listing.ManifestHash); err == nil && listing.isNamedBy(m) {
		return m
	}
	return nil
}

// listingOf returns the version that a resolve selected, even if it then failed.
func listingOf(skill *Skill, err error) (Listing, bool) {
	var failed *versionError
	switch {
	case err == nil:
		return skill.listing, true
	case errors.As(err, &failed):
		return failed.Listing, true
	}
	return Listing{}, false
}

package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/original"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Report describes a version for a person. Its manifest matches its listing,
// but it may be revoked, so it is never enforced.
type Report struct {
	Listing
	// Manifest and Bytes are nil only for a revoked version that storage no longer serves.
	Manifest *manifest.Manifest `json:"manifest"`
	Bytes    []byte             `json:"-"`
	// Files, and the version that their frontmatter gives, are set only by [Client.Download].
	Files        []manifest.Content `json:"-"`
	SkillVersion string             `json:"skillVersion,omitempty"`
}

// Inspect resolves a skill, and fetches its manifest from storage even if the
// home has a copy. A revoked version is a report with that status.
func (c *Client) Inspect(ctx context.Context, ref snapshot.Ref) (*Report, error) {
	skill, err := c.Resolve(ctx, ref)
	listing, known := listingOf(skill, err)
	if !known || err != nil && !errors.Is(err, ErrRevoked) {
		return nil, err
	}
	if err == nil && skill.fetched != nil {
		return &Report{Listing: listing, Manifest: skill.manifest, Bytes: skill.fetched}, nil
	}
	return c.report(ctx, listing)
}

func (c *Client) report(ctx context.Context, listing Listing) (*Report, error) {
	m, data, err := c.fetchManifest(ctx, listing)
	if err != nil && listing.Status != StatusRevoked {
		return nil, err
	}
	return &Report{Listing: listing, Manifest: m, Bytes: data}, nil
}

// Download gives a report its files from storage, and its manifest if it lacks one.
// The files match the manifest. A skill of the original ClawGuard has none.
func (c *Client) Download(ctx context.Context, r *Report) (err error) {
	if r.Manifest == nil {
		if r.Manifest, _, err = c.loadManifest(ctx, r.Listing); err != nil {
			return err
		}
	}
	if original.Is(r.Manifest) {
		return nil
	}
	archive, err := storage.Fetch(ctx, c.For(r.Name).Conn.Storage(), r.Manifest.Archive)
	if err != nil {
		return fetchError(err, "archive", r.Listing)
	}
	if r.Files, err = r.Manifest.Unpack(archive); err != nil {
		return snapshot.Refuse(ErrTampered, "the archive of %s@%d is not what its manifest lists: %s", r.Name, r.Version, err)
	}
	c.snapshots.WriteGists(r.Manifest, r.Files)
	r.SkillVersion = manifest.VersionIn(r.Files)
	return nil
}

// learnRevoked fetches the files of a revoked version that the home knows only by its manifest,
// to tell a copy that an installer has rewritten from an edited one. Until that works, both count
// as revoked, and each check tries again.
func (c *Client) learnRevoked(ctx context.Context, listing Listing) {
	const patience = 3 * time.Second
	if m := c.cachedManifest(listing); m != nil && c.snapshots.LacksGists(m) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_ = c.Download(ctx, &Report{Listing: listing, Manifest: m})
	}
}

// Lookup tells each what ENS and the registry say of a ref, where a bare name is the
// version that ENS points at. It fetches no manifest, pins nothing, and does not hold
// an entry against this home's pin. Its own error means that the network was not read.
func (c *Client) Lookup(ctx context.Context, refs []snapshot.Ref, each func(i int, listing Listing, err error)) error {
	return byNetwork(c, refs, nameOfRef, func(on *Client, refs []snapshot.Ref, places []int) error {
		return on.lookupAll(ctx, refs, func(i int, listing Listing, err error) { each(places[i], listing, err) })
	})
}

func (c *Client) lookupAll(ctx context.Context, refs []snapshot.Ref, each func(i int, listing Listing, err error)) error {
	const pageSize = 1024 // so many are read under one request's time limit
	for start := 0; start < len(refs); start += pageSize {
		page := refs[start:min(start+pageSize, len(refs))]
		n, err := c.prefetch(ctx, page...)
		if err == nil {
			err = n.unconfirmed
		}
		if err != nil {
			return err
		}
		for i, ref := range page {
			listing, err := c.lookup(ctx, n, ref)
			each(start+i, listing, err)
		}
	}
	return nil
}

func (c *Client) lookup(ctx context.Context, n *view, ref snapshot.Ref) (Listing, error) {
	claimed, current, err := c.pointedAt(ctx, n, ref.Name)
	record := current
	if err == nil && !ref.IsBare() {
		record, err = n.record(ctx, claimed.entry, ref)
	}
	if err != nil {
		return Listing{}, err
	}
	listing := claimed.list(record)
	if claimed.revokesName(current) {
		listing.Status = StatusRevoked
	} else if record.Version != 0 && current.Version > record.Version && !current.Revoked {
		listing.Waiting = &PendingUpdate{Version: current.Version, ManifestHash: current.Manifest.SHA256}
	}
	return listing, nil
}

// InspectWithoutENS reports from the registry alone, and trusts nothing anew.
// The entry is the one that this home has pinned, or else the only one of that name.
func (c *Client) InspectWithoutENS(ctx context.Context, ref snapshot.Ref) (*Report, error) {
	if c = c.For(ref.Name); c == c.team { // a team has no ENS
		return c.Inspect(ctx, ref)
	}
	n, err := newView(c.Conn.Locate(ctx, ref.Name))
	if err != nil {
		return nil, err
	}
	entry, pinned, err := c.pinnedEntry(ctx, n, ref.Name)
	if err != nil {
		return nil, err
	}
	if !pinned {
		switch publishers, err := n.publishers(ctx, ref.Name); {
		case err != nil:
			return nil, network.Unreachable(err)
		case len(publishers) == 0:
			return nil, c.Conn.NotPublished(ref.Name)
		case len(publishers) > 1:
			return nil, fmt.Errorf("%d publishers have an entry called %s, and only ENS says whose counts; leave out --no-ens", len(publishers), ref.Name)
		default:
			entry.Publisher = publishers[0]
		}
	}
	record, err := n.record(ctx, entry, ref)
	if err != nil {
		return nil, err
	}
	if record.Version == 0 {
		return nil, c.Conn.NotPublished(ref.String())
	}
	return c.report(ctx, list(entry, record))
}

// pinnedEntry returns the entry that this home takes a name to mean, if it has one.
func (c *Client) pinnedEntry(ctx context.Context, n *view, name string) (entry onchain.Entry, pinned bool, err error) {
	deployment, err := n.DeploymentID(ctx)
	if err != nil {
		return entry, false, network.Unreachable(err)
	}
	pin, err := c.pinOf(n, name, deployment)
	return onchain.Entry{Publisher: common.HexToAddress(pin.Publisher), Name: name}, pin.Publisher != "", err
}

// publishers lists whose entries have this name, in every registry that is trusted.
func (n *view) publishers(ctx context.Context, name string) (publishers []common.Address, err error) {
	if n.Registry != nil {
		if publishers, err = n.Registry.Publishers(ctx, name); err != nil {
			return nil, err
		}
	}
	for _, original := range n.Originals {
		if record, err := n.record(ctx, onchain.Entry{Publisher: original, Name: name}, snapshot.Ref{}); err != nil {
			return nil, err
		} else if record.Versions > 0 {
			publishers = append(publishers, original)
		}
	}
	return publishers, nil
}

package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// Report describes a version for a person. Its manifest matches its listing,
// but it may be revoked, so it is never enforced.
type Report struct {
	Listing
	// Manifest and Bytes are nil only for a revoked version that storage no longer serves.
	Manifest *manifest.Manifest `json:"manifest"`
	Bytes    []byte             `json:"-"`
}

// Inspect resolves a skill, and fetches its manifest from storage even if the
// home has a copy. A revoked version is a report with that status.
func (c *Client) Inspect(ctx context.Context, ref snapshot.Ref) (*Report, error) {
	skill, err := c.Resolve(ctx, ref)
	listing, known := listingOf(skill, err)
	if !known || err != nil && !errors.Is(err, snapshot.ErrRevoked) {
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

// InspectWithoutENS reports from the registry alone, and trusts nothing anew.
// The entry is the one that this home has pinned, or else the only one of that name.
func (c *Client) InspectWithoutENS(ctx context.Context, ref snapshot.Ref) (*Report, error) {
	n, err := c.locate(ctx, ref.Name)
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
			return nil, unreachable(err)
		case len(publishers) == 0:
			return nil, c.notPublished(ref.Name)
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
		return nil, c.notPublished(ref.String())
	}
	return c.report(ctx, list(entry, record))
}

// pinnedEntry returns the entry that this home takes a name to mean, if it has one.
func (c *Client) pinnedEntry(ctx context.Context, n *network, name string) (entry onchain.Entry, pinned bool, err error) {
	deployment, err := n.deployment(ctx)
	if err != nil {
		return entry, false, unreachable(err)
	}
	pin, err := c.pinOf(n, name, deployment)
	return onchain.Entry{Publisher: common.HexToAddress(pin.Publisher), Name: name}, pin.Publisher != "", err
}

// publishers lists whose entries have this name, in every registry that is trusted.
func (n *network) publishers(ctx context.Context, name string) (publishers []common.Address, err error) {
	if n.registry != nil {
		if publishers, err = n.registry.Publishers(ctx, name); err != nil {
			return nil, err
		}
	}
	for _, original := range n.originals {
		if record, err := n.record(ctx, onchain.Entry{Publisher: original, Name: name}, snapshot.Ref{}); err != nil {
			return nil, err
		} else if record.Versions > 0 {
			publishers = append(publishers, original)
		}
	}
	return publishers, nil
}

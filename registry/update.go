package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/internal/snapshot"
)

// Compare says how a newer version could loosen the one that is held.
func (c *Client) Compare(ctx context.Context, held, newer Listing) *PendingUpdate {
	return pendingUpdate(ctx, c.loadManifest, held, newer)
}

// NextVersion returns the version that an update of a name would bring into force,
// and the pin that would give way to it, if any. With acceptPublisher, that version
// may be of another entry than the pin's.
func (c *Client) NextVersion(ctx context.Context, name string, acceptPublisher bool) (next *Report, replaced *snapshot.Pin, err error) {
	skill, err := c.Resolve(ctx, snapshot.Ref{Name: name})
	listing, _ := listingOf(skill, err)
	if changed, ok := errors.AsType[*newPublisherError](err); ok && acceptPublisher {
		listing, replaced, err = changed.offered, &changed.known, nil
		if listing.Status == StatusRevoked {
			err = revoked(name, listing.Version)
		}
	} else if listing.Waiting != nil {
		replaced = &snapshot.Pin{Entry: listing.Entry, Version: listing.Version, Hash: listing.ManifestHash}
		skill, err = c.Resolve(ctx, snapshot.Ref{Name: name, Version: listing.Waiting.Version})
		listing, _ = listingOf(skill, err)
	}
	if err != nil {
		return nil, nil, err
	}
	m, _, err := c.loadManifest(ctx, listing)
	return &Report{Listing: listing, Manifest: m}, replaced, err
}

// Accept brings a version that a person has agreed to into force, though it is wider
// or, with newPublisher, of another entry than the one first seen. The consent is to
// that version's hash, and not to whatever is newest by now.
func (c *Client) Accept(ctx context.Context, version Listing, newPublisher bool) (*Skill, error) {
	skill, err := c.resolve(ctx, snapshot.Ref{Name: version.Name}, consent{hash: version.ManifestHash, publisher: newPublisher})
	if err == nil && (skill.listing.Waiting != nil || skill.listing.ManifestHash != version.ManifestHash) {
		return nil, fmt.Errorf("%s changed again while you were asked; run the command once more", version.Name)
	}
	return skill, err
}

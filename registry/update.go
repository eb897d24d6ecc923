package registry

import (
	"context"
	"errors"
	"fmt"

	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// ErrDeclined means that consent was needed, and not given.
var ErrDeclined = errors.New("you did not agree; to agree without being asked, add --yes")

// UpdateOptions say what [Client.Update] may accept.
type UpdateOptions struct {
	// AcceptPublisher lets the name mean another entry than the one first seen.
	AcceptPublisher bool
	// Checkout, if set, holds a lock file whose skills are kept in step.
	Checkout string
	// Show, if set, is told what would change, for each version that is replaced.
	Show func(*Difference)
	// Confirm is asked about the version in force and the wider one that waits.
	Confirm func(Listing) bool
	// Moved, if set, is told of each folder that was replaced, and of the
	// generated folders that went with the old version.
	Moved func(dir string, dropped []string)
}

// Update brings the version that ENS points at into force, and into every folder
// that the skill is installed in. It returns the offer, if anything had to move.
func (c *Client) Update(ctx context.Context, name string, opts UpdateOptions) (*Skill, *Offer, error) {
	unlock, err := c.lockInstalls(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	lock := &skills.Lock{}
	if opts.Checkout != "" {
		if lock, err = skills.ReadLock(opts.Checkout); err != nil {
			return nil, nil, err
		}
	}
	m, err := c.planMove(ctx, name, opts.AcceptPublisher)
	if err != nil {
		return nil, nil, err
	}
	offer := c.showMove(ctx, m, opts.Show)
	if offer != nil && len(offer.Widening) > 0 && !opts.Confirm(Listing{Name: name, Version: m.replaced[0].Version, Waiting: offer}) {
		return nil, offer, fmt.Errorf("%s stays at version %d: %w", name, m.replaced[0].Version, ErrDeclined)
	}

	var skill *Skill
	dropped := c.generatedIn(m.placements)
	err = c.place(m.placements, func() (err error) {
		// Consent is to the hash that was shown, not to whatever is newest by now.
		skill, err = c.resolve(ctx, snapshot.Ref{Name: name}, consent{hash: m.to.ManifestHash, publisher: m.stranger})
		if err == nil && (skill.listing.Waiting != nil || skill.listing.ManifestHash != m.to.ManifestHash) {
			return fmt.Errorf("%s changed again while you were asked; run the command once more", name)
		}
		return err
	})
	if err != nil {
		return nil, offer, err
	}
	n, err := c.locate(ctx, name)
	if err != nil {
		return nil, offer, err
	}
	for i, p := range m.placements {
		if lock.Find(p.dir) >= 0 {
			lock.Set(p.record(), n.chainID, lowerHex(n.address))
		}
		if opts.Moved != nil && !p.whole {
			opts.Moved(p.dir, dropped[i])
		}
	}
	return skill, offer, lock.Write()
}

// listingOf returns the version that a resolve selected, even if it then failed.
func listingOf(skill *Skill, err error) (Listing, bool) {
	var failed *VersionError
	switch {
	case err == nil:
		return skill.listing, true
	case errors.As(err, &failed):
		return failed.Listing, true
	}
	return Listing{}, false
}

// Known returns the names that this home has pinned on the network.
func (c *Client) Known(ctx context.Context) ([]string, error) {
	if ready, err := c.localReady(); !ready {
		return nil, err
	}
	n, err := c.locate(ctx, "")
	if err != nil {
		return nil, err
	}
	deployment, err := n.deployment(ctx)
	if err != nil {
		return nil, unreachable(err)
	}
	return c.snapshots.Pinned(deployment)
}

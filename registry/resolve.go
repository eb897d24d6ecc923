package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// consent is what a person has agreed to, beyond what this home already trusts.
type consent struct {
	// hash is a version that may come into force though it is wider.
	hash storage.Hash
	// publisher lets that version be another entry's than the one first seen.
	publisher bool
}

// Resolve asks the network for the version of a skill that is in force in this
// home, checks it, and saves the answer for the home's guards.
func (c *Client) Resolve(ctx context.Context, ref snapshot.Ref) (*Skill, error) {
	return c.resolve(ctx, ref, consent{})
}

// check makes every trust check. No failed or empty look-up is read as consent.
// Every resolve comes here, through batch.go, which only locks, reads ahead and saves.
func (c *Client) check(ctx context.Context, n *view, load loader, ref snapshot.Ref, agreed consent) (*Skill, error) {
	// ENS and the registry agree on a version.
	claimed, current, err := c.pointedAt(ctx, n, ref.Name)
	if err != nil {
		return nil, err
	}

	// The entry is the one first seen for this name, and its version has not gone back.
	pin, err := c.checkPin(n, claimed, current.Deployment, agreed)
	if changed, ok := errors.AsType[*newPublisherError](err); ok {
		changed.offered = claimed.list(current)
	}
	if err != nil {
		return nil, err
	}

	// A pin selects its own version. A bare name follows ENS, unless that widens it or it is installed.
	chosen, waiting := current, (*PendingUpdate)(nil)
	switch {
	case !ref.IsBare():
		if chosen, err = n.record(ctx, claimed.entry, ref); err == nil && (chosen.Version == 0 || ref.Version > current.Version) {
			err = snapshot.Refuse(ErrNotFound, "%s is not published; the newest version is %d", ref, current.Version)
		}
	case pin.Version != 0 && (pin.Hash != claimed.hash || pin.Held && pin.Version != claimed.version) && agreed.hash != claimed.hash && !claimed.revokesName(current):
		chosen, waiting, err = followOrHold(ctx, n, load, claimed.entry, pin, current)
	}
	if err != nil {
		return nil, err
	}
	listing := claimed.list(chosen)
	listing.Waiting = waiting

	// Neither the registry nor ENS has revoked it.
	if chosen.Revoked || claimed.revokesName(current) {
		listing.Status = StatusRevoked
		return nil, &versionError{listing, revoked(ref.Name, chosen.Version)}
	}

	// The bytes match the storage root and the hash, parse strictly, and name this skill.
	m, fetched, err := load(ctx, listing)
	if err != nil {
		return nil, &versionError{listing, err}
	}

	if ref.IsBare() && pin.Version != chosen.Version {
		pin.Version, pin.Hash = chosen.Version, listing.ManifestHash
		if err := c.snapshots.WritePin(current.Deployment, ref.Name, pin); err != nil {
			return nil, err
		}
	}
	return &Skill{listing: listing, manifest: m, fetched: fetched}, nil
}

// pointedAt returns what ENS says of a name, and the version that it points at.
func (c *Client) pointedAt(ctx context.Context, n *view, name string) (claimed claim, current onchain.Record, err error) {
	claimed, err = n.readClaim(ctx, name)
	if errors.Is(err, errNoClaim) {
		return claimed, current, c.Conn.NotPublished(name)
	} else if err != nil {
		return claimed, current, err
	}

	// The registry that ENS names is the one configured, on the configured chain.
	if !claimed.trusted(n) {
		return claimed, current, c.distrust(n, claimed)
	}

	// The entry lists what ENS points at. An entry's id holds the name, so ENS
	// cannot point at another skill's.
	current, err = n.record(ctx, claimed.entry, snapshot.Ref{Version: claimed.version})
	if err != nil {
		return claimed, current, err
	}
	if current.Version != claimed.version || current.Manifest.SHA256 != claimed.hash || current.Manifest.Root != claimed.root && !claimed.original {
		return claimed, current, snapshot.Refuse(ErrTampered, "ENS gives version %d of %s the hash %s and the storage key %s, which the registry does not list for %s",
			claimed.version, name, claimed.hash, claimed.root, claimed.entry.Publisher)
	}
	return claimed, current, nil
}

func revoked(name string, version uint32) *snapshot.Refusal {
	if snapshot.IsAdopted(name) {
		return snapshot.Refuse(ErrRevoked, "you have revoked version %d of %s, for good; only other files can run under that name", version, name)
	}
	if team.IsSkill(name) {
		return snapshot.Refuse(ErrRevoked, "the team has revoked version %d of %s, for good; only another version can run", version, name)
	}
	return snapshot.Refuse(ErrRevoked, "version %d of %s was revoked by its publisher, for good; only another version can run", version, name)
}

func (c *Client) distrust(n *view, claimed claim) error {
	name := claimed.entry.Name
	switch {
	case claimed.original:
		return snapshot.Refuse(ErrTampered, "%s has the records of the original ClawGuard, in the registry %s; if you trust that, list it in CLAWGUARD_ORIGINAL_REGISTRIES",
			name, claimed.registry)
	case n.Registry == nil:
		return c.Conn.NoRegistry(n.ChainID)
	}
	return snapshot.Refuse(ErrTampered, "ENS says that %s is in the registry %s on chain %d, but this home trusts %s on chain %d; if you trust the first, select it with --network or REGISTRY_ADDRESS",
		name, claimed.registry, claimed.chainID, n.Address, n.ChainID)
}

// newPublisherError is a name whose entry this home cannot vouch for, as it pinned
// another, or its pin is damaged.
type newPublisherError struct {
	error
	known   snapshot.Pin
	offered Listing
}

func (e *newPublisherError) Unwrap() error { return e.error }

// checkPin holds a claim against this home's pin, and advances the pin.
func (c *Client) checkPin(n *view, claimed claim, deployment storage.Hash, agreed consent) (snapshot.Pin, error) {
	name := claimed.entry.Name
	known, err := c.pinOf(n, name, deployment)
	if err != nil && !errors.Is(err, durable.ErrDamaged) {
		return known, err
	}
	pin := known
	if pin.Entry != claimed.entry.ID() {
		if !pin.Entry.IsZero() {
			err = snapshot.Refuse(ErrTampered, "%s was first seen from the publisher %s, and now points at %s; if you trust that, run `clawguard update --accept-publisher %[1]s`",
				name, pin.Publisher, lowerHex(claimed.entry.Publisher))
		}
		if err != nil && agreed != (consent{hash: claimed.hash, publisher: true}) {
			return pin, &newPublisherError{error: err, known: known}
		}
		if errors.Is(err, durable.ErrDamaged) { // an installed skill must not start to follow new versions
			installs, unread := c.snapshots.Installed(name)
			pin.Held = unread != nil || slices.ContainsFunc(installs, func(in snapshot.Install) bool { return in.Deployment == deployment })
		}
		held := pin.Held
		pin = pinFor(n, claimed)
		pin.Held = held
	}
	if claimed.version < pin.Seen {
		pointer := "ENS"
		if n.Team != nil {
			pointer = "the team's hub"
		}
		return pin, snapshot.Refuse(ErrTampered, "%s has gone back from version %d of %s to version %d; its publisher can mend that by publishing again",
			pointer, pin.Seen, name, claimed.version)
	}
	pin.Seen = claimed.version
	if pin == known {
		return pin, nil
	}
	return pin, c.snapshots.WritePin(deployment, name, pin)
}

// pinFor returns the pin of an entry that is seen for the first time.
func pinFor(n *view, claimed claim) snapshot.Pin {
	return snapshot.Pin{ChainID: n.ChainID, Registry: lowerHex(claimed.registry), Entry: claimed.entry.ID(), Publisher: lowerHex(claimed.entry.Publisher)}
}

// pinOf returns a name's pin. One made while the home knew only the original's
// registries still counts, so that a name which moves to ours is a new entry.
func (c *Client) pinOf(n *view, name string, deployment storage.Hash) (snapshot.Pin, error) {
	if pin, err := c.snapshots.Pin(deployment, name); err != nil || !pin.Entry.IsZero() {
		return pin, err
	}
	return c.snapshots.Pin(network.OriginalDeployment(n.ChainID), name)
}

// followOrHold returns the version that ENS points at or, if that is wider or the
// skill is installed, the pinned one and the update that waits.
func followOrHold(ctx context.Context, n *view, load loader, entry onchain.Entry, pin snapshot.Pin, current onchain.Record) (onchain.Record, *PendingUpdate, error) {
	held, err := n.record(ctx, entry, snapshot.Ref{Version: pin.Version})
	switch {
	case err != nil:
		return held, nil, err
	case held.Manifest.SHA256 != pin.Hash:
		return held, nil, snapshot.Refuse(ErrTampered, "this home pinned version %d of %s as %s, which the registry does not list", pin.Version, entry.Name, pin.Hash)
	case held.Revoked && current.Revoked:
		return current, nil, nil
	case pin.Held && current.Revoked:
		return held, nil, nil
	case pin.Held:
		return held, pendingUpdate(ctx, load, list(entry, held), list(entry, current)), nil
	}
	widening, err := howWider(ctx, load, list(entry, held), list(entry, current))
	switch {
	case err != nil:
		return held, nil, err
	case len(widening) == 0:
		return current, nil, nil
	case current.Revoked:
		return held, nil, nil
	}
	return held, &PendingUpdate{Version: current.Version, ManifestHash: current.Manifest.SHA256, Widening: widening}, nil
}

func howWider(ctx context.Context, load loader, held, newer Listing) ([]string, error) {
	next, _, err := load(ctx, newer)
	if err != nil {
		return nil, err
	}
	old, _, err := load(ctx, held)
	if refusal := (*snapshot.Refusal)(nil); errors.As(err, &refusal) {
		return []string{fmt.Sprintf("cannot be compared with version %d, whose manifest is lost", held.Version)}, nil
	} else if err != nil {
		return nil, err
	}
	return policy.Widening(&old.Declaration, &next.Declaration), nil
}

// pendingUpdate describes a newer version of an installed skill, which runs on
// even if that version cannot be fetched.
func pendingUpdate(ctx context.Context, load loader, held, newer Listing) *PendingUpdate {
	widening, err := howWider(ctx, load, held, newer)
	if err != nil {
		widening = []string{"cannot be compared: " + err.Error()}
	}
	return &PendingUpdate{Version: newer.Version, ManifestHash: newer.ManifestHash, Widening: append([]string{}, widening...)}
}

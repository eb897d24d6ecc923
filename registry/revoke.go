package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// ensTimeout is how long a hung ENS endpoint may hold up a revocation.
const ensTimeout = 5 * time.Second

// Revocation is the result of [Client.Revoke].
type Revocation struct {
	Name string `json:"name"`
	// Version is the one revoked or, with All, the newest of them.
	Version uint32 `json:"version"`
	All     bool   `json:"all"`
	Status  string `json:"status"`
	// Transactions is empty if it had been revoked before.
	Transactions []storage.Hash `json:"transactions"`
}

// Revoke permanently withdraws every version so far of a bare name, or the one
// version that ref selects. Guards in this home obey at once.
func (c *Client) Revoke(ctx context.Context, ref snapshot.Ref) (*Revocation, error) {
	if c = c.For(ref.Name); c == c.team {
		return c.revokeInTeam(ctx, ref)
	}
	n, err := newView(c.Conn.Connect(ctx, ref.Name))
	if err != nil {
		return nil, err
	}
	w, err := c.startWriting(ctx, n, ref.Name)
	if err != nil {
		return nil, err
	}
	defer w.unlock()
	// Trouble with ENS must not stop the revocation in the registry.
	limited, cancel := context.WithTimeout(ctx, ensTimeout)
	claimed, ensErr := w.readClaim(limited, ref.Name)
	cancel()
	ensErr = cmp.Or(c.settings.Network.NeedENS(), ensErr)
	entry, record, err := c.entryToRevoke(ctx, w, ref, claimed)
	if err != nil {
		return nil, err
	}

	result := &Revocation{Name: ref.Name, Version: record.Version, All: ref.IsBare(), Status: StatusRevoked, Transactions: []storage.Hash{}}
	var receipt *types.Receipt
	switch {
	case record.Owner != w.send.Main.Address():
		// Whoever holds the name, but not the entry, can still withdraw it in ENS.
		if !result.All || w.Names.CheckControl(ctx, ref.Name, w.send.ENS.Address()) != nil {
			return nil, fmt.Errorf("the registry entry of %s belongs to %s, and this key is %s", ref.Name, record.Owner, w.send.Main.Address())
		}
	case result.All && record.RevokedThrough < record.Versions:
		c.Conn.Progressf("revoking all %d versions in the registry", record.Versions)
		receipt, err = w.Registry.RevokeAll(ctx, w.send.Main, entry)
	case !record.Revoked:
		c.Conn.Progressf("revoking version %d in the registry", record.Version)
		receipt, err = w.Registry.Revoke(ctx, w.send.Main, entry, record.Version)
	}
	if err != nil {
		return nil, network.Unreachable(fmt.Errorf("revoking %s: %w", ref, err))
	}
	if receipt != nil {
		result.Transactions = network.Hashes(receipt)
	}
	localErr := c.denyHere(ctx, ref, entry, record, record.Owner == w.send.Main.Address())

	if errors.Is(ensErr, errNoClaim) || errors.Is(ensErr, ErrTampered) {
		ensErr = nil // nobody can resolve such a name
	} else if ensErr == nil && claimed.entry == entry && claimed.names(w.view) && (result.All || claimed.hash == record.Manifest.SHA256) {
		c.Conn.Progressf("marking %s as revoked in ENS", ref.Name)
		var receipts []*types.Receipt
		receipts, ensErr = w.Names.SetTexts(ctx, w.send.ENS, ref.Name, map[string]string{keyStatus: StatusRevoked})
		result.Transactions = append(result.Transactions, network.Hashes(receipts...)...)
	}
	if ensErr != nil {
		if record.Owner == w.send.Main.Address() {
			ensErr = fmt.Errorf("%s is revoked in the registry, which every guard obeys, but not marked so in ENS; run the command again: %w", ref, ensErr)
		}
		return nil, network.Unreachable(ensErr)
	}
	c.learnRevoked(ctx, list(entry, record))
	return result, localErr
}

// entryToRevoke prefers an entry that the key owns: the one that ENS names, the
// one that this home pinned, or the key's own.
func (c *Client) entryToRevoke(ctx context.Context, w *writer, ref snapshot.Ref, claimed claim) (entry onchain.Entry, record onchain.Record, err error) {
	own := onchain.Entry{Publisher: w.send.Main.Address(), Name: ref.Name}
	var candidates []onchain.Entry
	if claimed.names(w.view) {
		candidates = append(candidates, claimed.entry)
	}
	if pinned, ok, _ := c.pinnedEntry(ctx, w.view, ref.Name); ok && !w.TrustsOriginal(pinned.Publisher) { // only a hint
		candidates = append(candidates, pinned)
	}
	for _, candidate := range append(candidates, own) {
		found, err := w.record(ctx, candidate, ref)
		if err != nil {
			return entry, record, err
		}
		if found.Versions > 0 && found.Owner == own.Publisher {
			entry, record = candidate, found
			break
		}
		if candidate == claimed.entry {
			entry, record = candidate, found
		}
	}
	switch {
	case record.Versions == 0 && claimed.original:
		err = fmt.Errorf("%s was published by the original ClawGuard, whose skills are only read; set its clawguard.status to REVOKED in ENS", ref.Name)
	case record.Versions == 0:
		err = c.Conn.NotPublished(ref.Name)
	case record.Version == 0:
		err = snapshot.Refuse(ErrNotFound, "%s is not published; the newest version is %d", ref, record.Versions)
	}
	return entry, record, err
}

// denyHere makes this home's guards deny what was just revoked, with no look-up.
func (c *Client) denyHere(ctx context.Context, ref snapshot.Ref, entry onchain.Entry, record onchain.Record, inRegistry bool) error {
	unlock, err := c.snapshots.Lock(ctx, ref.Name)
	if err != nil {
		return err
	}
	defer unlock()
	record.Revoked = inRegistry
	if inRegistry && ref.IsBare() {
		record.RevokedThrough = record.Versions
	}
	if _, err := c.addRevocations(entry, record); err != nil {
		return err
	}
	now := c.snapshots.Now()
	err = c.snapshots.Amend(ref.Name, func(snap *snapshot.Snapshot) {
		if snap.Deployment == record.Deployment && (ref.IsBare() || snap.Hash == record.Manifest.SHA256) {
			snap.Refusal, snap.Asked = revoked(ref.Name, snap.Version), now
		}
	})
	if err != nil {
		return err
	}
	return c.snapshots.Write(ref, snapshot.Snapshot{Deployment: record.Deployment, Version: record.Version, Hash: record.Manifest.SHA256,
		Refusal: revoked(ref.Name, record.Version), Asked: now})
}

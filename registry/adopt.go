package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// AdoptNew is [Client.Adopt] for many names, with the same steps in the same order, each taken for
// all at once. It passes over a name that has a version already, and returns the listings of the others.
// After an error, [Client.Adopt] finishes the job for each.
func (c *Client) AdoptNew(ctx context.Context, packed map[string]*manifest.Package) (map[string]Listing, error) {
	c = c.local
	if err := c.Conn.DeployLocal(ctx); err != nil {
		return nil, err
	}
	n, err := c.connectToWrite(ctx, "")
	if err != nil {
		return nil, err
	}
	send, err := c.Conn.Senders(ctx, n.Chains)
	if err != nil {
		return nil, err
	}
	drafts, err := n.firstVersions(ctx, send.Main, packed)
	if err != nil || len(drafts) == 0 {
		return nil, err
	}
	var archives, manifests [][]byte
	pins := map[string]snapshot.Pin{}
	for _, d := range drafts {
		archives, manifests = append(archives, d.packed.Archive), append(manifests, d.packed.Bytes)
		pin := pinFor(n, d.next) // a new entry has no pin to be held against
		pin.Version, pin.Hash, pin.Seen = d.next.version, d.next.hash, d.next.version
		pins[d.name] = pin
	}
	_, err = c.Conn.Upload(ctx, send.Main, slices.Concat(archives, manifests)...)
	if err == nil {
		err = c.snapshots.WriteManifest(manifests...)
	}
	if err == nil {
		err = c.registerAll(ctx, n, send.Main, drafts)
	}
	if err == nil {
		err = c.snapshots.WritePins(drafts[0].newest.Deployment, pins)
	}
	if err != nil {
		return nil, err
	}
	listings := map[string]Listing{}
	for _, d := range drafts {
		listings[d.name] = d.listing(send.Main.Address())
	}
	return listings, nil
}

// firstVersions drafts those of the skills that the registry has never had. So nothing of them can have been revoked.
func (n *view) firstVersions(ctx context.Context, sender *chain.Sender, packed map[string]*manifest.Package) (drafts []*draft, _ error) {
	var queries []onchain.Query
	for _, name := range slices.Sorted(maps.Keys(packed)) {
		if !snapshot.IsAdopted(name) {
			return nil, fmt.Errorf("%s is not the name of an adopted skill", name)
		}
		queries = append(queries, onchain.Query{Entry: onchain.Entry{Publisher: sender.Address(), Name: name}})
	}
	records, err := n.Registry.Records(ctx, queries)
	for i, newest := range records {
		if entry := queries[i].Entry; newest.Versions == 0 {
			d := &draft{name: entry.Name, packed: packed[entry.Name], ref: storage.RefOf(packed[entry.Name].Bytes), newest: newest}
			d.next = claim{chainID: n.ChainID, registry: n.Address, entry: entry, version: 1, hash: d.packed.Hash, root: d.ref.Root}
			drafts = append(drafts, d)
		}
	}
	return drafts, err
}

// registerAll appends the versions to the registry, and then points ENS at them.
func (c *Client) registerAll(ctx context.Context, n *view, sender *chain.Sender, drafts []*draft) error {
	var txs []chain.Tx
	records := map[string]map[string]string{}
	for _, d := range drafts {
		txs, records[d.name] = append(txs, n.Registry.PublishTx(d.next.entry, d.next.version, d.ref)), d.next.texts()
	}
	at, err := c.Conn.Addresses(n.ChainID)
	if err != nil {
		return err
	}
	pointing, err := onchain.DevNameTxs(ctx, sender, at.ENSRegistry, c.settings.Network.Parent, records)
	if err != nil {
		return err
	}
	return sender.SendEmbedded(ctx, append(txs, pointing...))
}

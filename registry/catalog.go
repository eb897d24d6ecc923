package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// pageSize is how many names of a list are read at once, under one request's time limit.
const pageSize = 1024

// The values of [Listing.Status] that only an [Item] can have.
const (
	StatusLinked = "LINKED"
	// StatusUnconfirmed is a skill that the network does not vouch for; Problem says why.
	StatusUnconfirmed = "UNCONFIRMED"
)

// Item is one line of a list of skills. Its listing is what the chain says: no
// manifest is fetched for it, so a waiting offer does not say whether it is wider.
type Item struct {
	Listing
	// Folder is set in the list of installed skills.
	Folder string `json:"folder,omitempty"`
	// Installed is the version that this home has pinned by installing it.
	Installed uint32 `json:"installed,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

// Installed lists this home's installed skills, by name. If the network cannot
// be asked, they come unconfirmed, with the error.
func (c *Client) Installed(ctx context.Context) ([]*Item, error) {
	installs, err := c.snapshots.Installs()
	if err != nil {
		return nil, err
	}
	installs = present(installs)
	slices.SortStableFunc(installs, func(a, b snapshot.Install) int { return strings.Compare(a.Name, b.Name) })
	var names []string
	var refs []snapshot.Ref
	for _, in := range installs {
		if !in.Linked {
			names, refs = append(names, in.Name), append(refs, snapshot.Ref{Name: in.Name, Version: in.Version})
		}
	}
	var n *network
	if len(names) > 0 {
		n, err = c.survey(ctx, slices.Compact(names), refs)
	}
	items := make([]*Item, len(installs))
	for i, in := range installs {
		item := &Item{Listing: Listing{Name: in.Name, Version: in.Version, Status: StatusUnconfirmed, Entry: in.Entry, ManifestHash: in.Hash}, Folder: in.Dir, Installed: in.Version}
		if items[i] = item; in.Linked {
			item.Status = StatusLinked
		} else if err == nil {
			if listing, problem := c.listInstall(ctx, n, in); problem != nil {
				item.Problem = problem.Error()
			} else {
				item.Listing, item.Problem = listing, c.editIn(in)
			}
		}
	}
	return items, err
}

// editIn says how an installed folder differs from its version, if it does.
func (c *Client) editIn(in snapshot.Install) string {
	var changes []manifest.Change
	m, err := c.snapshots.Manifest(in.Hash)
	if err == nil {
		changes, err = m.CompareCopy(in.Dir)
	}
	if err != nil {
		return fmt.Sprintf("the folder cannot be checked for edits (%s)", err)
	}
	if edits := withoutClutter(changes); len(edits) > 0 {
		return fmt.Sprintf("the folder has been edited (%.200q is %s; `clawguard verify` on it shows more)", edits[0].Path, edits[0].Kind)
	}
	return ""
}

func (c *Client) listInstall(ctx context.Context, n *network, in snapshot.Install) (Listing, error) {
	claimed, current, err := c.pointedAt(ctx, n, in.Name)
	switch {
	case err != nil:
		return Listing{}, err
	case current.Deployment != in.Deployment:
		return Listing{}, errors.New("it was installed from another registry")
	case claimed.entry.ID() != in.Entry:
		return Listing{}, fmt.Errorf("the name now points at another publisher, %s", lowerHex(claimed.entry.Publisher))
	}
	record, err := n.record(ctx, claimed.entry, snapshot.Ref{Version: in.Version})
	if err != nil {
		return Listing{}, err
	}
	listing := claimed.list(record)
	if claimed.revokesName(current) {
		listing.Status = StatusRevoked
	} else if current.Version > in.Version && !current.Revoked {
		listing.Waiting = &Offer{Version: current.Version, ManifestHash: current.Manifest.SHA256}
	}
	return listing, nil
}

// Published lists, by name, the version that ENS points at of each skill whose
// name or description holds the query, in any case. It pins nothing.
func (c *Client) Published(ctx context.Context, query string) ([]*Item, error) {
	if ready, err := c.localReady(); !ready {
		return nil, err
	}
	n, err := c.connect(ctx, "")
	if err != nil {
		return nil, err
	}
	entries, err := n.registry.Entries(ctx)
	if err != nil {
		return nil, unreachable(fmt.Errorf("listing the registry: %w", err))
	}
	var names []string
	for _, entry := range entries {
		if ref, err := c.ParseRef(entry.Name); err == nil && ref == (snapshot.Ref{Name: entry.Name}) {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	var items []*Item
	for some := range slices.Chunk(slices.Compact(names), pageSize) {
		if some, err = c.matching(ctx, n, some, strings.ToLower(query)); err == nil && len(some) > 0 {
			items, err = c.appendPublished(ctx, items, some)
		}
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c *Client) appendPublished(ctx context.Context, items []*Item, names []string) ([]*Item, error) {
	refs := make([]snapshot.Ref, len(names))
	for i, name := range names {
		refs[i].Name = name
	}
	n, err := c.survey(ctx, names, refs)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		listing, err := c.listNewest(ctx, n, name)
		if errors.Is(err, snapshot.ErrUnreachable) {
			return nil, err
		} else if err != nil {
			continue // anyone can make an entry, but ENS does not point at this name's
		}
		item := &Item{Listing: listing}
		switch pin, err := c.snapshots.Pin(listing.deployment, name); {
		case err != nil:
			item.Status, item.Problem = StatusUnconfirmed, err.Error()
		case !pin.Entry.IsZero() && pin.Entry != listing.Entry:
			item.Status, item.Problem = StatusUnconfirmed, "this home first saw it from another publisher, "+pin.Publisher
		case pin.Held:
			if item.Installed = pin.Version; pin.Version < listing.Version && listing.Status == StatusActive {
				item.Waiting = &Offer{Version: listing.Version, ManifestHash: listing.ManifestHash}
			}
		}
		items = append(items, item)
	}
	return items, nil
}

// matching returns the names that hold the query, or whose descriptions do.
func (c *Client) matching(ctx context.Context, n *network, names []string, query string) ([]string, error) {
	if query == "" {
		return names, nil
	}
	found, err := n.names.TextsOf(ctx, names, keyDescription)
	if err != nil {
		return nil, unreachable(fmt.Errorf("reading ENS: %w", err))
	}
	var matches []string
	for i, name := range names {
		// Every name has the parent, which counts only where the query asks for it.
		if !strings.Contains(query, ".") {
			name = strings.TrimSuffix(name, "."+c.settings.Network.Parent)
		}
		if strings.Contains(name, query) || strings.Contains(strings.ToLower(found[i].Texts[keyDescription]), query) {
			matches = append(matches, names[i])
		}
	}
	return matches, nil
}

// newest describes the version that ENS points at. It pins nothing, and does not
// hold the entry against this home's pin. The network may come with an error.
func (c *Client) newest(ctx context.Context, name string) (*network, Listing, error) {
	n, err := c.survey(ctx, []string{name}, []snapshot.Ref{{Name: name}})
	if err != nil {
		return nil, Listing{}, err
	}
	listing, err := c.listNewest(ctx, n, name)
	return n, listing, err
}

func (c *Client) listNewest(ctx context.Context, n *network, name string) (Listing, error) {
	claimed, current, err := c.pointedAt(ctx, n, name)
	if err != nil {
		return Listing{}, err
	}
	listing := claimed.list(current)
	if claimed.revokesName(current) {
		listing.Status = StatusRevoked
	}
	return listing, nil
}

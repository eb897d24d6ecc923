package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// The statuses that only an [Item] can have.
const (
	StatusLinked = "LINKED"
	// StatusUnconfirmed is a skill that the network does not vouch for; Problem says why.
	StatusUnconfirmed = "UNCONFIRMED"
)

// Item is one line of a list of skills. Its listing is what the chain says, and no
// manifest has been checked against it. Only in a list of published skills does a waiting update say whether it is wider.
type Item struct {
	registry.Listing
	// Folder is set in the list of installed skills.
	Folder string `json:"folder,omitempty"`
	// Installed is the version that this home has pinned by installing it.
	Installed uint32 `json:"installed,omitempty"`
	// InForce is set in the list of published skills, for a name that this home has used.
	InForce *InForce `json:"inForce,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

// confirm holds each install against the network. That of a copy has only a name, a folder and a hash.
func confirm(ctx context.Context, c *registry.Client, installs []snapshot.Install) (items []*Item, _ error) {
	var refs []snapshot.Ref
	var places []int // of those that the network is asked about
	for i, in := range installs {
		item := &Item{Listing: registry.Listing{Name: in.Name, Version: in.Version, Status: StatusLinked, Entry: in.Entry, ManifestHash: in.Hash}, Folder: in.Dir, Installed: in.Version}
		items = append(items, item)
		if in.Linked {
			continue
		}
		if pin, ok := confirmedPin(c, in); ok {
			item.Status, item.Deployment, item.Publisher = registry.StatusActive, in.Deployment, common.HexToAddress(pin.Publisher)
			item.Owner = item.Publisher
			continue
		}
		ref := snapshot.Ref{Name: in.Name, Version: in.Version}
		if in.Version == 0 {
			ref.Hash = in.Hash
		}
		item.Status, places, refs = StatusUnconfirmed, append(places, i), append(refs, ref)
	}
	err := c.Lookup(ctx, refs, func(i int, listing registry.Listing, err error) {
		switch item, in := items[places[i]], installs[places[i]]; {
		case err != nil:
			item.Problem = err.Error()
		case in.Version != 0 && listing.Deployment != in.Deployment:
			item.Problem = "it was installed from another registry; select that one with --network, or `clawguard remove` the skill"
		case in.Version != 0 && listing.Entry != in.Entry:
			item.Problem = "the name now points at another publisher, " + lowerHex(listing.Publisher) +
				"; if you trust that one, run `clawguard update --accept-publisher " + in.Name + "`"
		default:
			item.Listing = listing
		}
	})
	return items, err
}

// confirmedPin returns the pin of an adopted skill that was confirmed on the local chain as that is now.
func confirmedPin(c *registry.Client, in snapshot.Install) (pin snapshot.Pin, ok bool) {
	if store := c.Conn.Snapshots; snapshot.IsAdopted(in.Name) && store.IsCurrent(snapshot.Ref{Name: in.Name, Hash: in.Hash}, nil) {
		pin, _ = store.Pin(in.Deployment, in.Name) // without one, the network is asked
	}
	return pin, !pin.Entry.IsZero() && pin.Entry == in.Entry
}

// editIn says how an installed folder differs from its version, if it does.
func editIn(c *registry.Client, in snapshot.Install) string {
	var changes []manifest.Change
	m, err := c.Conn.Snapshots.Manifest(in.Hash)
	if err == nil {
		changes, err = c.Conn.Snapshots.Changes(in.Name, m, in.Dir)
	}
	if err != nil {
		return fmt.Sprintf("the folder cannot be checked for edits (%s)", err)
	}
	if edits := withoutClutter(changes); len(edits) > 0 {
		return fmt.Sprintf("the folder has been edited (%.200q is %s; `clawguard diff` on it shows more)", edits[0].Path, edits[0].Kind)
	}
	return ""
}

// search returns the registry's names that hold the query, or whose descriptions do.
func search(ctx context.Context, c *registry.Client, query string) (refs []snapshot.Ref, _ error) {
	if exists, err := c.Conn.Exists(); !exists {
		return nil, err
	}
	n, err := c.Conn.Connect(ctx, "")
	if err != nil {
		return nil, err
	}
	if n.Team != nil {
		return searchTeam(n.Team, query), nil
	}
	entries, err := n.Registry.Entries(ctx)
	if err != nil {
		return nil, network.Unreachable(fmt.Errorf("listing the registry: %w", err))
	}
	var names []string
	for _, entry := range entries {
		if ref, err := c.ParseRef(entry.Name); err == nil && ref == (snapshot.Ref{Name: entry.Name}) && !snapshot.IsAdopted(ref.Name) && !team.IsSkill(ref.Name) {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	const pageSize = 1024 // so many are read under one request's time limit
	for page := range slices.Chunk(slices.Compact(names), pageSize) {
		found := make([]ens.Records, len(page))
		if query != "" {
			if found, err = n.Names.TextsOf(ctx, page, "description"); err != nil {
				return nil, network.Unreachable(fmt.Errorf("reading ENS: %w", err))
			}
		}
		for i, name := range page {
			if matches(query, name, c.Conn.Settings.Network.Parent, found[i].Texts["description"]) {
				refs = append(refs, snapshot.Ref{Name: name})
			}
		}
	}
	return refs, nil
}

func searchTeam(state *team.State, query string) (refs []snapshot.Ref) {
	for _, id := range slices.Sorted(maps.Keys(state.Skills)) {
		name, versions := id+"."+team.Parent, state.Skills[id].Versions
		if matches(query, name, team.Parent, versions[len(versions)-1].Description) {
			refs = append(refs, snapshot.Ref{Name: name})
		}
	}
	return refs
}

func matches(query, name, parent, description string) bool {
	// Every name has the parent, which counts only where the query asks for it.
	if !strings.Contains(query, ".") {
		name = strings.TrimSuffix(name, "."+parent)
	}
	return strings.Contains(name, query) || strings.Contains(strings.ToLower(description), query)
}

// AddBadges fills in the badges of the items that the network vouches for.
func AddBadges(ctx context.Context, c *registry.Client, items []*Item) error {
	var listings []*registry.Listing
	for _, item := range items {
		if item.Status == registry.StatusActive || item.Status == registry.StatusRevoked {
			listings = append(listings, &item.Listing)
		}
	}
	return c.Badges(ctx, listings...)
}

// Known returns the published names that this home has pinned on its network, and in its team.
func Known(ctx context.Context, c *registry.Client) ([]string, error) {
	own, ownErr := pinnedOn(ctx, c)
	teams, teamErr := pinnedOn(ctx, c.For("."+team.Parent))
	return append(own, teams...), errors.Join(ownErr, teamErr)
}

func pinnedOn(ctx context.Context, c *registry.Client) ([]string, error) {
	if ready, err := c.Conn.Exists(); !ready {
		return nil, err
	}
	n, err := c.Conn.Locate(ctx, "")
	if err != nil {
		return nil, err
	}
	deployment, err := n.DeploymentID(ctx)
	if err != nil {
		return nil, network.Unreachable(err)
	}
	names, err := c.Conn.Snapshots.Pinned(deployment)
	return slices.DeleteFunc(names, snapshot.IsAdopted), err
}

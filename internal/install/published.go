package install

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// InForce is the version that a published name means in this home. It is older than the newest while that waits for consent.
type InForce struct {
	Version uint32 `json:"version"`
	Status  string `json:"status"`
}

// Published lists, by name, the version that ENS points at of each skill whose
// name or description holds the query, in any case. In a team's home, those are the team's. It pins nothing.
func Published(ctx context.Context, c *registry.Client, query string) (items []*Item, _ error) {
	refs, err := search(ctx, c.For("."+c.Conn.Snapshots.Parent()), strings.ToLower(query))
	if err != nil {
		return nil, err
	}
	var unreachable error
	err = c.Lookup(ctx, refs, func(_ int, listing registry.Listing, err error) {
		if errors.Is(err, snapshot.ErrUnreachable) {
			unreachable = err
		} else if err == nil { // anyone can make an entry, but ENS points at only one
			items = append(items, &Item{Listing: listing})
		}
	})
	if err = cmp.Or(err, unreachable); err != nil {
		return nil, err
	}
	if err := addPins(ctx, c, items); err != nil {
		return nil, err
	}
	return items, nil
}

// PublishedAs is [Published] for one full name.
func PublishedAs(ctx context.Context, c *registry.Client, name string) (*Item, error) {
	newest, err := compare.Newest(ctx, c, name)
	if err != nil {
		return nil, err
	}
	item := &Item{Listing: newest}
	return item, addPins(ctx, c, []*Item{item})
}

// addPins holds the newest versions against this home's pins. It asks the network only about pins that are behind.
func addPins(ctx context.Context, c *registry.Client, items []*Item) error {
	var behind []*Item
	var pinned []snapshot.Ref
	for _, item := range items {
		switch pin, err := c.Conn.Snapshots.Pin(item.Deployment, item.Name); {
		case err != nil:
			item.Status, item.Problem = StatusUnconfirmed, err.Error()
		case !pin.Entry.IsZero() && pin.Entry != item.Entry:
			item.Status, item.Problem = StatusUnconfirmed, "this home first saw it from another publisher, "+pin.Publisher+
				"; if you trust the new one, run `clawguard update --accept-publisher "+item.Name+"`"
		case pin.Seen > item.Version:
			item.Status, item.Problem = StatusUnconfirmed, "this home has seen a newer version than the one that the network gives now; try again, or ask its publisher to publish it again"
		case pin.Version != 0:
			item.InForce = &InForce{item.Version, item.Status}
			if pin.Held {
				item.Installed = pin.Version
			}
			if pin.Version < item.Version {
				behind, pinned = append(behind, item), append(pinned, snapshot.Ref{Name: item.Name, Version: pin.Version})
			}
		}
	}
	return c.Lookup(ctx, pinned, func(i int, held registry.Listing, err error) {
		if item := behind[i]; err != nil {
			item.Status, item.Problem, item.InForce = StatusUnconfirmed, err.Error(), nil
		} else {
			item.holdAt(held, c.Compare(ctx, held, item.Listing))
		}
	})
}

// holdAt keeps the pinned version in force if a resolve would: if the skill is installed, or the newest version is wider.
func (item *Item) holdAt(held registry.Listing, update *registry.PendingUpdate) {
	if item.Installed == 0 && len(update.Widening) == 0 {
		return
	}
	item.InForce = &InForce{held.Version, held.Status}
	if item.Status == registry.StatusActive {
		item.Waiting = update
	}
}

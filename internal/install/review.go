package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// A command holds what it has shown until its question is answered. A web page cannot: it shows a
// change in one request, and agrees to it in another. So the second names what the first showed,
// by the hash of each manifest, which covers the files, their source and the grants.

// ErrNotAsShown means that a yes was for other files or grants than there are now.
var ErrNotAsShown = errors.New("has changed since it was shown, so nothing was accepted; review it again")

// Shown holds the manifest's hash that a person saw for each folder.
type Shown map[string]storage.Hash

// AdoptShown pins the folders that were shown, and none if any would now be pinned as something else.
// It returns how many it has pinned, even with an error.
func AdoptShown(ctx context.Context, c *registry.Client, found *discover.Found, shown Shown) (pinned int, _ error) {
	list, _ := gather(c, found) // a folder whose record is damaged is refused below
	var items []*discover.Item
	for _, p := range list {
		if _, chosen := shown[p.Folder]; chosen && !p.OneFile {
			items = append(items, p.found)
		}
	}
	proposals, failures := ProposeAll(ctx, c, items, false, func(int) {})
	if err := errors.Join(append(failures, ctx.Err())...); err != nil {
		return 0, err
	}
	var adoptions []*Adoption
	now := Shown{}
	for _, p := range proposals {
		adoptions, now[p.Folder] = append(adoptions, p.Adoption), p.ManifestHash
	}
	if err := shown.check(now); err != nil {
		return 0, err
	}
	err := Adopt(ctx, c, adoptions, func(_ *Adoption, err error) {
		if err != nil {
			failures = append(failures, err)
		} else {
			pinned++
		}
	})
	return pinned, errors.Join(append(failures, err)...)
}

// check refuses unless every folder that was shown is still as it was.
func (shown Shown) check(now Shown) error {
	for folder, hash := range shown {
		if current, there := now[folder]; !there || current != hash {
			return fmt.Errorf("%s %w", folder, ErrNotAsShown)
		}
	}
	return nil
}

// Found returns the items of a list, for [ProposeAll].
func Found(list []*Present) (items []*discover.Item) {
	for _, p := range list {
		items = append(items, p.found)
	}
	return items
}

// PreviewUpdate returns the version that [Update] would bring into force, and how each that gives way differs from it.
func PreviewUpdate(ctx context.Context, c *registry.Client, name string) (next registry.Listing, differences []*compare.Difference, _ error) {
	m, err := planMove(ctx, c, name, false)
	if err != nil {
		return next, nil, err
	}
	for _, was := range m.replaced {
		differences = append(differences, m.difference(ctx, c, was))
	}
	return m.to.Listing, differences, nil
}

// HasSource reports whether `update` would ask a repository or a site about it.
func (p *Present) HasSource(c *registry.Client) bool {
	u := &Upstream{Present: p}
	return p.IsAdopted() && u.locate(c) == nil && u.Origin.Source != ""
}

// PreviewSource returns what an adopted skill would become if it were updated from its source, or nil if nothing is newer there.
func PreviewSource(ctx context.Context, c *registry.Client, p *Present) (newer *Adoption, _ error) {
	_, err := updateFromSource(ctx, c, p, func(a *Adoption) bool {
		newer = a
		return false
	})
	if newer != nil {
		return newer, nil
	}
	return nil, err
}

// UpdateShown updates a pinned skill from its registry or its source, if that gives the manifest that was shown.
// It returns notes for the user.
func UpdateShown(ctx context.Context, c *registry.Client, p *Present, shown storage.Hash) (notes []string, _ error) {
	if !p.IsAdopted() {
		updated, err := Update(ctx, c, p.Name, UpdateOptions{Checkout: ".", Only: shown, Confirm: func(registry.Listing) bool { return true }})
		return updated.Notes, err
	}
	additions, err := updateFromSource(ctx, c, p, func(a *Adoption) bool { return a.ManifestHash == shown })
	if errors.Is(err, ErrDeclined) || err == nil && len(additions) == 0 {
		return nil, fmt.Errorf("the source of %s %w", p.SkillID, ErrNotAsShown)
	}
	for _, addition := range additions {
		notes = append(notes, addition.Notes...)
	}
	return notes, err
}

func updateFromSource(ctx context.Context, c *registry.Client, p *Present, agree func(*Adoption) bool) ([]*Addition, error) {
	fetcher := &source.Fetcher{}
	defer fetcher.Close()
	upstreams := Upstreams(ctx, c, fetcher, []*Present{p})
	additions, err := UpdateFromSources(ctx, c, upstreams, false, func(fresh []*Addition) bool { return agree(fresh[0].Adoption) })
	for _, u := range upstreams {
		err = errors.Join(err, u.Err)
	}
	return additions, err
}

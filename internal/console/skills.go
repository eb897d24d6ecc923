package console

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// catalogueLife is how long a list serves for searching and turning pages, however long it took to read.
const catalogueLife = 5 * time.Second

// catalogue is the published skills, as they were when the network was asked. Its items are shared, and never changed.
type catalogue struct {
	items         []*install.Item
	asOf, expires time.Time
}

// catalogue keeps no failure, and no request waits for another. So the list is back as soon as the network is.
func (c *console) catalogue(ctx context.Context, fresh bool) (*catalogue, error) {
	asked := time.Now()
	if last := c.published.Load(); last != nil && !fresh && asked.Before(last.expires) {
		return last, nil
	}
	c.published.Store(nil)
	items, err := install.Published(ctx, c.registry(), "")
	if err != nil {
		return nil, err
	}
	read := &catalogue{items: items, asOf: asked, expires: time.Now().Add(catalogueLife)}
	c.published.Store(read)
	return read, nil
}

// skills returns one page of the published skills that match, and asks for the badges of that page alone.
func (c *console) skills(r *http.Request) (any, error) {
	query := r.URL.Query()
	number, err := pageIn(query, "page")
	if err != nil {
		return nil, err
	}
	all, err := c.catalogue(r.Context(), query.Has("fresh"))
	if err != nil {
		return nil, err
	}
	shown := pageOf(all.items, number, func(item *install.Item) bool { return finds(query, item.Name, item.Description) })
	for i, item := range shown.Items {
		shown.Items[i] = new(*item)
	}
	unread := install.AddBadges(r.Context(), c.registry(), shown.Items)
	return map[string]any{"items": shown.Items, "first": shown.First, "pageSize": shown.Size, "total": shown.Total, "asOf": all.asOf, "problem": textOf(unread)}, nil
}

// version reads ?name at the version under key. It never gives a folder or a bare
// name, so that looking at a skill reads no local file and brings no version into force.
func (c *console) version(r *http.Request, key string) (snapshot.Ref, error) {
	text := r.URL.Query().Get("name") + "@" + r.URL.Query().Get(key)
	ref, err := c.registry().ParseRef(text)
	if err != nil || ref.Version == 0 {
		return ref, invalid("%.200q is not a published skill's name and version", text)
	}
	return ref, nil
}

// skill returns one version, and the list's item, which says which is newest and which is in force.
func (c *console) skill(r *http.Request) (any, error) {
	ref, err := c.version(r, "version")
	if err != nil {
		return nil, err
	}
	asked := time.Now()
	report, err := c.registry().Inspect(r.Context(), ref)
	if err != nil {
		return nil, err
	}
	newest, err := install.PublishedAs(r.Context(), c.registry(), report.Name)
	if err != nil {
		return nil, err
	}
	unread := c.registry().Badges(r.Context(), &report.Listing)
	return map[string]any{"report": report, "newest": newest, "asOf": asked, "problem": textOf(unread)}, nil
}

func (c *console) diff(r *http.Request) (any, error) {
	from, badFrom := c.version(r, "from")
	to, badTo := c.version(r, "version")
	if err := cmp.Or(badFrom, badTo); err != nil {
		return nil, err
	}
	return compare.Diff(r.Context(), c.registry(), from.String(), to.String())
}

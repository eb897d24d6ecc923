package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
)

const (
	pageSize      = 25
	catalogueLife = 10 * time.Second
)

// catalogue is the installed or the published skills. Its items are shared, and never changed.
type catalogue struct {
	items []*install.Item
	err   error
}

func (c *console) catalogue(r *http.Request, installed bool) catalogue {
	return c.catalogues.get(r, installed, nil, func() (found catalogue) {
		if installed {
			found.items, found.err = install.Installed(r.Context(), c.registry())
		} else {
			found.items, found.err = install.Published(r.Context(), c.registry(), "")
		}
		return found
	})
}

// skills returns one page of those that match, and asks for the badges of that page alone.
func (c *console) skills(r *http.Request) (any, error) {
	query := r.URL.Query()
	page, err := strconv.ParseUint(cmp.Or(query.Get("page"), "0"), 10, 24)
	if err != nil {
		return nil, invalid("%.40q is not a page's number", query.Get("page"))
	}
	all, sought := c.catalogue(r, query.Get("list") == "installed"), strings.ToLower(strings.TrimSpace(query.Get("q")))
	matches := slices.DeleteFunc(slices.Clone(all.items), func(item *install.Item) bool {
		return !strings.Contains(item.Name, sought) && !strings.Contains(strings.ToLower(item.Description), sought)
	})
	if len(all.items) == 0 && all.err != nil {
		return nil, all.err
	}
	first := min(int(page), max(0, len(matches)-1)/pageSize) * pageSize
	shown := matches[first:min(first+pageSize, len(matches))]
	for i, item := range shown {
		shown[i] = new(*item)
	}
	problem := errors.Join(all.err, install.AddBadges(r.Context(), c.registry(), shown))
	return map[string]any{"items": shown, "first": first, "pageSize": pageSize, "total": len(matches), "problem": textOf(problem)}, nil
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

func (c *console) skill(r *http.Request) (any, error) {
	ref, err := c.version(r, "version")
	if err != nil {
		return nil, err
	}
	report, err := c.registry().Inspect(r.Context(), ref)
	if err != nil {
		return nil, err
	}
	newest := report.Version
	for _, item := range c.catalogue(r, false).items {
		if item.Name == report.Name {
			newest = max(newest, item.Version)
		}
	}
	problem := c.registry().Badges(r.Context(), &report.Listing)
	return map[string]any{"report": report, "newest": newest, "problem": textOf(problem)}, nil
}

func (c *console) diff(r *http.Request) (any, error) {
	from, badFrom := c.version(r, "from")
	to, badTo := c.version(r, "version")
	if err := cmp.Or(badFrom, badTo); err != nil {
		return nil, err
	}
	difference, err := compare.Diff(r.Context(), c.registry(), from.String(), to.String())
	if err == nil && snapshot.IsAdopted(from.Name) { // its files are private, and may hold secrets
		for i := range difference.Files {
			file := &difference.Files[i]
			file.Patch, file.Notes = "", []string{"the text of an adopted skill is shown only by `clawguard diff`"}
		}
	}
	return difference, err
}

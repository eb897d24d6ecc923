package hubclient

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/retry"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
)

// Violation is a record of one of the team's machines.
type Violation struct {
	audit.Record
	From *teamlog.Origin
}

// Search picks the team's violations.
type Search struct {
	Filter audit.Filter
	// Member, if set, is whose.
	Member string
	// Last, unless it is 0, is how many of those that arrived last are wanted. Follow waits for more.
	Last   int
	Follow bool
	// Fault is told of each file and batch that is left out, as it is lost or fails its checks.
	Fault func(string)
}

// reader fetches the team's batches, and checks each.
type reader struct {
	*Member
	Search
	conn  *Conn
	state *team.State
}

func (m *Member) reader(ctx context.Context, s Search) (r *reader, err error) {
	r = &reader{Member: m, Search: s}
	if r.conn, err = m.Conn(); err != nil {
		return nil, err
	}
	if r.state, err = m.Look(ctx); err != nil {
		return nil, err
	}
	if _, known := r.state.Members[s.Member]; s.Member != "" && !known {
		return nil, fmt.Errorf("the team has never had a member %.80q; `clawguard hub status` lists them", s.Member)
	}
	return r, nil
}

// page visits the sound batches of the page from a file's number on, or else of the one before it.
func (r *reader) page(ctx context.Context, from int64, back bool, visit func(*teamlog.Batch, time.Time)) (page BatchPage, err error) {
	query := url.Values{"from": {fmt.Sprint(from)}, "back": {fmt.Sprint(back)}, "member": {r.Search.Member}}
	for name, bound := range map[string]time.Time{"since": r.Filter.Since, "until": r.Filter.Until} {
		if !bound.IsZero() {
			query.Set(name, fmt.Sprint(bound.UnixMilli()))
		}
	}
	if err := r.conn.Call(ctx, http.MethodGet, ViolationsPath+"?"+query.Encode(), nil, &page); err != nil {
		return page, err
	}
	if back && page.First > 0 && page.First >= from || !back && (page.End < from || page.End == from && from < page.Files) {
		return page, fmt.Errorf("%w: the hub at %s has lost its place in its own list of violations; if it has been restored, run the command again", snapshot.ErrTampered, r.conn.Link.URL)
	}
	for _, file := range page.Lost {
		r.Fault(fmt.Sprintf("the hub's private file %s is missing or damaged; restore it from a backup, or run `clawguard audit sync` on the members' machines", file.Name()))
	}
	looked := false
	for _, stored := range page.Batches {
		batch, err := teamlog.Open(stored.Data, r.state)
		if err != nil && !looked { // its member may have joined meanwhile
			if r.state, err = r.Look(ctx); err != nil {
				return page, err
			}
			batch, err = teamlog.Open(stored.Data, r.state)
			looked = true
		}
		switch {
		case errors.Is(err, durable.ErrNewerFormat):
			return page, err
		case err != nil:
			r.Fault(err.Error())
		default:
			visit(batch, stored.Taken)
		}
	}
	return page, nil
}

// Batches visits the sound batches of one page, from a file's number on, and tells fault of the others. It needs an admin's key.
func (m *Member) Batches(ctx context.Context, state *team.State, from int64, visit func(*teamlog.Batch, time.Time), fault func(string)) (BatchPage, error) {
	conn, err := m.Conn()
	if err != nil {
		return BatchPage{}, err
	}
	r := &reader{Member: m, Search: Search{Fault: fault}, conn: conn, state: state}
	return r.page(ctx, from, false, visit)
}

// picked is [reader.page] that returns the violations which the search picks.
func (r *reader) picked(ctx context.Context, from int64, back bool) (page BatchPage, found []Violation, err error) {
	page, err = r.page(ctx, from, back, func(batch *teamlog.Batch, _ time.Time) {
		origin := batch.Origin
		for _, record := range batch.Records {
			if r.Filter.Match(record) && (r.Search.Member == "" || r.Search.Member == origin.Member) {
				found = append(found, Violation{record, &origin})
			}
		}
	})
	return page, found, err
}

// last reads from the end, and only as far as it must.
func (r *reader) last(ctx context.Context) (found []Violation, _ error) {
	for from := int64(math.MaxInt64); from > 0 && len(found) < r.Last; {
		page, earlier, err := r.picked(ctx, from, true)
		if err != nil {
			return nil, err
		}
		from, found = page.First, slices.Concat(earlier, found)
	}
	return found[max(0, len(found)-r.Last):], nil
}

// Violations yields the team's, to an admin, in the order in which they reached the hub. Each has passed [teamlog.Open].
func (m *Member) Violations(ctx context.Context, s Search) iter.Seq2[Violation, error] {
	return func(yield func(Violation, error) bool) {
		r, err := m.reader(ctx, s)
		for page, more := (BatchPage{}), true; err == nil && more; {
			var found []Violation
			if s.Last > 0 {
				found, err = r.last(ctx)
			} else {
				page, found, err = r.picked(ctx, page.End, false)
			}
			for _, violation := range found {
				if !yield(violation, nil) {
					return
				}
			}
			more = page.End < page.Files || err == nil && s.Follow && retry.Sleep(ctx, pollEvery) == nil
		}
		if err != nil && (!s.Follow || ctx.Err() == nil) {
			yield(Violation{}, err)
		}
	}
}

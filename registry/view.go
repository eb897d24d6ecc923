package registry

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// view is what one job reads of the network.
type view struct {
	*network.Contracts
	// texts and records hold what [Client.prefetch] has read ahead.
	texts   map[string]ens.Records
	records map[onchain.Query]onchain.Record
	// addRevocations, which prefetch sets, adds to a record those that the home remembers.
	addRevocations func(onchain.Entry, onchain.Record) (onchain.Record, error)
	// unconfirmed is why a team's hub gave no answer, if the view is of the home's own copy of its history.
	unconfirmed error
}

func newView(contracts *network.Contracts, err error) (*view, error) {
	return &view{Contracts: contracts}, err
}

func queryOf(entry onchain.Entry, ref snapshot.Ref) onchain.Query {
	return onchain.Query{Entry: entry, Version: ref.Version, Hash: ref.Hash}
}

// record returns the version that ref's suffix selects, or the newest.
func (n *view) record(ctx context.Context, entry onchain.Entry, ref snapshot.Ref) (onchain.Record, error) {
	if n.Team != nil {
		return recordInTeam(n.Team, entry, ref), nil
	}
	query := queryOf(entry, ref)
	record, prefetched := n.records[query]
	if !prefetched {
		records, err := n.readRecords(ctx, []onchain.Query{query})
		if err != nil {
			return record, network.Unreachable(fmt.Errorf("reading %s from the registry: %w", entry.Name, err))
		}
		record = records[0]
	}
	if n.addRevocations == nil {
		return record, nil
	}
	return n.addRevocations(entry, record)
}

// prefetch reads ahead, in two round trips, all that the checks will ask of the
// chains: every name's records, and then every version that may be chosen.
// It judges none of it.
func (c *Client) prefetch(ctx context.Context, refs ...snapshot.Ref) (*view, error) {
	if c == c.team {
		return c.viewOfTeam(ctx, refs[0].Name)
	}
	if err := c.settings.Network.NeedENS(); err != nil {
		return nil, err
	}
	n, err := newView(c.Conn.Locate(ctx, refs[0].Name))
	if err != nil {
		return nil, err
	}
	names := namesIn(refs)
	found, err := n.Names.TextsOf(ctx, names, claimKeys...)
	if err != nil {
		return nil, network.Unreachable(fmt.Errorf("reading ENS: %w", err))
	}
	n.texts = make(map[string]ens.Records, len(names))
	for i, name := range names {
		n.texts[name] = found[i]
	}

	var queries []onchain.Query
	for _, ref := range refs {
		claimed, err := n.readClaim(ctx, ref.Name)
		if err != nil || !claimed.trusted(n) {
			continue
		}
		queries = append(queries, queryOf(claimed.entry, snapshot.Ref{Version: claimed.version}))
		if !ref.IsBare() {
			queries = append(queries, queryOf(claimed.entry, ref))
		} else if last, err := c.snapshots.Read(ref); err == nil && last.Version != claimed.version {
			queries = append(queries, queryOf(claimed.entry, snapshot.Ref{Version: last.Version}))
		}
	}
	records, err := n.readRecords(ctx, queries)
	if err != nil {
		return nil, network.Unreachable(fmt.Errorf("reading the registry: %w", err))
	}
	n.records, n.addRevocations = make(map[onchain.Query]onchain.Record, len(queries)), c.addRevocations
	for i, query := range queries {
		n.records[query] = records[i]
	}
	return n, nil
}

// readRecords asks our registry and the original's side by side.
func (n *view) readRecords(ctx context.Context, queries []onchain.Query) ([]onchain.Record, error) {
	records := make([]onchain.Record, len(queries))
	var reads errgroup.Group
	for _, original := range []bool{false, true} {
		var places []int
		var part []onchain.Query
		for i, query := range queries {
			if n.TrustsOriginal(query.Publisher) == original {
				places, part = append(places, i), append(part, query)
			}
		}
		if len(part) == 0 {
			continue
		}
		reads.Go(func() error {
			read := n.Registry.Records
			if original {
				read = n.originalRecords
			}
			found, err := read(ctx, part)
			for i, record := range found {
				records[places[i]] = record
			}
			return err
		})
	}
	return records, reads.Wait()
}

// namesIn returns each name once, in order.
func namesIn(refs []snapshot.Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

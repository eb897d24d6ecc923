package zg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

const (
	// maxNodes is how many nodes of one list are contacted.
	maxNodes = 64
	// maxShards is the finest sharding of a node that is used.
	maxShards = 1024
	// maxReasons is how many failures of nodes an error repeats.
	maxReasons = 3
)

// node is a storage node, and what it said when it was surveyed.
type node struct {
	peer
	shard wire.Shard
	seen  uint64                   // how many submissions
	knows map[*file]*wire.FileInfo // by root; nil for a root that it has not seen
}

// nodeList is a list of nodes, those with the largest shards first.
type nodeList []*node

// usableNodes returns the well-formed nodes in a list. Of a long list it keeps one of
// each shard before any second one.
func usableNodes(locations []wire.Location) nodeList {
	var nodes nodeList
	listed, replicas, rank := map[string]bool{}, map[wire.Shard]int{}, map[*node]int{}
	for _, l := range locations {
		p, ok := parsePeer(l.URL)
		if !ok || listed[l.URL] || bits.OnesCount64(l.Shard.Count) != 1 || l.Shard.Count > maxShards || l.Shard.ID >= l.Shard.Count {
			continue
		}
		n := &node{peer: p, shard: l.Shard}
		nodes, listed[l.URL], rank[n] = append(nodes, n), true, replicas[l.Shard]
		replicas[l.Shard]++
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Or(rank[a]-rank[b], largerShard(a, b)) })
	return slices.SortedStableFunc(slices.Values(nodes[:min(len(nodes), maxNodes)]), largerShard)
}

func largerShard(a, b *node) int { return cmp.Compare(a.shard.Count, b.shard.Count) }

func (f nodeList) where(keep func(*node) bool) nodeList {
	return slices.DeleteFunc(slices.Clone(f), func(n *node) bool { return !keep(n) })
}

// byShard returns the holders of each shard, at the finest sharding in the list.
func (f nodeList) byShard() []nodeList {
	count := uint64(1)
	for _, n := range f {
		count = max(count, n.shard.Count)
	}
	shards := make([]nodeList, count)
	for id := range count {
		shards[id] = f.where(func(n *node) bool { return n.shard.Holds(id) })
	}
	return shards
}

// covers reports whether every shard has a holder.
func (f nodeList) covers() bool {
	return !slices.ContainsFunc(f.byShard(), func(holders nodeList) bool { return len(holders) == 0 })
}

// caughtUp reports whether nodes that have seen so many submissions cover every shard.
func (f nodeList) caughtUp(submissions uint64) bool {
	return f.where(func(n *node) bool { return n.seen >= submissions }).covers()
}

func (s *Store) list(ctx context.Context) (wire.Locations, error) {
	return call[wire.Locations](ctx, s, s.web.indexer, "indexer_getShardedNodes")
}

// survey returns nodes of the configured network that cover every shard, with
// what each knows of the files. Nodes that the indexer has only discovered are
// asked if its trusted ones fall short, or have not seen so many submissions.
func (s *Store) survey(ctx context.Context, files []*file, submissions uint64) (nodeList, error) {
	listed, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	var good nodeList
	var failures []error
	for _, locations := range [][]wire.Location{listed.Trusted, listed.Discovered} {
		if !good.caughtUp(submissions) {
			more, failed := s.askAll(ctx, usableNodes(locations), func(ctx context.Context, n *node) error { return s.probe(ctx, n, files) })
			good, failures = append(good, more...), append(failures, failed...)
		}
	}
	if !good.covers() {
		short := fmt.Errorf("the usable nodes of the indexer at %s (%d) do not cover every shard; check that it serves this network, or try later", s.web.indexer, len(good))
		return nil, partialOutage{errors.Join(append([]error{short}, failures[:min(len(failures), maxReasons)]...)...)}
	}
	return good, nil
}

// askAll asks the nodes at once, and returns those that pass. When they cover
// every shard, the others get only a little longer.
func (s *Store) askAll(ctx context.Context, nodes nodeList, ask func(context.Context, *node) error) (good nodeList, failures []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		node *node
		err  error
	}
	outcomes := make(chan outcome, len(nodes))
	for _, n := range nodes {
		go func() { outcomes <- outcome{n, ask(ctx, n)} }()
	}
	var grace *time.Timer
	for range nodes {
		o := <-outcomes
		if o.err != nil {
			failures = append(failures, o.err)
			continue
		}
		good = append(good, o.node)
		if grace == nil && good.covers() {
			grace = time.AfterFunc(s.waits.hedge, cancel)
			defer grace.Stop()
		}
	}
	return nodes.where(func(n *node) bool { return slices.Contains(good, n) }), failures
}

// probe reads the node's status first, so that what it then says of the files
// takes in at least the submissions that it has counted.
func (s *Store) probe(ctx context.Context, n *node, files []*file) error {
	status, err := call[wire.Status](ctx, s, n.peer, "zgs_getStatus")
	if err != nil {
		return err
	}
	if got := status.Identity; got.ChainID != s.config.ChainID || got.Flow != s.config.Flow {
		return fmt.Errorf("%s follows Flow %s on chain %d, not the configured Flow %s on chain %d", n, got.Flow, got.ChainID, s.config.Flow, s.config.ChainID)
	}
	n.seen, n.knows = status.NextSeq, map[*file]*wire.FileInfo{}
	for _, f := range files {
		if n.knows[f], err = call[*wire.FileInfo](ctx, s, n.peer, "zgs_getFileInfo", f.ref.Root, true); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) infoBySeq(ctx context.Context, n *node, seq uint64) (*wire.FileInfo, error) {
	return call[*wire.FileInfo](ctx, s, n.peer, "zgs_getFileInfoByTxSeq", seq)
}

package zg

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

const (
	// parallelSegments is how many segments of a file are fetched at once.
	parallelSegments = 8
	maxEnvelopeSize  = 4 << 10
)

var errTried = errors.New("that submission has been tried")

// Open implements [storage.Store]. It has read and checked the whole file by the
// time it returns, because only then is a source known to be good.
func (s *Store) Open(ctx context.Context, ref storage.Ref) (io.ReadCloser, error) {
	if ref.Size < 0 || ref.Size > limits.MaxStoredSize {
		return nil, fmt.Errorf("%s is said to have %d bytes; at most %d are read", ref.Root, ref.Size, limits.MaxStoredSize)
	}
	ctx, cancel := context.WithTimeout(ctx, 3*s.waits.request+transferTime(int(ref.Size), minRate))
	defer cancel()
	type source func(context.Context, storage.Ref) ([]byte, error)
	data, err := race(ctx, s.waits.hedge+transferTime(int(ref.Size), slowRate),
		[]source{s.fromGateway, s.fromLocated, s.fromListed},
		func(ctx context.Context, from source) ([]byte, error) { return from(ctx, ref) })
	if err != nil {
		return nil, fmt.Errorf("reading %s from 0G: %w", ref.Root, err)
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// matches reports whether data is the file, by the cheapest sure test.
func matches(ref storage.Ref, data []byte) bool {
	if ref.SHA256.IsZero() {
		return len(data) > 0 && storage.RefOf(data).Root == ref.Root
	}
	return sha256.Sum256(data) == ref.SHA256
}

// sameSectors reports whether a file of the size that a stranger claims can have the
// same root as one of a known size. They then differ only in final zeros.
func sameSectors(claimed, size int) bool {
	return claimed > 0 && claimed <= limits.MaxStoredSize && merkle.Sectors(claimed) == merkle.Sectors(size)
}

func (s *Store) fromGateway(ctx context.Context, ref storage.Ref) ([]byte, error) {
	gateway, size := s.web.indexer, int(ref.Size)
	files := gateway.url.JoinPath("file") // it pauses apart from the indexer, which may still lead to nodes
	target := *files
	target.RawQuery = strings.TrimPrefix(target.RawQuery+"&root="+ref.Root.String(), "&")
	var body io.ReadCloser
	err := s.pauses.honour(ctx, peer{files}, func() (err error) {
		body, err = s.begin(ctx, gateway, &target, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	received := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := received.ReadFrom(io.LimitReader(body, int64(max(cmp.Or(size, limits.MaxSizeByRoot), maxEnvelopeSize)))); err != nil {
		return nil, broken(ctx, gateway, err)
	}
	answer := received.Bytes()

	// The gateway serves a root at the size at which it was first stored.
	data := answer
	if size > 0 && len(answer) >= size {
		data = answer[:size]
	} else if size > 0 && sameSectors(len(answer), size) {
		data = append(answer, make([]byte, size-len(answer))...)
	}
	if matches(ref, data) { // tried first, for a stored file may look like an envelope
		return data, nil
	}
	var envelope wire.Envelope
	switch err := json.Unmarshal(answer, &envelope); {
	case err != nil || envelope.Code == 0:
		return nil, fmt.Errorf("%w: the gateway at %s sent another file", storage.ErrTampered, gateway)
	case envelope.Code == wire.CodeNotFound:
		return nil, fmt.Errorf("%w: the gateway at %s does not have it", storage.ErrNotFound, gateway)
	case envelope.Code == wire.CodePruned:
		return nil, fmt.Errorf("%w: it was pruned, and publishing it again restores it", storage.ErrNotFound)
	case envelope.Code == wire.CodeNotFinalized:
		return nil, fmt.Errorf("%w: its upload has not finished", storage.ErrNotFound)
	}
	return nil, fmt.Errorf("the gateway at %s answered with code %d: %s", gateway, envelope.Code, gateway.quote(envelope.Message))
}

// fromLocated reads from the nodes that the indexer says have the file.
func (s *Store) fromLocated(ctx context.Context, ref storage.Ref) ([]byte, error) {
	located, err := call[[]wire.Location](ctx, s, s.web.indexer, "indexer_getFileLocations", ref.Root)
	if refusedFor(err, wire.ReasonUnknown) {
		return nil, fmt.Errorf("%w: the indexer at %s does not know it", storage.ErrNotFound, s.web.indexer)
	}
	if err != nil {
		return nil, err
	}
	return s.fromNodes(ctx, ref, located)
}

// fromListed asks every node, for the indexer may be slow to learn of a file.
func (s *Store) fromListed(ctx context.Context, ref storage.Ref) ([]byte, error) {
	listed, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	return s.fromNodes(ctx, ref, append(listed.Trusted, listed.Discovered...))
}

// download is one reading of a file from nodes.
type download struct {
	*Store
	ref   storage.Ref
	nodes nodeList

	mu      sync.Mutex
	answers map[*node]int            // how many good ones each has given
	tried   map[wire.Submission]bool // a root can have several, and nodes name different ones
}

// fromNodes tries each submission that a node names for the root.
func (s *Store) fromNodes(ctx context.Context, ref storage.Ref, locations []wire.Location) ([]byte, error) {
	d := &download{Store: s, ref: ref, nodes: usableNodes(locations), answers: map[*node]int{}, tried: map[wire.Submission]bool{}}
	if len(d.nodes) == 0 {
		return nil, fmt.Errorf("the indexer at %s names no node for it", s.web.indexer)
	}
	claims := map[*node]func() (wire.Submission, error){}
	for _, n := range d.nodes {
		claim := sync.OnceValues(func() (wire.Submission, error) { return d.claim(ctx, n) })
		claims[n] = claim
		go func() { _, _ = claim() }()
	}
	data, err := race(ctx, s.waits.hedge/4, d.nodes, func(ctx context.Context, n *node) ([]byte, error) {
		submission, err := claims[n]()
		if err != nil {
			return nil, err
		}
		return d.assemble(ctx, submission)
	})
	if err != nil {
		return nil, partialOutage{err}
	}
	return data, nil
}

func (d *download) claim(ctx context.Context, n *node) (none wire.Submission, _ error) {
	info, err := call[*wire.FileInfo](ctx, d.Store, n.peer, "zgs_getFileInfo", d.ref.Root, true)
	switch {
	case err != nil:
		return none, err
	case info == nil || info.Pruned:
		return none, fmt.Errorf("%w: %s never had it, or has pruned it", storage.ErrNotFound, n)
	case info.Submission.Root != d.ref.Root:
		return none, fmt.Errorf("%s answered about another root", n)
	case !info.Finalized:
		return none, fmt.Errorf("%w: its upload to %s has not finished", storage.ErrNotFound, n)
	case d.ref.Size > 0 && !sameSectors(info.Submission.Size, int(d.ref.Size)):
		return none, fmt.Errorf("%w: %s has no file of %d bytes under that root", storage.ErrNotFound, n, d.ref.Size)
	case d.ref.Size == 0 && (info.Submission.Size <= 0 || info.Submission.Size > limits.MaxSizeByRoot):
		return none, fmt.Errorf("%s says that it has %d bytes, outside 1 to %d", n, info.Submission.Size, limits.MaxSizeByRoot)
	}
	d.credit(n)
	return info.Submission, nil
}

func (d *download) credit(n *node) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answers[n]++
}

// holders returns the nodes of a segment's shard, those that have done best first.
func (d *download) holders(segment uint64) nodeList {
	holders := d.nodes.where(func(n *node) bool { return n.shard.Holds(segment) })
	d.mu.Lock()
	defer d.mu.Unlock()
	slices.SortStableFunc(holders, func(a, b *node) int { return d.answers[b] - d.answers[a] })
	return holders
}

func (d *download) assemble(ctx context.Context, submission wire.Submission) ([]byte, error) {
	d.mu.Lock()
	again := d.tried[submission]
	d.tried[submission] = true
	d.mu.Unlock()
	if again {
		return nil, errTried
	}
	size := cmp.Or(int(d.ref.Size), submission.Size)
	// Memory is taken once a segment has proved the claim.
	data := sync.OnceValue(func() []byte { return make([]byte, size) })
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(parallelSegments)
	for index := range merkle.Segments(min(size, submission.Size)) {
		work.Go(func() error {
			segment, err := d.segment(ctx, submission, index)
			if err == nil {
				copy(data()[index*merkle.SegmentSize:], segment)
			}
			return err
		})
	}
	if err := work.Wait(); err != nil {
		return nil, err
	}
	if !matches(d.ref, data()) {
		return nil, fmt.Errorf("%w: the nodes hold another file than was asked for", storage.ErrTampered)
	}
	return data(), nil
}

// segment returns a segment from the first of its holders to prove it.
func (d *download) segment(ctx context.Context, submission wire.Submission, index int) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	holders := d.holders(submission.FlowSegment(index))
	if len(holders) == 0 {
		return nil, fmt.Errorf("no node has the shard of segment %d", index)
	}
	return race(ctx, d.waits.hedge, holders, func(ctx context.Context, n *node) ([]byte, error) {
		data, err := d.provenSegment(ctx, n, submission, index)
		if err == nil {
			d.credit(n)
		}
		return data, err
	})
}

// provenSegment asks one node for a segment, and checks it against the root.
func (s *Store) provenSegment(ctx context.Context, n *node, submission wire.Submission, index int) ([]byte, error) {
	segment, err := call[*wire.Segment](ctx, s, n.peer, "zgs_downloadSegmentWithProofByTxSeq", submission.Seq, index)
	switch {
	case err != nil:
		return nil, err
	case segment == nil:
		return nil, fmt.Errorf("%w: %s lacks segment %d", storage.ErrNotFound, n, index)
	case !segment.Proof.Proves(submission.Root, submission.Size, index, segment.Data):
		return nil, fmt.Errorf("%w: segment %d from %s is not under the root", storage.ErrTampered, index, n)
	}
	return segment.Data, nil
}

package zg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

const (
	// segmentsPerCall is how many segments one request carries.
	segmentsPerCall = 8
	// parallelFiles is how many files are uploaded at once.
	parallelFiles = 4
	// maxRounds is how often submissions are looked up, if the chain reorganises.
	maxRounds = 3
	// maxSilences is how many requests of one upload a node may leave unanswered.
	maxSilences = 3
)

var errReorganised = errors.New("the submission is no longer where it was; the chain may have reorganised")

// Put implements [storage.Store]. It sends at most one transaction, for the files
// that nobody has paid for, and returns when nodes of every shard have finalized
// every file. After a failure, calling it again finishes the job.
func (s *Store) Put(ctx context.Context, contents ...[]byte) ([]storage.Ref, error) {
	files, refs, err := s.prepare(contents)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	mayPay := true
	for range maxRounds {
		var p plan
		if p, err = s.pay(ctx, files, mayPay); err != nil {
			return nil, err
		}
		mayPay = mayPay && p.tx == nil
		if err = s.upload(ctx, files, p.nodes); err == nil {
			return refs, nil
		}
		if !errors.Is(err, errReorganised) {
			break
		}
	}
	return nil, fmt.Errorf("the storage is paid for, and trying again finishes the upload: %w", partialOutage{err})
}

// pay gives a submission to each file that is not stored.
func (s *Store) pay(ctx context.Context, files []*file, mayPay bool) (plan, error) {
	unlock, err := durable.Lock(ctx, s.path("lock")) // one goroutine or process at a time decides what to pay
	if err != nil {
		return plan{}, err
	}
	defer unlock()
	p, err := s.plan(ctx, files, s.config.Sender)
	switch {
	case err != nil || p.tx == nil:
		return p, err
	case s.config.Sender == nil:
		return p, errReadOnly
	case !mayPay:
		return p, fmt.Errorf("%w; try again", errReorganised)
	}

	s.config.Progress(fmt.Sprintf("paying 0G Storage %s wei for %d of %d files", p.tx.Value, len(p.unpaid), len(files)))
	receipt, err := s.config.Sender.Send(ctx, *p.tx)
	if receipt != nil && s.config.Mined != nil {
		s.config.Mined(receipt)
	}
	if err != nil {
		return p, fmt.Errorf("paying for storage: %w", err)
	}
	submissions, err := wire.Submissions(s.config.Flow, receipt.Logs)
	if err != nil {
		return p, err
	}
	if !slices.EqualFunc(p.unpaid, submissions, func(f *file, got wire.Submission) bool { return got.Root == f.ref.Root }) {
		return p, fmt.Errorf("transaction %s did not log the files that it submitted; check that %s is 0G's Flow contract", receipt.TxHash, s.config.Flow)
	}
	for i, f := range p.unpaid {
		f.paid = &submissions[i]
		if err := durable.WriteJSON(s.notePath(f), noteFormat, f.paid); err != nil {
			return p, fmt.Errorf("noting what transaction %s paid for: %w", receipt.TxHash, err)
		}
	}
	return p, nil
}

func (s *Store) upload(ctx context.Context, files []*file, nodes nodeList) error {
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(parallelFiles)
	for _, f := range files {
		if f.stored {
			s.dropNote(f)
			continue
		}
		s.config.Progress(fmt.Sprintf("uploading %s (%d bytes) to 0G Storage", f.ref.Root, f.ref.Size))
		work.Go(func() error {
			if err := s.spread(ctx, f, *f.paid, nodes); err != nil {
				return fmt.Errorf("uploading %s: %w", f.ref.Root, err)
			}
			f.stored = true
			s.dropNote(f)
			return nil
		})
	}
	return work.Wait()
}

// spread fills one node of each shard, turning to the next where one fails or is
// slow. The nodes pass the file on among themselves.
func (s *Store) spread(ctx context.Context, f *file, paid wire.Submission, nodes nodeList) error {
	ctx, cancel := context.WithTimeout(ctx, 2*s.waits.sync+transferTime(len(f.data), minRate))
	defer cancel()
	work, ctx := errgroup.WithContext(ctx)
	filled := map[*node]func() error{}
	for _, n := range nodes {
		filled[n] = sync.OnceValue(func() error { return s.fill(ctx, n, f, paid) })
	}
	for _, holders := range nodes.byShard() {
		work.Go(func() error {
			_, err := race(ctx, s.waits.hedge+transferTime(len(f.data), slowRate), holders,
				func(_ context.Context, n *node) (struct{}, error) { return struct{}{}, filled[n]() })
			return err
		})
	}
	return work.Wait()
}

// fill waits until the node has seen the submission, sends it its share, and
// waits until it has finalized that and can prove a segment of it.
func (s *Store) fill(ctx context.Context, n *node, f *file, paid wire.Submission) error {
	silences := 0
	// retry says whether a request's failure may pass.
	retry := func(err error) error {
		if errors.Is(err, storage.ErrUnreachable) && silences < maxSilences {
			silences++
			return err
		}
		if refusedFor(err, wire.ReasonReverted) || refusedFor(err, wire.ReasonOtherRoot) {
			err = fmt.Errorf("%w: %w", errReorganised, err)
		}
		return backoff.Permanent(err)
	}
	finalized := false
	look := func() error {
		info, err := s.infoBySeq(ctx, n, paid.Seq)
		switch {
		case err != nil:
			return retry(err)
		case info == nil:
			return fmt.Errorf("%s has not seen submission %d on the chain", n, paid.Seq)
		case info.Submission != paid:
			return backoff.Permanent(fmt.Errorf("%s: %w", n, errReorganised))
		case info.Pruned:
			return backoff.Permanent(fmt.Errorf("%s has pruned submission %d", n, paid.Seq))
		}
		finalized = info.Finalized
		return nil
	}
	if err := s.poll(ctx, look); err != nil {
		return err
	}

	var share []int
	for index := range merkle.Segments(len(f.data)) {
		if n.shard.Holds(paid.FlowSegment(index)) {
			share = append(share, index)
		}
	}
	for indices := range slices.Chunk(share, segmentsPerCall) {
		if finalized {
			break
		}
		segments := make([]wire.Segment, len(indices))
		for i, index := range indices {
			segments[i] = paid.Segment(f.tree, index)
		}
		err := s.poll(ctx, func() error {
			switch _, err := call[any](ctx, s, n.peer, "zgs_uploadSegmentsByTxSeq", segments, paid.Seq); {
			case err == nil, refusedFor(err, wire.ReasonFinalized), refusedFor(err, wire.ReasonDuplicate):
				return nil
			case refusedFor(err, wire.ReasonBusy):
				return err
			default:
				return retry(err)
			}
		})
		if err != nil {
			return err
		}
	}

	return s.poll(ctx, func() error {
		if err := look(); err != nil {
			return err
		}
		if !finalized {
			return fmt.Errorf("%s has its segments of submission %d, but has not finalized it", n, paid.Seq)
		}
		if len(share) == 0 {
			return nil
		}
		if _, err := s.provenSegment(ctx, n, paid, share[len(share)-1]); err != nil {
			return retry(fmt.Errorf("a node does not serve what it has finalized: %w", err))
		}
		return nil
	})
}

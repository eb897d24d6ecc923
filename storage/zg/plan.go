package zg

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/cenkalti/backoff/v5"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

var errRefuted = errors.New("the node has pruned the submission, or has no such one")

// file is one of the files that are being stored.
type file struct {
	data []byte
	tree *merkle.Tree
	ref  storage.Ref

	stored bool             // it is whole on the network
	paid   *wire.Submission // where it is to go; nil until that is known
}

// Plan returns the transaction that [Store.Put] would send for the files, or nil
// if it would send none. It needs no key, and changes nothing.
func (s *Store) Plan(ctx context.Context, contents ...[]byte) (*chain.Tx, error) {
	files, _, err := s.prepare(contents)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	p, err := s.plan(ctx, files, nil)
	return p.tx, err
}

// prepare hashes the contents. It returns one file for each root, since a root
// is stored once, and the name of each content.
func (s *Store) prepare(contents [][]byte) (files []*file, refs []storage.Ref, _ error) {
	roots := map[storage.Hash]bool{}
	for _, data := range contents {
		if len(data) == 0 {
			return nil, nil, storage.ErrEmpty
		}
		if len(data) > limits.MaxStoredSize {
			return nil, nil, fmt.Errorf("a file of %d bytes is too large to store: the limit is %d", len(data), limits.MaxStoredSize)
		}
		tree := merkle.NewTree(data)
		ref := storage.Ref{Root: tree.Root(), SHA256: sha256.Sum256(data), Size: int64(len(data))}
		refs = append(refs, ref)
		if !roots[ref.Root] {
			files, roots[ref.Root] = append(files, &file{data: data, tree: tree, ref: ref}), true
		}
	}
	return files, refs, s.config.complete()
}

// plan is what remains to be done for some files.
type plan struct {
	nodes  nodeList
	unpaid []*file
	tx     *chain.Tx // pays for unpaid
}

// plan finds each file stored, paid for, or unpaid. A file counts as unpaid only
// when nodes that have seen every submission on the chain do not know it, so a
// payment that they were slow to see is never repeated. If there is a sender,
// its pending transactions are waited for before the submissions are counted.
func (s *Store) plan(ctx context.Context, files []*file, sender *chain.Sender) (p plan, err error) {
	if p, err = s.classify(ctx, files, 0); err != nil || len(p.unpaid) == 0 {
		return p, err
	}
	if sender != nil {
		if err := sender.Settle(ctx); err != nil {
			return plan{}, err
		}
	}
	q, err := s.quote(ctx)
	if err != nil {
		return plan{}, err
	}
	if !p.nodes.caughtUp(q.submissions) {
		s.config.Progress("waiting for the storage nodes to catch up with the chain")
		err := s.poll(ctx, func() (err error) {
			if p, err = s.classify(ctx, files, q.submissions); err != nil {
				return backoff.Permanent(err)
			}
			if len(p.unpaid) > 0 && !p.nodes.caughtUp(q.submissions) {
				return fmt.Errorf("the storage nodes have not seen all %d submissions on the chain, so nothing was paid; try later", q.submissions)
			}
			return nil
		})
		if err != nil {
			return plan{}, err
		}
	}
	if len(p.unpaid) > 0 {
		p.tx, err = s.submission(p.unpaid, q.price)
	}
	return p, err
}

// classify surveys the nodes, and sorts the files by what they say. The chain is
// known to have so many submissions.
func (s *Store) classify(ctx context.Context, files []*file, submissions uint64) (p plan, err error) {
	if p.nodes, err = s.survey(ctx, files, submissions); err != nil {
		return plan{}, err
	}
	for _, f := range files {
		if !f.stored {
			if p.nodes, err = s.readBack(ctx, f, p.nodes); err != nil {
				return plan{}, err
			}
		}
		if f.stored {
			continue
		}
		if f.paid, err = s.findPaid(ctx, f, p.nodes, submissions); err != nil {
			return plan{}, err
		}
		if f.paid == nil {
			p.unpaid = append(p.unpaid, f)
		}
	}
	return p, nil
}

// claims returns the submissions that nodes name for the file's root.
func (f nodeList) claims(wanted *file) (claims []wire.Submission) {
	for _, n := range f {
		info := n.knows[wanted]
		if info != nil && info.Submission.Root == wanted.ref.Root && !slices.Contains(claims, info.Submission) {
			claims = append(claims, info.Submission)
		}
	}
	return claims
}

// readBack marks the file stored if nodes of every shard say so, and serve it. It
// returns the nodes without those whose claim has proved false.
func (s *Store) readBack(ctx context.Context, f *file, nodes nodeList) (nodeList, error) {
	finalized := nodes.where(func(n *node) bool {
		info := n.knows[f]
		return info != nil && info.Finalized && sameSectors(info.Submission.Size, len(f.data))
	})
	if !finalized.covers() {
		return nodes, nil
	}
	_, err := s.Open(ctx, f.ref)
	if err == nil {
		f.stored = true
		return nodes, nil
	}
	// A node finalizes at once a submission of which it has no share. So only nodes
	// that name one and the same have claimed the whole file.
	for _, claim := range finalized.claims(f) {
		if refuted := finalized.where(func(n *node) bool { return n.knows[f].Submission == claim }); refuted.covers() {
			nodes = nodes.where(func(n *node) bool { return !slices.Contains(refuted, n) })
		}
	}
	if !nodes.covers() {
		return nil, fmt.Errorf("the storage nodes say that they have a file, but do not serve it: %w", err)
	}
	return nodes, nil
}

// findPaid returns a submission of the file that nodes of every shard can take,
// or nil. The note comes first, because nodes that are asked by root name only
// one submission, which may be a stranger's. A note is believed, too, of nodes
// that have yet to see it, if the chain has that many submissions.
func (s *Store) findPaid(ctx context.Context, f *file, nodes nodeList, submissions uint64) (*wire.Submission, error) {
	note, err := s.readNote(f)
	if err != nil {
		return nil, err
	}
	claims := nodes.claims(f)
	if note != nil {
		claims = slices.Insert(claims, 0, *note)
	}
	for _, claim := range claims {
		if claim.Size != len(f.data) {
			continue
		}
		noted := note != nil && claim == *note && claim.Seq < submissions
		able, failures := s.askAll(ctx, nodes, func(ctx context.Context, n *node) error {
			info, err := s.infoBySeq(ctx, n, claim.Seq)
			if err != nil || (info == nil && noted) || (info != nil && !info.Pruned && info.Submission == claim) {
				return err
			}
			return errRefuted
		})
		if able.covers() {
			return &claim, nil
		}
		// Silence is no reason to pay again.
		if !slices.Contains(failures, errRefuted) {
			return nil, fmt.Errorf("looking up submission %d: %w", claim.Seq, partialOutage{failures[0]})
		}
	}
	return nil, nil
}

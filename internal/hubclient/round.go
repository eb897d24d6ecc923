package hubclient

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

const (
	// batchSize is how many bytes of records a batch holds. It leaves room below the
	// hub's limit, since a batch that is sent again must hold the same records.
	batchSize = teamlog.MaxBatchSize / 4
	// mostSurprises is how often in one round the hub may hold something else than it was just sent.
	mostSurprises = 4
)

// round is one attempt to ship, under the lock.
type round struct {
	Shipper
	home team.Home
	log  *audit.Log

	conn   *Conn
	joined time.Time
	// sealed is the log as the round found it.
	sealed audit.Checkpoint
	sent   sent
}

func (r *round) ship(ctx context.Context, thorough bool) error {
	if err := r.resume(ctx); err != nil {
		return err
	}
	if err := r.compare(ctx, thorough); err != nil {
		return err
	}
	for surprises := 0; r.sent.Tree.Size < r.sealed.Size; {
		excerpt, err := r.log.Excerpt(ctx, r.sent.Tree.Size, r.sealed.Size, batchSize)
		if err != nil {
			return err
		}
		held, err := r.conn.SendBatch(ctx, r.encode(excerpt))
		switch {
		case err != nil:
		case held == teamlog.TreeOf(excerpt.Checkpoint):
			r.sent.Tree = held
			err = r.sent.write(r.home)
		case surprises == mostSurprises:
			err = fmt.Errorf("%w: the hub at %s does not keep what it is sent; tell an admin", snapshot.ErrTampered, r.conn.Link.URL)
		default:
			surprises++
			err = r.goOnFrom(ctx, held)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resume reads how far the last round came, and starts a stream if the member or the log is another one since.
func (r *round) resume(ctx context.Context) error {
	membership, err := r.home.Membership()
	if err != nil {
		return err
	}
	r.joined = membership.Joined
	var unread, unsealed error
	r.conn, err = r.Member.Conn()
	r.sent, unread = readSent(r.home, membership.Team)
	r.sealed, unsealed = r.log.Checkpoint()
	switch err := errors.Join(err, unread, unsealed); {
	case err != nil:
		return err
	case len(r.sent.Streams) > 0 && r.sent.Log.IsZero(): // the log was begun after the home joined
		r.sent.Log, r.sent.Member = r.sealed.ID, membership.Member
	case r.sent.Log != r.sealed.ID:
		r.sent = sent{Team: membership.Team, Member: membership.Member, Log: r.sealed.ID, Replaces: r.sent.Log}
		return r.startAtJoining(ctx, storage.Hash{})
	case !r.sent.ClearFrom.IsZero() && r.joined.After(r.sent.ClearFrom): // the machine is managed again, after a time out of the team
		r.sent = sent{Team: membership.Team, Member: membership.Member, Log: r.sealed.ID}
		return r.startAtJoining(ctx, storage.Hash{})
	case r.sent.Member != membership.Member:
		r.sent.Member, r.sent.Replaces, r.sent.Streams = membership.Member, storage.Hash{}, []stream{{Base: r.sent.Tree}}
	default:
		return nil
	}
	return r.sent.write(r.home)
}

// startAtJoining starts a stream where the home joined, in a log in which only the records' times can tell that.
func (r *round) startAtJoining(ctx context.Context, branch storage.Hash) error {
	start := r.sealed.Size
	for record, err := range r.log.List(audit.Filter{Since: r.joined}) {
		if err != nil {
			return err
		}
		start = min(start, record.Sequence)
		break
	}
	r.sent.ClearFrom = r.joined
	return r.start(ctx, start, branch)
}

func (r *round) start(ctx context.Context, sequence int64, branch storage.Hash) (err error) {
	if r.sent.Tree, err = r.treeAt(ctx, sequence); err != nil {
		return err
	}
	r.sent.Streams = append(r.sent.Streams, stream{Base: r.sent.Tree, Branch: branch})
	return r.sent.write(r.home)
}

// treeAt returns the log's tree of a size, or zero if it has none.
func (r *round) treeAt(ctx context.Context, size int64) (teamlog.Tree, error) {
	switch {
	case size <= 0 || size > r.sealed.Size:
		return teamlog.Tree{}, nil
	case size == r.sealed.Size:
		return teamlog.TreeOf(r.sealed), nil
	}
	excerpt, err := r.log.Excerpt(ctx, size-1, size, 0)
	return teamlog.TreeOf(excerpt.Checkpoint), err
}

// startsWith reports whether the log starts with a tree.
func (r *round) startsWith(ctx context.Context, tree teamlog.Tree) (bool, error) {
	own, err := r.treeAt(ctx, tree.Size)
	return own == tree, err
}

func (r *round) encode(excerpt audit.Excerpt) []byte {
	for i, text := range excerpt.Clear {
		if record, err := audit.ParseLeaf(text); err != nil || record.Timestamp < r.sent.ClearFrom.UnixMilli() {
			excerpt.Clear[i] = nil
		}
	}
	secret := r.conn.Link.Secret
	origin := teamlog.Origin{Team: r.sent.Team, Stream: r.sent.stream(), Machine: MachineName(r.conn.Machine), Signer: secret.Key()}
	if origin.Branch.IsZero() {
		origin.Replaces = r.sent.Replaces
	}
	return teamlog.Encode(origin, excerpt, secret)
}

// compare asks what the hub holds, if there is cause to doubt that it is what the home has noted.
func (r *round) compare(ctx context.Context, thorough bool) error {
	switch intact, err := r.startsWith(ctx, r.sent.Tree); {
	case err != nil:
		return err
	case !intact:
		return r.branch(ctx)
	}
	if _, err := os.Lstat(r.home.File(lacksFile)); err != nil && !thorough {
		return nil
	}
	page, err := r.askFrom(ctx, r.sent.Tree.Size)
	if err == nil {
		err = r.goOnFrom(ctx, page.Held)
	}
	if err == nil {
		err = os.RemoveAll(r.home.File(lacksFile))
	}
	if err != nil || !thorough {
		return err
	}
	agreed, err := r.agreed(ctx)
	if err == nil && agreed < r.sent.Tree.Size {
		r.noteLoss(r.sent.Tree.Size - agreed)
		return r.start(ctx, agreed, randomHash())
	}
	return err
}

// goOnFrom takes up what the hub says that it holds: more than was noted if an answer was lost, and less if the hub has lost some.
func (r *round) goOnFrom(ctx context.Context, held teamlog.Tree) error {
	base := r.sent.Streams[len(r.sent.Streams)-1].Base
	if held.Size <= base.Size {
		held = base
	}
	switch ours, err := r.startsWith(ctx, held); {
	case err != nil || held == r.sent.Tree:
		return err
	case !ours:
		return r.branch(ctx)
	case held.Size < r.sent.Tree.Size:
		r.noteLoss(r.sent.Tree.Size - held.Size)
	}
	r.sent.Tree = held
	return r.sent.write(r.home)
}

func (r *round) noteLoss(records int64) {
	r.sent.Loss = Loss{Records: records, Time: time.Now().Round(0)}
	r.Warn(fmt.Sprintf("the hub at %s has lost or altered %d of the violations that it had acknowledged; they are sent again, and an admin should be told", r.conn.Link.URL, records))
}

// branch starts a stream from the first record in which the log and the hub differ, so that none is sent twice.
func (r *round) branch(ctx context.Context) error {
	const warning = "this home's audit log does not go on from what the hub has of it: the home was restored or copied, " +
		"or one of the two was altered; new violations are still sent, and the team's admins will see the break"
	for i, earlier := range slices.Backward(r.sent.Streams) {
		switch ours, err := r.startsWith(ctx, earlier.Base); {
		case err != nil:
			return err
		case !ours:
			continue
		}
		r.sent.Streams = r.sent.Streams[:i+1]
		agreed, err := r.agreed(ctx)
		if err != nil {
			return err
		}
		r.Warn(warning)
		return r.start(ctx, agreed, randomHash())
	}
	r.Warn(warning)
	r.sent.Streams = nil
	return r.startAtJoining(ctx, randomHash())
}

func randomHash() (hash storage.Hash) {
	rand.Read(hash[:])
	return hash
}

func (r *round) askFrom(ctx context.Context, sequence int64) (page StreamPage, _ error) {
	err := r.conn.Call(ctx, http.MethodGet, fmt.Sprintf("%s%s?from=%d", StreamsPath, r.sent.stream().ID(), sequence), nil, &page)
	return page, err
}

// agreed has the hub read the stream again, and returns how far that is the same as the log. On the way it
// sends again each batch that the hub has lost.
func (r *round) agreed(ctx context.Context) (int64, error) {
	next, restored := r.sent.stream().Start, int64(0)
	for {
		page, err := r.askFrom(ctx, next)
		if err != nil {
			return 0, err
		}
		for _, held := range page.Batches {
			if next >= min(held.After.Size, r.sealed.Size) {
				page.Batches = nil
				break
			}
			own, err := r.log.Excerpt(ctx, next, min(held.After.Size, r.sealed.Size), teamlog.MaxBatchSize)
			if err != nil {
				return 0, err
			}
			if teamlog.TreeOf(own.Checkpoint) != held.After {
				next, page.Batches = next+sameLeaves(own.Leaves, held.Hashes), nil
				break
			}
			if len(held.Hashes) == 0 {
				if err := r.conn.Call(ctx, http.MethodPut, ViolationsPath, r.encode(own), nil); err != nil {
					return 0, err
				}
				restored += held.After.Size - next
			}
			next = held.After.Size
		}
		if len(page.Batches) == 0 || next >= page.Held.Size {
			break
		}
	}
	if restored == 0 {
		return next, nil
	}
	r.noteLoss(restored)
	return next, r.sent.write(r.home)
}

// sameLeaves returns how many leaves, from the first on, have the hashes.
func sameLeaves(leaves []byte, hashes []storage.Hash) (same int64) {
	for line := range bytes.Lines(leaves) {
		if same == int64(len(hashes)) || storage.Hash(tlog.RecordHash(bytes.TrimSuffix(line, []byte("\n")))) != hashes[same] {
			break
		}
		same++
	}
	return same
}

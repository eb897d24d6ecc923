package registry

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/snapshot"
)

const (
	// batchSize is how many skills are asked about at once. Each holds a lock file open.
	batchSize = 256
	// parallelChecks is how many of them may be fetching from storage, or asking about badges, at once.
	parallelChecks = 8
)

// RefreshAll is [Client.Resolve] for many skills, in as few round trips as for
// one. It calls done once for each, with its index, from any goroutine. The
// snapshots also say what the given verifiers attest.
func (c *Client) RefreshAll(ctx context.Context, refs []snapshot.Ref, done func(i int, err error), verifiers ...string) {
	// The networks are asked side by side, so that one that hangs holds up no other's skills.
	var networks sync.WaitGroup
	_ = byNetwork(c, refs, nameOfRef, func(on *Client, refs []snapshot.Ref, places []int) error { // done is told of each failure
		networks.Go(func() {
			for start := 0; start < len(refs); start += batchSize {
				on.resolveAll(ctx, refs[start:min(start+batchSize, len(refs))], consent{}, func(i int, _ *Skill, err error) { done(places[start+i], err) }, verifiers...)
			}
		})
		return nil
	})
	networks.Wait()
}

func (c *Client) resolveAll(ctx context.Context, refs []snapshot.Ref, agreed consent, done func(int, *Skill, error), verifiers ...string) {
	byName := map[string][]int{}
	for i, ref := range refs {
		byName[ref.Name] = append(byName[ref.Name], i)
	}
	// Taking the locks in order keeps two batches from waiting for each other.
	names := namesIn(refs)
	downloads, questions := make(chan struct{}, parallelChecks), make(chan struct{}, parallelChecks)
	locks := make([]*nameLock, len(names))
	var failure error
	for i, name := range names {
		locks[i] = &nameLock{client: c, name: name, unlock: func() {}, downloads: downloads}
		if failure == nil {
			if unlock, err := c.snapshots.Lock(ctx, name); err != nil {
				failure = network.Unreachable(err)
			} else {
				locks[i].unlock = unlock
			}
		}
	}
	asked := c.snapshots.Now()
	var n *view
	if failure == nil {
		n, failure = c.prefetch(ctx, refs...)
	}

	var checks sync.WaitGroup
	for _, lock := range locks {
		checks.Go(func() {
			defer func() { lock.unlock() }()
			asked, n, failure := asked, n, failure
			check := func(ref snapshot.Ref) (*Skill, error) {
				if errors.Is(failure, ErrNotFound) {
					return nil, c.Conn.NotPublished(lock.name)
				} else if failure != nil {
					return nil, failure
				}
				return c.checkTwice(ctx, n, lock, ref, agreed)
			}
			for _, i := range byName[lock.name] {
				skill, err := check(refs[i])
				if errors.Is(lock.lost, errOvertaken) { // ask again, and this time keep the lock
					lock.lost, lock.downloads, asked = nil, nil, c.snapshots.Now()
					n, failure = c.prefetch(ctx, refs[i])
					skill, err = check(refs[i])
				}
				if lock.lost != nil {
					failure = cmp.Or(failure, lock.lost)
					done(i, nil, cmp.Or(err, lock.lost))
					continue
				}
				if err == nil {
					questions <- struct{}{}
					skill.badges, err = c.askVerifiers(ctx, n, refs[i], skill.listing.ManifestHash, verifiers)
					<-questions
				}
				if c == c.team {
					err = c.saveInTeam(n, refs[i], skill, err)
				} else {
					err = c.saveSnapshot(refs[i], asked, skill, err)
				}
				if err != nil {
					skill = nil
				}
				done(i, skill, err)
				if refused, ok := errors.AsType[*versionError](err); ok && errors.Is(err, ErrRevoked) {
					c.learnRevoked(ctx, refused.Listing)
				}
			}
		})
	}
	checks.Wait()
}

func (c *Client) resolve(ctx context.Context, ref snapshot.Ref, agreed consent) (skill *Skill, err error) {
	c.For(ref.Name).resolveAll(ctx, []snapshot.Ref{ref}, agreed, func(_ int, resolved *Skill, failure error) { skill, err = resolved, failure })
	return skill, err
}

func (s *Skill) snapshot(asked snapshot.Moment) snapshot.Snapshot {
	return snapshot.Snapshot{Deployment: s.listing.Deployment, Version: s.listing.Version, Hash: s.listing.ManifestHash, Badges: s.badges, Asked: asked}
}

// saveSnapshot writes a check's outcome, if it is definite, for the home's guards.
func (c *Client) saveSnapshot(ref snapshot.Ref, asked snapshot.Moment, skill *Skill, err error) error {
	if err == nil {
		return c.snapshots.Write(ref, skill.snapshot(asked))
	}
	var refusal *snapshot.Refusal
	if errors.As(err, &refusal) {
		snap, unseen := c.snapshots.Read(ref)
		if unseen == nil || !errors.Is(err, ErrNotFound) { // a mistyped name leaves no file
			snap.Refusal, snap.Asked = &snapshot.Refusal{Kind: refusal.Kind, Message: err.Error()}, asked
			if failed := c.snapshots.Write(ref, snap); failed != nil {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}

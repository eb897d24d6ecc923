package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
)

const (
	// surveySize is how many skills are asked about at once. Each holds a lock file open.
	surveySize = 256
	// parallelChecks is how many of them may be fetching from storage, or asking about badges, at once.
	parallelChecks = 8
)

// RefreshAll is [Client.Refresh] for many skills, in as few round trips as for
// one. It calls done once for each, with its index, from any goroutine. The
// snapshots also say what the given verifiers attest.
func (c *Client) RefreshAll(ctx context.Context, refs []snapshot.Ref, done func(i int, err error), verifiers ...string) {
	for start := 0; start < len(refs); start += surveySize {
		c.resolveAll(ctx, refs[start:min(start+surveySize, len(refs))], consent{}, func(i int, _ *Skill, err error) { done(start+i, err) }, verifiers...)
	}
}

func (c *Client) resolveAll(ctx context.Context, refs []snapshot.Ref, agreed consent, done func(int, *Skill, error), verifiers ...string) {
	byName := map[string][]int{}
	var names []string
	for i, ref := range refs {
		if byName[ref.Name] = append(byName[ref.Name], i); len(byName[ref.Name]) == 1 {
			names = append(names, ref.Name)
		}
	}
	// Taking the locks in order keeps two surveys from waiting for each other.
	slices.Sort(names)
	downloads, questions := make(chan struct{}, parallelChecks), make(chan struct{}, parallelChecks)
	turns := make([]*turn, len(names))
	var failure error
	for i, name := range names {
		turns[i] = &turn{client: c, name: name, unlock: func() {}, downloads: downloads}
		if failure == nil {
			if unlock, err := c.lockName(ctx, name); err != nil {
				failure = unreachable(err)
			} else {
				turns[i].unlock = unlock
			}
		}
	}
	look := c.snapshots.Now()
	var n *network
	if failure == nil {
		n, failure = c.survey(ctx, names, refs)
	}

	var checks sync.WaitGroup
	for _, t := range turns {
		checks.Go(func() {
			defer func() { t.unlock() }()
			look, n, failure := look, n, failure
			check := func(ref snapshot.Ref) (*Skill, error) {
				if errors.Is(failure, snapshot.ErrNotFound) {
					return nil, c.notPublished(t.name)
				} else if failure != nil {
					return nil, failure
				}
				return c.checkPatiently(ctx, n, t, ref, agreed)
			}
			for _, i := range byName[t.name] {
				skill, err := check(refs[i])
				if errors.Is(t.lost, errOvertaken) { // ask again, and this time keep the lock
					t.lost, t.downloads, look = nil, nil, c.snapshots.Now()
					n, failure = c.survey(ctx, []string{t.name}, refs[i:i+1])
					skill, err = check(refs[i])
				}
				if t.lost != nil {
					failure = cmp.Or(failure, t.lost)
					done(i, nil, cmp.Or(err, t.lost))
					continue
				}
				if err == nil {
					questions <- struct{}{}
					skill.badges, err = c.askVerifiers(ctx, n, refs[i], skill.listing.ManifestHash, verifiers)
					<-questions
				}
				if err = c.leaveAnswer(refs[i], look, skill, err); err != nil {
					skill = nil
				}
				done(i, skill, err)
			}
		})
	}
	checks.Wait()
}

// survey reads ahead, in two round trips, all that the checks will ask of the
// chains: every name's records, and then every version that may be chosen.
// It judges none of it.
func (c *Client) survey(ctx context.Context, names []string, refs []snapshot.Ref) (*network, error) {
	if err := c.settings.Network.NeedENS(); err != nil {
		return nil, err
	}
	// ENS is asked while the other chain says which it is.
	var early sync.WaitGroup
	var found []ens.Records
	var ensErr error
	guess := c.likelyENS()
	asking := !c.settings.Network.IsLocal()
	if asking {
		chains, err := c.open()
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer early.Wait()
		defer cancel()
		early.Go(func() { found, ensErr = ens.New(chains.ens, guess).TextsOf(ctx, names, claimKeys...) })
	}
	n, err := c.locate(ctx, names[0])
	if err != nil {
		return nil, err
	}
	if early.Wait(); !asking || n.ensAddress != guess {
		found, ensErr = n.names.TextsOf(ctx, names, claimKeys...)
	}
	if ensErr != nil {
		return nil, unreachable(fmt.Errorf("reading ENS: %w", ensErr))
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
		return nil, unreachable(fmt.Errorf("reading the registry: %w", err))
	}
	n.records, n.recall = make(map[onchain.Query]onchain.Record, len(queries)), c.recall
	for i, query := range queries {
		n.records[query] = records[i]
	}
	return n, nil
}

// readRecords asks our registry and the original's side by side.
func (n *network) readRecords(ctx context.Context, queries []onchain.Query) ([]onchain.Record, error) {
	records := make([]onchain.Record, len(queries))
	var reads errgroup.Group
	for _, original := range []bool{false, true} {
		var places []int
		var part []onchain.Query
		for i, query := range queries {
			if n.trustsOriginal(query.Publisher) == original {
				places, part = append(places, i), append(part, query)
			}
		}
		if len(part) == 0 {
			continue
		}
		reads.Go(func() error {
			read := n.registry.Records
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

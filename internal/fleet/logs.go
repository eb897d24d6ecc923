package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/storage"
)

const (
	// chainPatience bounds a look at a log's newest anchor.
	chainPatience  = 3 * time.Second
	followInterval = 250 * time.Millisecond
)

// The proof states of a [Violation].
const (
	// Pending is on its replica's disk, but under no signature yet.
	Pending = "pending"
	// Sealed is under its log's signed root.
	Sealed = "sealed"
	// Anchored is under a root that the chain holds.
	Anchored = "anchored"
	// Unconfirmed is sealed, and the chain cannot be read to tell whether it is anchored.
	Unconfirmed = "unconfirmed"
)

// What a reader of a home's own log is told of its damage.
const (
	RedactedWarning = "some records are shown redacted, which is normal in a bundle; anywhere else their clear lines were erased or altered, and `clawguard audit verify` tells which"
	LostWarning     = "some records are lost, as their lines were removed or damaged before they were sealed; nothing is known of those calls"
)

// ProofOf returns the proof state of a record. unread is why its log's progress could not be read, if it could not.
func ProofOf(r audit.Record, progress anchor.Progress, unread error) string {
	switch {
	case r.Pending:
		return Pending
	case r.Sequence < progress.Anchored:
		return Anchored
	case r.Sequence >= progress.Sealed:
		return Pending
	case unread != nil:
		return Unconfirmed
	}
	return Sealed
}

// Violation is a record of one replica's log.
type Violation struct {
	audit.Record
	// Log is that log's public id, or its signing key until it is first anchored.
	Log string `json:"log,omitempty"`
	// Proof is [Pending], [Sealed], [Anchored] or [Unconfirmed].
	Proof string `json:"proof,omitempty"`
	// Member and Machine say whose it is, in a team's listing.
	Member  string `json:"member,omitempty"`
	Machine string `json:"machine,omitempty"`
}

// Logs reads one home's log from its disk, and every other replica's from its copy.
type Logs struct {
	Home anchor.Local
	// Redis is nil for a home that is in no fleet.
	Redis *Redis
}

// ReadLogs calls read with a home's log and, in a fleet, the others'.
func (o Options) ReadLogs(settings *config.Settings, home anchor.Local, read func(Logs) error) error {
	o.Volatile = true                                              // a reader spends no quota
	shared, err := o.Open(settings, slog.New(slog.DiscardHandler)) // each failure is returned too
	if err != nil {
		return err
	} else if shared != nil {
		defer shared.Close()
	}
	return read(Logs{Home: home, Redis: shared})
}

// Progress is [anchor.Local.Progress] for the home's log, with a limit on the wait for the chain.
func (l Logs) Progress(ctx context.Context) (anchor.Progress, error) {
	ctx, cancel := context.WithTimeout(ctx, chainPatience)
	defer cancel()
	progress, err := l.Home.Progress(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no answer came within %s: %w", chainPatience, err)
	}
	return progress, err
}

// Others returns the copies of all logs but the home's.
func (l Logs) Others(ctx context.Context) ([]Copy, error) {
	if l.Redis == nil {
		return nil, nil
	}
	copies, err := l.Redis.Copies(ctx)
	if size, _ := l.Home.Log.Size(); size == 0 { // ID would start a log
		return copies, err
	}
	own, unread := l.Home.Log.ID(ctx)
	return slices.DeleteFunc(copies, func(c Copy) bool { return c.Key == own }), errors.Join(err, unread)
}

// List yields the violations, each log's in order of sequence, and the logs
// interleaved by time. If some cannot be read, an error follows all the rest.
func (l Logs) List(ctx context.Context, filter audit.Filter) iter.Seq2[Violation, error] {
	return func(yield func(Violation, error) bool) {
		sources, err := l.sources(ctx, anchor.List(l.Home.Log, filter), filter.Since, map[storage.Hash]int64{})
		more := true
		if err := errors.Join(err, merge(sources, func(s *source) bool {
			more = !filter.Match(s.record) || yield(s.violation(), nil)
			return more
		})); err != nil && more {
			yield(Violation{}, err)
		}
	}
}

// Follow is [Logs.List] that then yields new violations, each once, until ctx
// ends, which is no error. A record that is counting a flood comes when it is done.
func (l Logs) Follow(ctx context.Context, filter audit.Filter) iter.Seq2[Violation, error] {
	return func(yield func(Violation, error) bool) {
		next := map[storage.Hash]int64{}
		for own := anchor.List(l.Home.Log, audit.Filter{}); ; own = l.Home.Log.List(audit.Filter{From: next[storage.Hash{}]}) {
			sources, err := l.sources(ctx, own, filter.Since, next)
			more := true
			err = errors.Join(err, merge(sources, func(s *source) bool {
				if !s.record.Pending {
					next[s.key] = s.record.Sequence + 1
					more = !filter.Match(s.record) || yield(s.violation(), nil)
				}
				return more
			}))
			if !more || ctx.Err() != nil {
				return
			}
			if err != nil {
				yield(Violation{}, err)
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(followInterval):
			}
		}
	}
}

// source is one log in a listing.
type source struct {
	// key is zero for the home's.
	key     storage.Hash
	records iter.Seq2[audit.Record, error]
	// look fills in progress, unread and id, once a record needs them.
	look     func() (anchor.Progress, error)
	progress anchor.Progress
	unread   error
	id       string

	pull   func() (audit.Record, error, bool)
	record audit.Record
}

// violation places the source's record in its log.
func (s *source) violation() Violation {
	if s.id == "" {
		s.progress, s.unread = s.look()
		s.id = s.progress.ID().String()
	}
	return Violation{Record: s.record, Log: s.id, Proof: ProofOf(s.record, s.progress, s.unread)}
}

// sources returns the home's records, and each copy's from its sequence in next.
// For a copy that has none yet, it puts the first that may reach since there.
func (l Logs) sources(ctx context.Context, own iter.Seq2[audit.Record, error], since time.Time, next map[storage.Hash]int64) ([]*source, error) {
	sources := []*source{{records: own, look: func() (anchor.Progress, error) { return l.Progress(ctx) }}}
	copies, err := l.Others(ctx)
	for _, c := range copies {
		if _, begun := next[c.Key]; !begun {
			next[c.Key] = l.Redis.seek(ctx, c, since)
		}
		sources = append(sources, &source{key: c.Key, records: l.Redis.Records(ctx, c, next[c.Key]), look: func() (anchor.Progress, error) { return c.Progress, nil }})
	}
	return sources, err
}

// merge visits the source whose next record is the oldest, until none is left.
// A source that fails drops out, and the first such error is returned.
func merge(sources []*source, visit func(*source) bool) (failed error) {
	if s := sources[0]; len(sources) == 1 { // pulling would cost as much as reading
		for s.record, failed = range s.records {
			if failed != nil || !visit(s) {
				break
			}
		}
		return failed
	}
	var queue []*source // the newest first
	advance := func(s *source) {
		record, err, found := s.pull()
		failed = cmp.Or(failed, err)
		if found && err == nil {
			s.record = record
			place, _ := slices.BinarySearchFunc(queue, record.Timestamp, func(other *source, at int64) int { return cmp.Compare(at, other.record.Timestamp) })
			queue = slices.Insert(queue, place, s)
		}
	}
	for _, s := range sources {
		var stop func()
		s.pull, stop = iter.Pull2(s.records)
		defer stop()
		advance(s)
	}
	for len(queue) > 0 {
		oldest := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if !visit(oldest) {
			break
		}
		advance(oldest)
	}
	return failed
}

package fleet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
)

const (
	// mirrorInterval is how often a log is copied unasked, which brings the records
	// of other processes, and those of an outage.
	mirrorInterval = time.Second
	// watchInterval is how often its seals and anchors are looked at.
	watchInterval = 2 * time.Second
)

// Mirror keeps a copy of one home's log in Redis. It has no state on disk, since
// the copy says how far it reaches. Any number may serve one home.
type Mirror struct {
	redis    *Redis
	log      *audit.Log
	limits   copyLimits
	progress atomic.Pointer[anchor.Progress]
	wake     chan struct{}

	mu sync.Mutex
	// round is closed once a round that has not yet begun is over.
	round chan struct{}

	// copied is the copy that the last round left. Only rounds touch it.
	copied Copy
}

// Mirror returns a mirror of a log, for [Mirror.Run].
func (r *Redis) Mirror(log *audit.Log) *Mirror {
	m := &Mirror{redis: r, log: log, limits: copyLimits{MaxCopiedRecords, MaxCopiedBytes}, wake: make(chan struct{}, 1), round: make(chan struct{})}
	m.progress.Store(&anchor.Progress{})
	return m
}

// Await returns once every violation that is on disk is in Redis too. It gives
// up after [Timeout], or at once if Redis is down: a later round catches up.
func (m *Mirror) Await() {
	if m.redis.down.Load() {
		return
	}
	m.mu.Lock()
	round := m.round
	m.mu.Unlock()
	select {
	case m.wake <- struct{}{}:
	default:
	}
	select {
	case <-round:
	case <-time.After(Timeout):
	}
}

// Run copies the log, and its progress on the network, until ctx ends.
func (m *Mirror) Run(ctx context.Context, home anchor.Local) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { // apart, so that no call waits for the chain
		for ticks := time.Tick(watchInterval); ctx.Err() == nil; {
			m.watch(ctx, home)
			select {
			case <-ctx.Done():
			case <-ticks:
			}
		}
	})
	var failed bool
	for ticks := time.Tick(mirrorInterval); ctx.Err() == nil; {
		m.mu.Lock()
		round := m.round
		m.round = make(chan struct{})
		m.mu.Unlock()
		err := m.copy(ctx)
		close(round)
		if err != nil && !failed && ctx.Err() == nil {
			m.redis.logger.Warn("violations are on this replica's disk, but not yet in the fleet's listing", "error", err)
		}
		failed = err != nil
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-m.wake:
		}
	}
}

// Finish makes one last round, after [Mirror.Run] has returned.
func (m *Mirror) Finish(ctx context.Context, home anchor.Local) error {
	m.watch(ctx, home)
	return m.copy(ctx)
}

// watch leaves the chain alone while all that is sealed is anchored.
func (m *Mirror) watch(ctx context.Context, home anchor.Local) {
	known := m.progress.Load()
	if sealed, err := m.log.Sealed(); err == nil && (sealed != known.Anchored || m.log.Replaces(known.Key)) {
		progress, _ := Logs{Home: home}.Progress(ctx) // the shipper reports such faults
		m.progress.Store(&progress)
	}
}

// copy brings the copy up to the disk. It reads only records that Redis lacks and would keep.
func (m *Mirror) copy(ctx context.Context) error {
	for from := m.copied.Next; ; {
		e, more, err := m.read(from)
		if err != nil || e.end() == 0 && len(e.counting) == 0 {
			return err
		}
		key, err := m.log.ID(ctx)
		if err != nil {
			return err
		}
		next, progress := int64(0), *m.progress.Load()
		if progress.Key != key {
			progress = anchor.Progress{Key: key}
		}
		if known := m.copied.Key; known == key || known.IsZero() { // or else the log was moved aside, and this is a new one
			if next, err = m.redis.add(ctx, progress, e, m.copied.Next, m.limits); err != nil {
				return err
			}
		}
		m.copied.Key, m.copied.Next = key, next
		if !more && next == e.end() {
			return nil
		}
		size, err := m.log.Size()
		if err != nil {
			return err
		}
		if next > size {
			m.redis.logger.Error("Redis has more of this audit log than the disk, so the fleet's listing will miss records; "+
				"if the folder was restored or cloned, move it aside to start a new log", "folder", m.log.Dir(), "disk", size, "redis", next)
		}
		from = max(next, size-m.limits.records)
	}
}

func (m *Mirror) read(from int64) (e extract, more bool, _ error) {
	e.from = from
	for record, err := range m.log.List(audit.Filter{From: from}) {
		switch {
		case err != nil:
			return e, false, err
		case record.Pending:
			e.counting = append(e.counting, record)
		case len(e.records) == page:
			return e, true, nil
		default:
			e.records = append(e.records, record)
		}
	}
	return e, false, nil
}

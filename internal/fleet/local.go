package fleet

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// Sessions is the one table that a local store keeps on disk, as it does counts. To
// lose any other only denies: it voids mandates, and withdraws questions.
const Sessions = "sessions"

// Local is the store of sidecars that are in no fleet. Its counts and sessions are
// in a folder, which outlives the process and which several may share.
type Local struct {
	*folder
	// bucket is [Local.Take]'s, under the folder's lock.
	bucket [bucketSize]byte
	// clock is [head.Clock], as of the last tick.
	clock   atomic.Uint32
	started time.Time
	stop    func()

	memory sync.RWMutex
	tables map[string]*table
	// applied is the head of the last change that the table of sessions has taken in.
	applied head
	// checked is the turn in which that was last found to be the head on disk.
	checked atomic.Pointer[time.Time]
}

// NewLocal opens the store in a folder, or starts one there.
func NewLocal(dir string) (*Local, error) {
	files, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	l := &Local{folder: files, started: time.Now(), tables: map[string]*table{}}
	if err := l.refresh(Sessions); err != nil {
		return nil, errors.Join(err, l.close())
	}
	l.clock.Store(l.applied.Clock)
	ctx, cancel := context.WithCancel(context.Background())
	var ticking sync.WaitGroup
	ticking.Go(func() { l.keepTime(ctx) })
	l.stop = func() { cancel(); ticking.Wait() }
	return l, nil
}

// keepTime advances the folder's clock each minute, unless another process has.
func (l *Local) keepTime(ctx context.Context) {
	for ticks := time.Tick(time.Minute); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		_ = l.locked(func() error { // calls report a folder that fails, and meanwhile nothing expires
			h, err := l.readHead()
			if err != nil {
				return err
			}
			h.Clock = max(h.Clock, l.clock.Load()+1)
			l.clock.Store(h.Clock)
			_, err = l.head.WriteAt(h.encode(), 0)
			return err
		})
	}
}

func minutes(n uint32) time.Duration { return time.Duration(n) * time.Minute }

// after returns the first minute by which a life that starts in this one has surely ended.
func after(now uint32, life time.Duration) uint32 {
	return now + 1 + uint32(max(life, 0)/time.Minute) //nolint:gosec // a duration has fewer minutes
}

// at returns a table, and the time by its clock. It needs l.memory.
func (l *Local) at(name string) (*table, time.Duration) {
	t := l.tables[name]
	if name == Sessions {
		return t, minutes(l.clock.Load())
	} else if t == nil {
		t = &table{}
	}
	return t, time.Since(l.started)
}

// refresh takes in the changes that any process has made to a table.
func (l *Local) refresh(name string) error {
	turn := l.turn.Load()
	if name != Sessions || turn != nil && turn == l.checked.Load() { // no other process can have written since
		return nil
	}
	h, err := l.readHead() // without the lock, it may catch another's write halfway
	l.memory.RLock()
	current := err == nil && l.inStep(h)
	l.memory.RUnlock()
	if current {
		l.checked.Store(turn)
		return nil
	}
	return l.locked(func() error {
		_, err := l.catchUp()
		return err
	})
}

// Get implements [Store].
func (l *Local) Get(_ context.Context, name string, keys ...string) ([][]byte, error) {
	if err := l.refresh(name); err != nil {
		return nil, err
	}
	l.memory.RLock()
	defer l.memory.RUnlock()
	t, now := l.at(name)
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = t.get(key, now)
	}
	return values, nil
}

// Swap implements [Store].
func (l *Local) Swap(_ context.Context, name, key string, old, next []byte, life time.Duration) (bool, error) {
	if name == Sessions {
		return l.swapSession(key, old, next, life)
	}
	l.memory.Lock()
	defer l.memory.Unlock()
	t, now := l.at(name)
	l.tables[name] = t
	swapped, err := t.admits(key, old, next, now)
	if swapped {
		t.set(key, entry{next, now + life})
	}
	return swapped, err
}

// List implements [Store].
func (l *Local) List(_ context.Context, name string, most int) ([][]byte, error) {
	if err := l.refresh(name); err != nil {
		return nil, err
	}
	l.memory.RLock()
	defer l.memory.RUnlock()
	t, now := l.at(name)
	return t.list(most, now), nil
}

// Close implements [Store].
func (l *Local) Close() error {
	l.stop()
	return errors.Join(l.counts.Sync(), l.close())
}

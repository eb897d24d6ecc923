package teamview

import (
	"context"
	"sync"
	"time"
)

// taskLimit ends a task that is left to itself.
const taskLimit = time.Minute

// task is work on the network that runs once at a time, and goes on when those who asked for it stop waiting.
type task struct {
	mu sync.Mutex
	// done is closed when the run under way ends. It is nil if there is none.
	done    chan struct{}
	started time.Time
}

// run starts work, unless it is under way. It returns 0 if that ends within patience, and else how long it has been running.
func (t *task) run(ctx context.Context, patience time.Duration, work func(context.Context)) (running time.Duration) {
	t.mu.Lock()
	if t.done == nil {
		t.done, t.started = make(chan struct{}), time.Now()
		go func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), taskLimit)
			defer cancel()
			work(ctx)
			t.mu.Lock()
			defer t.mu.Unlock()
			close(t.done)
			t.done = nil
		}()
	}
	done, started := t.done, t.started
	t.mu.Unlock()
	select {
	case <-done:
		return 0
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return max(time.Since(started), time.Nanosecond)
}

package survey

import (
	"context"
	"time"
)

// job is slow work that runs in the background, so that no answer has to wait for it.
type job[T any] struct {
	result chan T // nil unless a run's result has yet to be taken
	cancel context.CancelFunc
}

func (j *job[T]) running() bool { return j.result != nil }

// start abandons any run that is under way. The new one outlives the request that began it.
func (j *job[T]) start(ctx context.Context, work func(context.Context) T) {
	j.stop()
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	result := make(chan T, 1)
	j.result, j.cancel = result, cancel
	go func() { result <- work(ctx) }()
}

func (j *job[T]) stop() {
	if j.running() {
		j.cancel()
		j.result = nil
	}
}

// take gives use the run's result, if that comes within the limit and before ctx ends.
func (j *job[T]) take(ctx context.Context, limit time.Duration, use func(T)) {
	if !j.running() {
		return
	}
	if len(j.result) > 0 { // so that no other case can win
		ctx, limit = context.WithoutCancel(ctx), time.Hour
	}
	select {
	case result := <-j.result:
		j.stop()
		use(result)
	case <-time.After(limit):
	case <-ctx.Done():
	}
}

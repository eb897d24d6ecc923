package zg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/clawguard/clawguard/storage"
)

// race tries the sources, of which there is at least one, and returns the first
// success. Each starts when one before it fails, or after delay. If all fail, it
// returns the most telling failure.
func race[S, T any](ctx context.Context, delay time.Duration, sources []S, try func(context.Context, S) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	outcomes := make(chan outcome, len(sources))
	var failures []error
	for started := 0; len(failures) < len(sources); {
		var hedge <-chan time.Time
		if started < len(sources) {
			source := sources[started]
			started++
			go func() {
				value, err := try(ctx, source)
				outcomes <- outcome{value, err}
			}()
			hedge = time.After(delay)
		}
		select {
		case <-hedge:
		case o := <-outcomes:
			if o.err == nil {
				return o.value, nil
			}
			failures = append(failures, o.err)
		}
	}
	return none, slices.MaxFunc(failures, func(a, b error) int { return weight(a) - weight(b) })
}

// weight ranks failures by how much they tell.
func weight(err error) int {
	switch {
	case errors.Is(err, errTried):
		return 0
	case errors.Is(err, storage.ErrUnreachable):
		return 1
	case errors.Is(err, storage.ErrNotFound):
		return 3
	case errors.Is(err, storage.ErrTampered), errors.Is(err, errReorganised):
		return 4
	}
	return 2
}

// partialOutage is a failure in which some party gave no answer, though the indexer
// did. It hides [storage.ErrUnreachable], which is for when nobody answers.
type partialOutage struct{ cause error }

func (s partialOutage) Error() string { return s.cause.Error() }
func (s partialOutage) Is(target error) bool {
	return target != storage.ErrUnreachable && errors.Is(s.cause, target)
}

// poll repeats the check, quickly at first, until it passes, fails with a
// [backoff.Permanent] error, or runs out of time.
func (s *Store) poll(ctx context.Context, check func() error) error {
	var last error
	_, err := backoff.Retry(ctx,
		func() (struct{}, error) { return struct{}{}, check() },
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: 10 * time.Millisecond, Multiplier: 1.25, MaxInterval: time.Second}),
		backoff.WithMaxElapsedTime(s.waits.sync),
		backoff.WithNotify(func(err error, _ time.Duration) { last = err }))
	if err != nil && last != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", last, ctx.Err())
	}
	return err
}

// Package retry pauses between attempts.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Sleep waits for a duration, or returns the error of a context that ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Loop calls attempt after each pause, until ctx is done. While attempts fail, the pause grows to about longest.
func Loop(ctx context.Context, pause, longest time.Duration, attempt func() (failed bool)) {
	growing := backoff.NewExponentialBackOff()
	growing.InitialInterval, growing.MaxInterval = pause, longest
	for next := pause; Sleep(ctx, next) == nil; {
		if attempt() {
			next = growing.NextBackOff()
		} else {
			next = pause
			growing.Reset()
		}
	}
}

package anchor

import (
	"context"
	"errors"
	"time"

	"github.com/clawguard/clawguard/internal/retry"
)

const (
	pollEvery = time.Second
	// After a shipment, the next waits for batchEvery or for batchRecords.
	batchEvery   = 30 * time.Second
	batchRecords = 10_000
	maxBackoff   = 5 * time.Minute
)

// Run ships in the background until ctx is done. A violation after a quiet
// spell goes within a second; those that follow it go together, after 30 seconds
// or 10,000 records. Each error of [Shipper.Flush] goes to report, and a failure
// is retried after a growing pause. Call Flush afterwards to send the rest.
func (s *Shipper) Run(ctx context.Context, report func(error)) {
	var due time.Time
	retry.Loop(ctx, pollEvery, maxBackoff, func() (failed bool) {
		waiting, err := s.waiting()
		ships := err == nil && waiting != 0 && (waiting >= batchRecords || !time.Now().Before(due))
		if ships {
			err = s.Flush(ctx)
		}
		if err != nil && (ctx.Err() == nil || errors.Is(err, ErrNoKey)) {
			report(err)
		}
		if err != nil && !errors.Is(err, ErrNoKey) {
			return true
		}
		if ships {
			due = time.Now().Add(batchEvery)
		}
		return false
	})
}

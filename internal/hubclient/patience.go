package hubclient

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/snapshot"
)

// patience is that of one job. The zero value sets no limit.
type patience struct {
	wait       time.Duration
	unanswered atomic.Pointer[error]
}

type patienceKey struct{}

// WithPatience is for a job that can do without the hub. Under the context that it returns, [Member.Look] waits for so long,
// and once a look has had no answer, each later one fails at once in the same way. The rest of the job has no such limit.
func WithPatience(ctx context.Context, wait time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, &patience{wait: wait})
}

func patienceIn(ctx context.Context) *patience {
	if p, given := ctx.Value(patienceKey{}).(*patience); given {
		return p
	}
	return new(patience)
}

func (p *patience) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.wait == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, p.wait, fmt.Errorf("it did not answer within %s", p.wait))
}

// note takes the outcome of a look.
func (p *patience) note(err error) {
	if errors.Is(err, snapshot.ErrUnreachable) {
		p.unanswered.Store(&err)
	}
}

// spent returns the failure of the look that had no answer, if there has been one.
func (p *patience) spent() error {
	if err := p.unanswered.Load(); err != nil {
		return *err
	}
	return nil
}

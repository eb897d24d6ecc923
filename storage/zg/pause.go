package zg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/clawguard/clawguard/storage"
)

const (
	// maxPauses is how often one request waits because its server asks for that.
	maxPauses = 3
	// maxPauseWaited is the longest pause that a request waits for. It fails at once before a longer one.
	maxPauseWaited = time.Minute
	// maxPauseKept is the longest that a server is left alone, so that one wrong header does not shut it out for good.
	maxPauseKept = 10 * time.Minute
)

// pauseError is a refusal with a Retry-After header.
type pauseError struct {
	error
	length time.Duration
}

func (e pauseError) Unwrap() error { return e.error }

// pauses holds the time before which each server has asked not to be contacted.
type pauses struct {
	mu    sync.Mutex
	until map[string]time.Time // by URL
}

// honour makes a request once the server's pause is over, and again if it asks for another.
func (p *pauses) honour(ctx context.Context, to peer, request func() error) error {
	for paused := 0; ; paused++ {
		if err := p.wait(ctx, to); err != nil {
			return err
		}
		err := request()
		asked, ok := errors.AsType[pauseError](err)
		if ok {
			p.start(to, asked.length)
		}
		if !ok || paused == maxPauses {
			return err
		}
	}
}

func (p *pauses) start(to peer, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(p.until, func(_ string, end time.Time) bool { return end.Before(now) })
	if end := now.Add(min(length, maxPauseKept)); end.After(p.until[to.url.String()]) {
		p.until[to.url.String()] = end
	}
}

func (p *pauses) wait(ctx context.Context, to peer) error {
	p.mu.Lock()
	end := p.until[to.url.String()]
	p.mu.Unlock()
	left := time.Until(end)
	if left <= 0 {
		return nil
	}
	if deadline, ok := ctx.Deadline(); left > maxPauseWaited || ok && end.After(deadline) {
		return fmt.Errorf("%w: %s asks for a pause: try again in %s", storage.ErrUnreachable, to, left.Round(time.Second))
	}
	select {
	case <-time.After(left):
		return nil
	case <-ctx.Done():
		return broken(ctx, to, ctx.Err())
	}
}

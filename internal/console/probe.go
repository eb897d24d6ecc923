package console

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// A probe that has waited for slowAfter is slow, and one that has waited for probeTimeout has failed.
	slowAfter    = 2 * time.Second
	probeTimeout = 10 * time.Second
	// An answer older than maxProbeAge confirms nothing. There is none while no page is open.
	maxProbeAge = 15 * time.Second
)

// The states of a check.
const (
	answers  = "ok"
	checking = "checking"
	slow     = "slow"
	failing  = "failing"
)

// check is what is known of one thing that the guard depends on.
type check struct {
	Name    string `json:"name"`
	State   string `json:"state"`
	Problem string `json:"problem"`
	// Denies says that every call is denied while it fails.
	Denies bool `json:"denies"`
}

// probe asks a server whether it answers. It asks in the background, and once at a time,
// so one that hangs keeps no request waiting.
type probe struct {
	name   string
	denies bool
	// rest is the least time from an answer to the next question.
	rest time.Duration
	ask  func(context.Context) error

	mu                sync.Mutex
	done              chan struct{} // nil unless a question is under way
	started, answered time.Time
	err               error
}

// look asks if that is due, waits for the answer until ctx ends, and returns what is known.
func (p *probe) look(ctx context.Context) check {
	if done := p.start(ctx); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	known := check{Name: p.name, State: answers, Denies: p.denies}
	switch waited := time.Since(p.started); {
	case p.err != nil:
		known.State, known.Problem = failing, p.err.Error()
	case p.done != nil && waited >= slowAfter:
		known.State, known.Problem = slow, fmt.Sprintf("no answer for over %s", slowAfter)
	case time.Since(p.answered) > maxProbeAge:
		known.State = checking
	}
	return known
}

// doubt has the next look ask again, and keeps the last answer from confirming anything.
func (p *probe) doubt() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answered = time.Time{}
}

// start returns what ends with the question under way, if there is one.
func (p *probe) start(ctx context.Context) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done == nil && time.Since(p.answered) >= p.rest {
		p.done, p.started = make(chan struct{}), time.Now()
		go p.run(context.WithoutCancel(ctx))
	}
	return p.done
}

func (p *probe) run(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := p.ask(ctx)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no answer in %s: %w", probeTimeout, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.done)
	p.done, p.answered, p.err = nil, time.Now(), err
}

package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// maxWait is how long a question waits for its answer.
	maxWait = 5 * time.Minute
	// maxQuestions may wait at once, each about a request of up to maxAsked bytes.
	maxQuestions = 64
	maxAsked     = 1 << 20

	// ownPrefix starts each id and state that the proxy makes up.
	ownPrefix = "clawguard-"
)

// Why a question ends without a yes.
var (
	errRefused   = errors.New("approval was refused")
	errCancelled = errors.New("it was cancelled before anyone approved it")
	errNoAnswer  = fmt.Errorf("nobody approved it within %g minutes; call again to ask again", maxWait.Minutes())
	errOtherCall = errors.New("the answer to its question came with another call")
)

// question is a request that is held back until the client's user answers. Its id is a
// secret between the proxy and the client, so the server can neither answer it nor use the answer.
type question struct {
	id, session string
	request     []byte
	m           *message

	call     policy.Call
	decision policy.Decision
	approval engine.Approval

	timer *time.Timer
	// done is closed once the question has ended. refusal is then nil for a yes.
	done    chan struct{}
	refusal error
}

// questions holds those that wait, by id.
type questions struct {
	sync.Mutex
	waiting map[string]*question
}

func newID() string { return ownPrefix + rand.Text() }

func isOwnID(value any) bool {
	id, _ := value.(string)
	return strings.HasPrefix(id, ownPrefix)
}

// asking travels in a context through the engine, to [approve].
type asking struct {
	// yes, if set, is the question about this very request that the user has agreed to.
	yes    *question
	mayAsk bool
	// needed is set if the user is to be asked.
	needed *engine.Approval
}

type askingKey struct{}

// approve is the engine's [engine.Config.Approve]. It never waits, as the answer comes in a later message.
func approve(ctx context.Context, approval engine.Approval) (bool, error) {
	a, ok := ctx.Value(askingKey{}).(*asking)
	switch {
	case ok && a.yes != nil && a.yes.approval.Rule == approval.Rule && a.yes.approval.Message == approval.Message:
		return true, nil
	case ok && a.mayAsk:
		a.needed = &approval
		return false, engine.ErrAsked
	}
	return false, engine.ErrPending
}

// hold starts a question's wait. Past a limit, it ends the question at once and reports false.
func (p *Proxy) hold(q *question) bool {
	p.questions.Lock()
	defer p.questions.Unlock()
	switch {
	case len(q.request) > maxAsked:
		p.deny(q, fmt.Errorf("it needs approval, and a call of more than %d MiB is too large to ask about; send less at once, or allow it with `clawguard grant`", maxAsked>>20))
		return false
	case len(p.questions.waiting) >= maxQuestions:
		p.deny(q, fmt.Errorf("it needs approval, and %d questions are waiting already; answer those first", maxQuestions))
		return false
	case p.questions.waiting == nil:
		p.questions.waiting = map[string]*question{}
	}
	q.id, q.request, q.done = newID(), bytes.Clone(q.request), make(chan struct{})
	q.timer = time.AfterFunc(maxWait, func() { p.end(q, errNoAnswer) })
	p.questions.waiting[q.id] = q
	return true
}

// waiting returns the questions that wait and match.
func (p *Proxy) waiting(match func(*question) bool) (found []*question) {
	p.questions.Lock()
	defer p.questions.Unlock()
	for _, q := range p.questions.waiting {
		if match(q) {
			found = append(found, q)
		}
	}
	return found
}

func every(*question) bool { return true }

// end ends a question, with a yes if refusal is nil. Only the first end counts, and reports true.
func (p *Proxy) end(q *question, refusal error) bool {
	p.questions.Lock()
	defer p.questions.Unlock()
	if p.questions.waiting[q.id] == nil {
		return false
	}
	delete(p.questions.waiting, q.id)
	q.timer.Stop()
	if refusal != nil {
		p.deny(q, refusal)
	}
	close(q.done)
	return true
}

// endAll ends the questions that match.
func (p *Proxy) endAll(refusal error, match func(*question) bool) {
	for _, q := range p.waiting(match) {
		p.end(q, refusal)
	}
}

// deny turns a question into a violation.
func (p *Proxy) deny(q *question, refusal error) {
	q.refusal, q.decision.Ruling = refusal, new(*q.decision.Ruling)
	q.decision.Effect, q.decision.Why = policy.Deny, refusal.Error()
	q.decision = p.Engine.Record(context.Background(), &q.call, q.decision)
}

package teamview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// Watcher asks the hub for a page. It is safe for concurrent use.
type Watcher struct {
	// Member is the home's connection to its hub.
	Member *hubclient.Member
	// Patience is how long a caller waits for the hub. The question goes on after that, and its answer serves the next caller.
	Patience time.Duration

	client *registry.Client
	asking task
	last   atomic.Pointer[answer]
	tally  atomic.Pointer[tally]
}

// answer is what the hub last said.
type answer struct {
	// refusal is why the last look failed, and unlisted why the machines were not listed after it.
	refusal, unlisted error
	// machines are the last that were listed, of one team.
	team     storage.Hash
	machines *Machines
	listed   time.Time
}

// NewWatcher does no I/O.
func NewWatcher(client *registry.Client) *Watcher {
	w := &Watcher{Member: memberIn(client), Patience: 1500 * time.Millisecond, client: client}
	w.last.Store(&answer{})
	return w
}

// Team is the home's copy of its team, and what the hub last said beyond that.
type Team struct {
	State  *team.State
	Status *Status
	// Unconfirmed says why the hub has not just confirmed the copy, if it has not.
	Unconfirmed error
	// Machines is nil but for an admin. It is as of Listed, and Unlisted says why there is no newer list, if the hub gave none.
	Machines *Machines
	Listed   time.Time
	Unlisted error
}

// Look asks the hub, and returns the team even if that gives no answer, or lies. The error is [team.ErrNotJoined], or says why the home has no copy.
func (w *Watcher) Look(ctx context.Context) (*Team, error) {
	membership, err := w.Member.Home.Membership()
	if err != nil {
		return nil, err
	}
	running := w.asking.run(ctx, w.Patience, w.ask)
	last := w.last.Load()
	t := &Team{Unconfirmed: last.refusal, Unlisted: last.unlisted}
	if running > 0 {
		t.Unconfirmed = fmt.Errorf("the hub at %s is slow, or hangs: it has not answered for %s", membership.URL, running.Round(time.Second))
		if last.refusal != nil {
			t.Unconfirmed = fmt.Errorf("%w; before that, %w", t.Unconfirmed, last.refusal)
		}
	}
	if t.State, _, err = w.Member.Known(); err != nil || len(t.State.History) == 0 {
		return nil, errors.Join(cmp.Or(err, errors.New("this home has no copy of the team's history")), t.Unconfirmed)
	}
	if t.Status, err = StatusOf(w.Member, t.State, t.Unconfirmed == nil); err != nil {
		return nil, err
	}
	if t.Status.You.Role == team.Admin && last.team == t.State.ID() {
		t.Machines, t.Listed = last.machines, last.listed
	}
	return t, nil
}

func (w *Watcher) ask(ctx context.Context) {
	next := *w.last.Load()
	defer w.last.Store(&next)
	state, err := w.Member.Look(ctx)
	if next.refusal, next.unlisted = err, nil; err != nil {
		return
	}
	if self, _ := w.Member.Self(state); self.Role != team.Admin { // one who is no member has no role
		return
	}
	machines, err := FetchMachines(ctx, w.client, state)
	if next.unlisted = err; err == nil {
		next.team, next.machines, next.listed = state.ID(), machines, time.Now()
	}
}

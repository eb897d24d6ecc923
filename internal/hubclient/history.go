package hubclient

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// commitTimeout bounds the attempts to add one change.
const commitTimeout = 90 * time.Second

// Fetch returns a state with the changes that the hub has after it. That takes one request, for up to
// [PageSize] changes. A hub that has lost or altered any of the history is [snapshot.ErrTampered].
func (c *Conn) Fetch(ctx context.Context, state *team.State) (*team.State, error) {
	return c.FetchAndCompare(ctx, state, "", func() {})
}

// FetchAndCompare also tells the hub what it has acknowledged of this machine's violations, and calls lacks if it has less.
func (c *Conn) FetchAndCompare(ctx context.Context, state *team.State, sent string, lacks func()) (*team.State, error) {
	for {
		var page Page
		if err := c.Call(ctx, http.MethodGet, fmt.Sprintf("%s?after=%d&sent=%s", ChangesPath, len(state.History), sent), nil, &page); err != nil {
			return nil, err
		}
		if page.LacksSent {
			lacks()
		}
		next, err := follow(state, page)
		switch {
		case errors.Is(err, durable.ErrNewerFormat):
			return nil, err
		case errors.Is(err, team.ErrOutOfTurn):
			return nil, c.forked()
		case err != nil:
			return nil, c.lied("serves a history that the team's members did not sign: %s", err)
		case next.ID() != c.Link.Team:
			return nil, c.lied("serves another team than the one that this home was invited to")
		case page.Number < len(state.History) && page.Head == state.HashAt(page.Number):
			return nil, c.rolledBack(page.Number, len(state.History))
		case page.Head == next.Head():
			return next, nil
		case len(page.Changes) == 0:
			return nil, c.forked()
		}
		state = next
	}
}

func follow(state *team.State, page Page) (_ *team.State, err error) {
	changes := make([]*team.Change, len(page.Changes))
	for i, line := range page.Changes {
		if changes[i], err = team.Parse(line); err != nil {
			return nil, err
		}
	}
	return state.With(changes...)
}

func (c *Conn) lied(format string, args ...any) error {
	return snapshot.Refuse(snapshot.ErrTampered, "the hub at %s %s; tell an admin, as the team's skills cannot run until that is mended", c.Link.URL, fmt.Sprintf(format, args...))
}

func (c *Conn) rolledBack(has, seen int) error {
	return c.lied("has been rolled back: its history ends at change %d, and this home has seen change %d (an admin's `clawguard hub repair` sends the rest again)", has, seen)
}

func (c *Conn) forked() error {
	return c.lied("serves another history than the one that this home has seen")
}

// Draft returns the change to make to a state, or nil if none is needed. It is called again if another member was quicker.
type Draft func(*team.State) (*team.Change, error)

// Commit signs a change and adds it to the history, once. It calls look for the team's present state, and returns
// the state that holds the change, and the change. That is nil if none was needed.
func (c *Conn) Commit(ctx context.Context, look func(context.Context) (*team.State, error), draft Draft) (*team.State, *team.Change, error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var sent *team.Change
	for failures := 0; ; {
		state, err := look(ctx)
		if err != nil {
			return nil, nil, mayHaveLanded(sent, err)
		}
		if sent != nil && state.HashAt(sent.Number) == sent.Hash() { // only the answer was lost
			return state, sent, nil
		}
		// While the history has not moved, an earlier attempt may yet land, so it is the one to repeat.
		if sent == nil || sent.Previous != state.Head() {
			change, err := draft(state)
			if err != nil || change == nil {
				return state, nil, err
			}
			sent = change.Sign(c.Link.Secret, state)
		}
		next, err := state.With(sent)
		if err != nil {
			return nil, nil, err
		}
		switch err := c.Call(ctx, http.MethodPost, ChangesPath, sent.Line(), nil); {
		case err == nil:
			return next, sent, nil
		case StatusOf(err) == http.StatusConflict:
		case errors.Is(err, snapshot.ErrUnreachable) && failures < 2:
			failures++
		default:
			return nil, nil, mayHaveLanded(sent, err)
		}
		time.Sleep(rand.N(100 * time.Millisecond)) //nolint:gosec // it only spreads members who collide
	}
}

func mayHaveLanded(sent *team.Change, err error) error {
	if sent != nil && errors.Is(err, snapshot.ErrUnreachable) {
		return fmt.Errorf("%w; the hub may have taken the change even so, and running the command again is safe", err)
	}
	return err
}

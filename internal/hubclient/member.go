package hubclient

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// Member is a home's connection to its team. It follows the home when that joins or leaves. It is safe for concurrent use.
type Member struct {
	Home team.Home

	mu    sync.Mutex
	conn  *Conn
	state *team.State // the last that was read or fetched
}

// NewMember does no I/O.
func NewMember(home config.Home) *Member {
	return &Member{Home: team.Home{Home: home}, state: new(team.State)}
}

// Conn returns the connection to the home's hub, or [team.ErrNotJoined].
func (m *Member) Conn() (*Conn, error) {
	membership, err := m.Home.Membership()
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.conn == nil || m.conn.Link != membership.Link {
		m.conn = Dial(membership.Link)
	}
	return m.conn, nil
}

// Close ends the idle connections.
func (m *Member) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.conn != nil {
		m.conn.Close()
	}
}

// lock keeps other processes from changing what the home keeps of its team.
func (m *Member) lock(ctx context.Context) (unlock func(), err error) {
	if unlock, err = durable.Lock(ctx, m.Home.Path("locks", "team")); errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w: another process is still waiting for the hub", snapshot.ErrUnreachable)
	}
	return unlock, err
}

// Known returns the team as the home has last seen it, and uses no network. Its history is empty if the home's copy is lost.
func (m *Member) Known() (*team.State, team.Seen, error) {
	seen, err := m.Home.Seen()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state.Head() != seen.Head {
		m.state = m.Home.State(seen)
	}
	return m.state, seen, err
}

// Look asks the hub what has changed, checks that, and saves it in the home. A hub that lies, or
// says that this home is no longer a member, is a [*snapshot.Refusal], and voids all earlier looks.
func (m *Member) Look(ctx context.Context) (_ *team.State, err error) {
	patience := patienceIn(ctx)
	if err := patience.spent(); err != nil {
		return nil, err
	}
	asking, cancel := patience.limit(ctx)
	defer cancel()
	defer func() { patience.note(err) }()
	unlock, err := m.lock(asking)
	if err != nil {
		return nil, err
	}
	defer unlock()
	conn, err := m.Conn()
	if err != nil {
		return nil, err
	}
	known, seen, err := m.Known()
	if err != nil {
		return nil, err
	} else if seen.IsOfAnother(conn.Link.Team) {
		known, seen = new(team.State), team.Seen{}
	}
	asked := time.Now()
	state, err := conn.FetchAndCompare(asking, known, m.acknowledged(conn.Link.Team), m.markLacking)
	switch refusal, _ := errors.AsType[*Refusal](err); {
	case refusal != nil && refusal.Ended:
		err = snapshot.Refuse(snapshot.ErrRevoked, "%s; `clawguard leave` takes this home out of the team", err)
	case err != nil:
	case len(state.History) < seen.Number: // the home has lost its copy
		err = conn.rolledBack(len(state.History), seen.Number)
	case state.HashAt(seen.Number) != seen.Head:
		err = conn.forked()
	default:
		m.prepareForPolicy(ctx, conn, known, state)
		return state, m.save(known, state, asked)
	}
	if _, definite := errors.AsType[*snapshot.Refusal](err); definite && !seen.SkillsMark.IsZero() {
		seen.SkillsMark = storage.Hash{}
		err = errors.Join(err, m.Home.WriteSeen(seen), snapshot.AdvanceEpoch(m.Home.Home))
	}
	return nil, err
}

// save needs the lock.
func (m *Member) save(known, state *team.State, confirmed time.Time) error {
	if state.Head() != known.Head() {
		if err := m.Home.WriteHistory(state); err != nil {
			return err
		}
	}
	err := m.Home.WriteSeen(team.Seen{Team: state.ID(), Number: len(state.History), Head: state.Head(), SkillsMark: state.SkillsMark,
		HasRevoked: state.HasRevoked, Policy: state.PolicyInForce(), Confirmed: confirmed.Round(0)})
	if err == nil && state.PolicyInForce() != known.PolicyInForce() {
		m.Home.DropOtherPolicies(state.PolicyInForce())
	}
	if err == nil && state.SkillsMark != known.SkillsMark {
		err = snapshot.AdvanceEpoch(m.Home.Home)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state = state
	return err
}

type conditionKey struct{}

// OnlyIf makes [Member.Commit] check the very state on which it signs a change. The hub takes a
// change only on that state, so nothing can come between the check and the change.
func OnlyIf(ctx context.Context, check func(*team.State) error) context.Context {
	return context.WithValue(ctx, conditionKey{}, check)
}

// Commit is [Conn.Commit] as this member. The home remembers the change, so a hub that drops it is noticed.
func (m *Member) Commit(ctx context.Context, draft Draft) (*team.State, *team.Change, error) {
	conn, err := m.Conn()
	if err != nil {
		return nil, nil, err
	}
	state, change, err := conn.Commit(ctx, m.Look, func(state *team.State) (*team.Change, error) {
		if check, given := ctx.Value(conditionKey{}).(func(*team.State) error); given {
			if err := check(state); err != nil {
				return nil, err
			}
		}
		return draft(state)
	})
	if err != nil || change == nil {
		return state, nil, err
	}
	unlock, err := m.lock(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	known, seen, err := m.Known()
	if err == nil && seen.Number < change.Number && state.HashAt(seen.Number) == seen.Head {
		m.prepareForPolicy(ctx, conn, known, state)
		err = m.save(known, state, seen.Confirmed)
	}
	return state, change, err
}

// Self returns the member whose home this is, in a state.
func (m *Member) Self(state *team.State) (team.Member, error) {
	membership, err := m.Home.Membership()
	if err != nil {
		return team.Member{}, err
	}
	return state.Member(state.Keys[membership.Secret.Key()].Member)
}

// Try returns the error with which the team's rules would refuse a change by this member, if any.
func (m *Member) Try(state *team.State, change *team.Change) error {
	membership, err := m.Home.Membership()
	if err == nil {
		_, err = state.With(change.Sign(membership.Secret, state))
	}
	return err
}

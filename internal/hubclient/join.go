package hubclient

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

const joiningFormat = 1

// NextSecret returns the secret with which this home will found or join a team. It is on disk
// before the hub hears of it, so that a command which is interrupted can be run again.
func (m *Member) NextSecret() (secret team.Secret, _ error) {
	path := m.Home.File("joining.json")
	err := durable.ReadJSON(path, joiningFormat, &secret)
	if errors.Is(err, fs.ErrNotExist) {
		secret = team.NewSecret()
		err = durable.WriteJSON(path, joiningFormat, secret)
	}
	return secret, durable.IfDamaged(err, "delete it")
}

// Joining reports whether this home has begun to found or join a team, and not finished.
func (m *Member) Joining() bool {
	_, err := os.Stat(m.Home.File("joining.json"))
	return err == nil
}

// Enter makes this home the holder of a link whose key is a member's.
func (m *Member) Enter(link team.Link, state *team.State) error {
	// A guard denies every call in a member's home that has no record of the team.
	if known, seen, err := m.Known(); err == nil && (seen.Number == 0 || seen.IsOfAnother(link.Team)) {
		if err := m.save(known, state, time.Time{}); err != nil {
			return err
		}
	}
	member := state.Keys[link.Secret.Key()].Member
	err := m.Home.WriteMembership(team.Membership{Link: link, TeamName: state.Name, Member: member, Joined: m.markJoining(link.Team, member)})
	if err == nil {
		err = os.RemoveAll(m.Home.File("joining.json"))
	}
	return err
}

// Join takes up an invitation or a token. It first calls agree with the team, and the key that the link is. A home
// that is in that team already takes the link's address and key, keeps what it has seen, and ends its old key if it can.
func (m *Member) Join(ctx context.Context, link team.Link, agree func(*team.State, team.Key) error) (*team.State, error) {
	old, err := m.Home.Membership()
	if err == nil && old.Team != link.Team && team.IsManaged() {
		return nil, fmt.Errorf("this home is in the team %s: %w", old.TeamName, team.ErrManaged)
	} else if err == nil && old.Team != link.Team {
		return nil, fmt.Errorf("this home is in the team %s, and can be in only one; run `clawguard leave` first", old.TeamName)
	} else if err != nil && !errors.Is(err, team.ErrNotJoined) {
		return nil, err
	}
	switch known, seen, _ := m.Known(); { // a damaged file is reported below
	case old.Address == link.Address && tookUp(known, old.Secret, link.Secret): // as when a script runs twice
		return m.Look(ctx)
	case old.Team.IsZero() && seen.Number > 0 && known.ID() != link.Team: // an earlier team's files would make this one look forked
		if err := m.Forget(ctx); err != nil {
			return nil, err
		}
	}
	own, err := m.ownLink(link)
	if err != nil {
		return nil, err
	}
	conn := Dial(link)
	defer conn.Close()
	state, err := conn.Fetch(ctx, new(team.State))
	if StatusOf(err) == http.StatusUnauthorized { // an interrupted run may have used the link
		if state := joinedBy(ctx, own, link.Secret); state != nil {
			return m.takeUp(ctx, own, old.Secret, state)
		}
	}
	if err != nil {
		return nil, err
	}

	key := state.Keys[link.Secret.Key()]
	join := &team.Change{Kind: team.Join, Key: own.Secret.Key(), Token: team.TokenHash(own.Secret.Token())}
	if key.State == team.Active { // a token is used as it is
		own, join = link, nil
	}
	if err := m.checkRejoin(state, link.Secret, join, old); err != nil {
		return nil, err
	}
	if err := agree(state, key); err != nil {
		return nil, err
	}
	if join != nil {
		look := func(ctx context.Context) (*team.State, error) { return conn.Fetch(ctx, state) }
		if state, _, err = conn.Commit(ctx, look, func(*team.State) (*team.Change, error) { return join, nil }); err != nil {
			return nil, err
		}
	}
	return m.takeUp(ctx, own, old.Secret, state)
}

// ownLink returns the link that this home will hold once it has used an invitation. Its secret is
// another for each invitation, so that a hub which is shown one token learns none for a later team.
func (m *Member) ownLink(invitation team.Link) (team.Link, error) {
	next, err := m.NextSecret()
	invitation.Secret.Seed = sha256.Sum256(slices.Concat(next.Seed[:], invitation.Secret.Seed[:]))
	return invitation, err
}

// joinedBy returns the team, if a link's key is the one that has taken up an invitation.
func joinedBy(ctx context.Context, link team.Link, invitation team.Secret) *team.State {
	conn := Dial(link)
	defer conn.Close()
	if state, err := conn.Fetch(ctx, new(team.State)); err == nil && tookUp(state, link.Secret, invitation) {
		return state
	}
	return nil
}

func tookUp(state *team.State, machine, invitation team.Secret) bool {
	key, signer := machine.Key(), invitation.Key()
	return slices.ContainsFunc(state.History, func(c *team.Change) bool { return c.Kind == team.Join && c.Key == key && c.Signer == signer })
}

// checkRejoin refuses, before a link is spent, what would leave a member's home or its team stuck.
func (m *Member) checkRejoin(state *team.State, link team.Secret, join *team.Change, old team.Membership) error {
	seen, err := m.Home.Seen()
	if err != nil || old.Team.IsZero() {
		return err
	}
	if state.HashAt(seen.Number) != seen.Head {
		return snapshot.Refuse(snapshot.ErrTampered, "the link's hub lacks some of the team's history, which this home has seen up to change %d; "+
			"if it was restored from a backup, send %s to an admin for `clawguard hub repair`, and then use the link; "+
			"if it cannot be repaired, run `clawguard leave` first", seen.Number, m.Home.File("history.jsonl"))
	}
	if join != nil {
		if state, err = state.With(join.Sign(link, state)); err != nil {
			return err
		}
	}
	if leave := retire(state, old.Secret, link); leave != nil {
		if _, err := state.With(leave); err != nil {
			return fmt.Errorf("this link would take the place of this home's key as %s, so use it in another home: %w", old.Member, err)
		}
	}
	return nil
}

// retire returns the change that ends a home's old key, or nil if that is ended, shared or still in use.
func retire(state *team.State, old, present team.Secret) *team.Change {
	if key := state.Keys[old.Key()]; key.State != team.Active || key.Shared || old == present {
		return nil
	}
	if managed, _ := team.ReadManaged(); managed != nil && managed.Secret == old { // the machine's other homes use it
		return nil
	}
	return team.Change{Kind: team.Leave}.Sign(old, state)
}

// takeUp makes this home the holder of a link. The old key's token is not sent, as the address may be new.
func (m *Member) takeUp(ctx context.Context, link team.Link, old team.Secret, state *team.State) (*team.State, error) {
	next := Dial(link)
	defer next.Close()
	m.prepareForPolicy(ctx, next, new(team.State), state)
	if err := m.Enter(link, state); err != nil {
		return nil, err
	}
	conn, err := m.Conn()
	if err != nil {
		return nil, err
	}
	const attempts = 3
	for tried := 0; ; tried++ {
		state, err := m.Look(ctx)
		if err != nil || tried == attempts {
			return state, err
		}
		leave := retire(state, old, link.Secret)
		if leave == nil {
			return state, nil
		}
		_ = conn.Call(ctx, http.MethodPost, ChangesPath, leave.Line(), nil) // the next look shows whether it was taken
	}
}

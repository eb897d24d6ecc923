package hubclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/team"
)

const joiningFormat = 1

// Invite adds an invitation to the history, and returns its link. With no life, it is a token that
// any number of machines may join with. With no role, it is a member's own, or else the least.
func (m *Member) Invite(ctx context.Context, name string, role team.Role, life time.Duration) (team.Link, *team.Change, error) {
	conn, err := m.Conn()
	if err != nil {
		return team.Link{}, nil, err
	}
	link := conn.Link
	link.Secret = team.NewSecret()
	_, change, err := m.Commit(ctx, func(state *team.State) (*team.Change, error) {
		present, _ := state.Member(name) // most are new
		change := &team.Change{Kind: team.Share, Member: name, Role: cmp.Or(role, present.Role, team.Reader), Key: link.Secret.Key(), Token: team.TokenHash(link.Secret.Token())}
		if life != 0 {
			change.Kind, change.Expires = team.Invite, time.Now().Add(life).UTC().Truncate(time.Second)
		}
		return change, nil
	})
	return link, change, err
}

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

// Enter makes this home the holder of a link whose key is a member's.
func (m *Member) Enter(link team.Link, state *team.State) error {
	err := m.Home.WriteMembership(team.Membership{Link: link, TeamName: state.Name, Member: state.Keys[link.Secret.Key()].Member})
	if err == nil {
		err = os.RemoveAll(m.Home.File("joining.json"))
	}
	return err
}

// Join takes up an invitation or a token. It first calls agree with the team, and the key that the link is. A
// home that is in that team already takes the link's address and key, and keeps what it has seen.
func (m *Member) Join(ctx context.Context, link team.Link, agree func(*team.State, team.Key) error) (*team.State, error) {
	if present, err := m.Home.Membership(); err == nil && present.Team != link.Team {
		return nil, fmt.Errorf("this home is in the team %s, and can be in only one; run `clawguard leave` first", present.TeamName)
	} else if err != nil && !errors.Is(err, team.ErrNotJoined) {
		return nil, err
	}
	own := link
	var err error
	if own.Secret, err = m.NextSecret(); err != nil {
		return nil, err
	}
	conn := Dial(link)
	defer conn.Close()
	state, err := conn.Fetch(ctx, new(team.State))
	if StatusOf(err) == http.StatusUnauthorized { // an interrupted run may have used the link
		resumed := Dial(own)
		defer resumed.Close()
		if state, failed := resumed.Fetch(ctx, new(team.State)); failed == nil {
			return m.enterAndLook(ctx, own, state)
		}
	}
	if err != nil {
		return nil, err
	}
	key := state.Keys[link.Secret.Key()]
	if err := agree(state, key); err != nil {
		return nil, err
	}
	if key.State == team.Active {
		return m.enterAndLook(ctx, link, state)
	}
	look := func(ctx context.Context) (*team.State, error) { return conn.Fetch(ctx, state) }
	state, _, err = conn.Commit(ctx, look, func(*team.State) (*team.Change, error) {
		return &team.Change{Kind: team.Join, Key: own.Secret.Key(), Token: team.TokenHash(own.Secret.Token())}, nil
	})
	if err != nil {
		return nil, err
	}
	return m.enterAndLook(ctx, own, state)
}

func (m *Member) enterAndLook(ctx context.Context, link team.Link, state *team.State) (*team.State, error) {
	if err := m.Enter(link, state); err != nil {
		return nil, err
	}
	return m.Look(ctx)
}

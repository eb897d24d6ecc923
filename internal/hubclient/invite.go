package hubclient

import (
	"cmp"
	"context"
	"time"

	"github.com/clawguard/clawguard/internal/team"
)

// Guest is someone to invite. With no role, it is a member's own, or else the least.
type Guest struct {
	Name string
	Role team.Role
}

func (g Guest) invitation(state *team.State, secret team.Secret, life time.Duration) *team.Change {
	present, _ := state.Member(g.Name) // most are new
	change := &team.Change{Kind: team.Share, Member: g.Name, Role: cmp.Or(g.Role, present.Role, team.Reader), Key: secret.Key(), Token: team.TokenHash(secret.Token())}
	if life != 0 {
		change.Kind, change.Expires = team.Invite, time.Now().Add(life).UTC().Truncate(time.Second)
	}
	return change
}

// CheckGuests refuses a list if any of its invitations would be refused, so that a slip makes none of them.
func (m *Member) CheckGuests(ctx context.Context, guests []Guest) error {
	state, err := m.Look(ctx)
	if err != nil {
		return err
	}
	for _, guest := range guests {
		if err := m.Try(state, guest.invitation(state, team.NewSecret(), time.Hour)); err != nil {
			return err
		}
	}
	return nil
}

// Invite adds an invitation of a [Guest] to the history, and returns its link. With no life,
// it is a token that any number of machines may join with.
func (m *Member) Invite(ctx context.Context, name string, role team.Role, life time.Duration) (team.Link, *team.Change, error) {
	conn, err := m.Conn()
	if err != nil {
		return team.Link{}, nil, err
	}
	link := conn.Link
	link.Secret = team.NewSecret()
	_, change, err := m.Commit(ctx, func(state *team.State) (*team.Change, error) {
		return Guest{name, role}.invitation(state, link.Secret, life), nil
	})
	return link, change, err
}

package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// checkTeam says who this home is in its team, if it is in one, and whether the hub answers. It saves no answer.
func checkTeam(ctx context.Context, settings *config.Settings) []Check {
	self := hubclient.NewMember(settings.Home)
	defer self.Close()
	conn, err := self.Conn()
	if errors.Is(err, team.ErrNotJoined) {
		return nil
	}
	known, seen, unread := self.Known()
	if err != nil || unread != nil {
		return []Check{skipped("the home's files of the team")}
	}
	state, err := conn.Fetch(ctx, known)
	switch {
	case errors.Is(err, snapshot.ErrUnreachable):
		return []Check{failed(fmt.Errorf("%w; the team's skills were %s", err, seen.Age()),
			"check the connection, and that the hub is running; if it has moved, join again with a new link")}
	case hubclient.StatusOf(err) != 0:
		return []Check{failed(err, "join again with a new link from an admin, or run `clawguard leave`")}
	case err != nil:
		return []Check{failed(err, "show this to an admin of the team")}
	}
	member, err := self.Self(state)
	if err != nil {
		return []Check{failed(err, "run `clawguard leave`, and join again with a new link")}
	}
	return []Check{passed("%s is in the team %s, with the role %s; the hub at %s answers, and the home's copy was %s", member.Name, state.Name, member.Role, conn.Link.URL, seen.Age())}
}

package registry

import (
	"context"
	"errors"
)

// FollowTeam brings the home up to date with its team, if it is in one. While nothing has changed,
// that takes one request, which confirms every skill of the team's.
func (c *Client) FollowTeam(ctx context.Context) error {
	c = c.team
	if !c.Conn.Hub.Home.Joined() {
		return nil
	}
	state, err := c.Conn.Hub.Look(ctx)
	if err != nil {
		return errors.Join(err, c.takeUpKnown(ctx, false))
	}
	return errors.Join(c.Conn.Hub.KeepPolicy(ctx, state), c.takeUpKnown(ctx, true))
}

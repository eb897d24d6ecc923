package skill

import (
	"context"
	"time"

	"github.com/clawguard/clawguard/internal/team"
)

// TeamFollower is a [Refresher] that can also bring the home up to date with its team.
type TeamFollower interface {
	FollowTeam(ctx context.Context) error
}

// FollowTeam has the team's hub asked what has changed, if the home is in a team and no process has asked lately.
// It waits as a call would. If the hub gives no answer, what the home has seen stands, and grows older.
func (r *Resolver) FollowTeam() {
	follower, can := r.Refresher.(TeamFollower)
	home, refresh := team.Home{Home: r.Settings.Home}, r.Settings.Refresh
	if !can || !home.Joined() {
		return
	}
	seen, _ := home.Seen() // one that cannot be read is old
	if age := time.Since(seen.Confirmed); age >= 0 && age < min(refresh.Interval, refresh.MaxAge)/2 {
		return
	}
	done := make(chan struct{})
	r.inBackground(func(ctx context.Context) {
		defer close(done)
		_ = follower.FollowTeam(ctx) // a skill that needs the hub reports it
	})
	select {
	case <-done:
	case <-r.ctx.Done():
	case <-time.After(refresh.Wait):
	}
}

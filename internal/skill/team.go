package skill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// TeamInterval is the longest time between a guard's looks at the hub. No setting lengthens it, as that would keep a new policy out.
const TeamInterval = 10 * time.Second

// ErrTeamLimit means that a skill has gone unconfirmed for longer than the team's policy allows. Nobody can excuse that.
var ErrTeamLimit = errors.New("the team's policy limits how long its skills may go unconfirmed")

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
	if age := time.Since(seen.Confirmed); r.knowsAsOf(seen) && age >= 0 && age < min(refresh.Interval, refresh.MaxAge, TeamInterval)/2 {
		return
	}
	select {
	case <-r.startFollowing(follower): //nolint:errcheck // a skill that needs the hub reports a failure
	case <-r.ctx.Done():
	case <-time.After(refresh.Wait):
	}
}

func (r *Resolver) startFollowing(follower TeamFollower) <-chan error {
	done := make(chan error, 1)
	r.inBackground(func(ctx context.Context) { done <- follower.FollowTeam(ctx) })
	return done
}

// FetchTeamPolicy has the hub asked for the policy that the home lacks. It waits as a call would, and returns the failure if it learns of one.
func (r *Resolver) FetchTeamPolicy() error {
	follower, can := r.Refresher.(TeamFollower)
	if !can {
		return nil
	}
	done, deadline := r.startFollowing(follower), time.After(r.Settings.Refresh.Wait)
	// The hook's follower returns at once, and another process does the work.
	for polls := time.Tick(10 * time.Millisecond); ; {
		select {
		case err := <-done:
			if err != nil {
				return err
			}
		case <-polls:
		case <-r.ctx.Done():
			return nil
		case <-deadline:
			return nil
		}
		if _, _, err := (team.Home{Home: r.Settings.Home}).Policy(); err == nil {
			return nil
		}
	}
}

// LimitTeam sets how long the team's policy lets its skills go unconfirmed. With 0 it does not say.
func (r *Resolver) LimitTeam(maxAge time.Duration) {
	if r.teamLimit.Swap(int64(maxAge)) != int64(maxAge) {
		r.verifiers.Store(new(slices.Clone(*r.verifiers.Load()))) // which ends every confirmation
	}
}

// teamLimitOn returns that limit if it binds a skill, and else 0.
func (r *Resolver) teamLimitOn(ref snapshot.Ref) time.Duration {
	if !team.IsSkill(ref.Name) {
		return 0
	}
	return time.Duration(r.teamLimit.Load())
}

// MaxAge returns how long a skill may go unconfirmed. The team's limit replaces the default, and the member's own can only shorten it.
func (r *Resolver) MaxAge(ref snapshot.Ref) time.Duration {
	switch own, limit := r.Settings.Refresh.MaxAge, r.teamLimitOn(ref); {
	case limit == 0:
		return own
	case r.Settings.MaxAgeIsSet:
		return min(own, limit)
	default:
		return limit
	}
}

// pastTeamLimit reports whether the team's policy forbids going on with what the disk holds.
func (p *published) pastTeamLimit(c *confirmation) bool {
	limit := p.resolver.teamLimitOn(p.ref)
	return limit != 0 && (c.err != nil || c.age >= limit)
}

// teamLimitError leaves the cause out of its text, as an agent can do nothing about that.
type teamLimitError struct {
	skillID string
	limit   time.Duration
	cause   error
}

func (e *teamLimitError) Error() string {
	return fmt.Sprintf("%s (%s), so %s runs again once the hub answers; `clawguard hub status` says why it does not", ErrTeamLimit, e.limit, e.skillID)
}

func (e *teamLimitError) Unwrap() []error { return []error{ErrTeamLimit, e.cause} }

package hubclient

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/retry"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
)

const (
	pollEvery  = time.Second
	maxBackoff = 30 * time.Second
)

// Shipper sends a home's violations to its team's hub, each once. It does nothing while the home is in no
// team. The log is the queue, and the shippers of a home take turns, in one process or many.
type Shipper struct {
	Member *Member
	// Warn is told when the hub has lost records, or holds others than the log does.
	Warn func(string)
}

// Backlog is how far the hub is behind a home's log.
type Backlog struct {
	// Sent and Waiting count the records since the home joined, or since its log last broke off.
	Sent    int64 `json:"sent"`
	Waiting int64 `json:"waiting"`
	Loss    Loss  `json:"loss,omitzero"`
	// Due says that there is something to send, or to ask.
	Due bool `json:"-"`
}

func (s Shipper) log() *audit.Log { return audit.Open(s.Member.Home.AuditDir()) }

// Backlog reads local files only, and creates none.
func (s Shipper) Backlog() (Backlog, error) {
	home := s.Member.Home
	membership, err := home.Membership()
	if errors.Is(err, team.ErrNotJoined) {
		return Backlog{}, nil
	} else if err != nil {
		return Backlog{}, err
	}
	done, unread := readSent(home, membership.Team)
	sealed, unsealed := s.log().Checkpoint()
	size, err := s.log().Size()
	if err := errors.Join(unread, unsealed, err); err != nil || size == 0 {
		return Backlog{}, err
	}
	_, unmarked := os.Lstat(home.File(lacksFile))
	b := Backlog{Waiting: size, Loss: done.Loss, Due: size != sealed.Size || teamlog.TreeOf(sealed) != done.Tree || unmarked == nil}
	if len(done.Streams) > 0 && done.Log == sealed.ID {
		b.Sent, b.Waiting = done.Tree.Size-done.stream().Start, max(0, size-done.Tree.Size)
	}
	return b, nil
}

// Flush sends the records that wait. If none do, it writes nothing and makes no request.
func (s Shipper) Flush(ctx context.Context) error {
	if backlog, err := s.Backlog(); err != nil || !backlog.Due {
		return err
	}
	return s.ship(ctx, false)
}

// Sync is [Shipper.Flush] that also ends the counting of floods, has the hub read again
// all that it has acknowledged, and sends again what it has lost or altered.
func (s Shipper) Sync(ctx context.Context) error { return s.ship(ctx, true) }

// Run ships until ctx is done. It retries a failure after a growing pause, and
// reports only the first of a series. Call Flush afterwards to send the rest.
func (s Shipper) Run(ctx context.Context, report func(error)) {
	failing := false
	retry.Loop(ctx, pollEvery, maxBackoff, func() (failed bool) {
		err := s.Flush(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing = err != nil
		return failing
	})
}

func (s Shipper) ship(ctx context.Context, thorough bool) (err error) {
	if !s.Member.Home.Joined() {
		return nil
	}
	r := &round{Shipper: s, home: s.Member.Home, log: s.log()}
	seal := r.log.SealPaced
	if thorough {
		seal = r.log.Seal
	}
	if end, err := seal(ctx); err != nil || end.Size == 0 {
		return err
	}
	unlock, err := durable.Lock(ctx, r.home.Path("locks", "team-violations"))
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.ship(ctx, thorough); err != nil {
		return fmt.Errorf("sending violations to the team: %w", err)
	}
	return nil
}

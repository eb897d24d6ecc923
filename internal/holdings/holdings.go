// Package holdings tells a team's hub which of the team's skills this machine has, and which version of
// its policy. [Reporter.Flush] does that when they have changed. The hook never calls it, and a look at the hub carries none of it.
package holdings

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/retry"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

const (
	toldFile, toldFormat = "holdings.json", 1
	// findEvery is how soon a change is found of which the home has no sign: a copy by another installer, or a chat that loads a skill.
	findEvery = time.Minute
	// repeatEvery is how long a hub that has been restored from a backup may go on with an older word.
	repeatEvery = 24 * time.Hour
	// A running guard looks for a sign each pollEvery, and less often while it cannot send.
	pollEvery, maxBackoff = 5 * time.Second, 5 * time.Minute
)

// told is the content of team/holdings.json.
type told struct {
	// Digest is of what the hub has acknowledged, and of the machine that sent it.
	Digest storage.Hash `json:"digest"`
	Sent   time.Time    `json:"sent"`
	// Sign is the state of the home when that was last Found to be so.
	Sign  string    `json:"sign"`
	Found time.Time `json:"found"`
}

// Reporter does nothing while its home is in no team. Those of one home take turns, in one process or many.
type Reporter struct{ conn *network.Conn }

// NewReporter does no I/O.
func NewReporter(client *registry.Client) Reporter {
	return Reporter{client.For("." + team.Parent).Conn}
}

// within reports false for a moment in the future, so that a clock which was set back holds nothing up.
func within(moment time.Time, span time.Duration) bool {
	age := time.Since(moment)
	return age >= 0 && age < span
}

// Flush makes one request if the hub has not been told what the machine has now, and else none.
func (r Reporter) Flush(ctx context.Context) error {
	home := r.conn.Hub.Home
	if !home.Joined() {
		return nil
	}
	seen, err := home.Seen()
	if err != nil || seen.SkillsMark.IsZero() { // the hub has refused this home, or lied to it
		return err
	}
	hub, err := r.conn.Hub.Conn()
	if err != nil {
		return err
	}
	epoch, err := r.conn.Snapshots.Epoch()
	if err != nil {
		return err
	}
	unlock, err := durable.Lock(ctx, home.Path("locks", "team-holdings"))
	if err != nil {
		return err
	}
	defer unlock()
	var last told
	_ = durable.ReadJSON(home.File(toldFile), toldFormat, &last) // without it, the hub is told again
	sign := fmt.Sprint(epoch.Value(), " ", hub.Link.Secret.Key(), " ", home.PolicyStamp())
	if sign == last.Sign && within(last.Found, findEvery) {
		return nil
	}
	state, _, err := r.conn.Hub.Known()
	if err != nil || len(state.History) == 0 { // the next look fetches the history again
		return err
	}
	held, err := find(r.conn, state)
	if err != nil {
		return err
	}
	now := told{Digest: sha256.Sum256(fmt.Appendln(nil, hub.Link.Secret.Key(), hub.Machine, held)), Sent: last.Sent, Sign: sign, Found: time.Now()}
	if now.Digest != last.Digest || !within(last.Sent, repeatEvery) {
		if err := hub.SendHoldings(ctx, held); err != nil {
			return err
		}
		now.Sent = now.Found
	}
	if !home.Joined() { // it has left meanwhile
		return nil
	}
	return durable.WriteJSON(home.File(toldFile), toldFormat, now)
}

// Run flushes until ctx is done, and reports each failure.
func (r Reporter) Run(ctx context.Context, report func(error)) {
	retry.Loop(ctx, pollEvery, maxBackoff, func() (failed bool) {
		err := r.Flush(ctx)
		if err != nil && ctx.Err() == nil {
			report(err)
		}
		return err != nil
	})
}

// Patience is how long a process whose job is another waits for [Reporter.Flush].
const Patience = time.Second

// Try is [Reporter.Flush] for such a process. If that fails, the next guard or refresh sends it.
func (r Reporter) Try(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	_ = r.Flush(ctx) // `session refresh` reports a failure that lasts
}

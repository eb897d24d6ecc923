package hubclient

import (
	"context"
	"errors"
	"os"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// EndKey has the hub end this home's key, and reports whether that no longer counts. It leaves a key that
// other machines share. The error is [team.ErrNoAdmin] if the team needs the key, even if the hub gives no answer.
func (m *Member) EndKey(ctx context.Context) (ended bool, _ error) {
	conn, err := m.Conn()
	if err != nil {
		return false, err
	}
	public := conn.Link.Secret.Key()
	if known, _, _ := m.Known(); known.Keys[public].Shared {
		return false, nil
	}
	_, change, err := m.Commit(ctx, func(state *team.State) (*team.Change, error) {
		if state.Keys[public].Shared { // the home had lost its copy of the history
			return nil, nil
		}
		return &team.Change{Kind: team.Leave}, nil
	})
	if err == nil || errors.Is(err, snapshot.ErrRevoked) { // an admin, or an earlier attempt, has ended it
		return change != nil || err != nil, nil
	}
	known, _, _ := m.Known() // without it, the hub's error is all that can be said
	if refused := m.Try(known, &team.Change{Kind: team.Leave}); errors.Is(refused, team.ErrNoAdmin) {
		return false, refused
	}
	return false, err
}

// Forget deletes all that the home keeps of its team, with the team's snapshots. The
// membership goes last, so that a call which is interrupted can be made again.
func (m *Member) Forget(ctx context.Context) error {
	unlock, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	files, err := os.ReadDir(m.Home.File())
	for _, file := range files {
		if file.Name() != "membership.json" {
			err = errors.Join(err, os.RemoveAll(m.Home.File(file.Name())))
		}
	}
	if err = errors.Join(err, snapshot.ForgetTeam(m.Home.Home)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(m.Home.File()), snapshot.AdvanceEpoch(m.Home.Home))
}

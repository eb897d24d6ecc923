package hubclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Repaired is what [Member.Repair] has done and found.
type Repaired struct {
	// Sent counts the changes that the hub lacked, and Changes all that it has now.
	Sent    int `json:"sent"`
	Changes int `json:"changes"`
	// Missing holds the changes that are in force or are revoked versions, and whose files the hub lacks.
	Missing []*team.Change `json:"missing"`
	// MissingOlder holds likewise the versions of skills that a newer one follows. Only a pin still needs those.
	MissingOlder []*team.Change `json:"missingOlder"`
	// Ahead holds the machines that have seen changes which the hub still lacks.
	Ahead []Machine `json:"ahead"`
}

// Repair sends a hub that was restored from a backup the changes that it lacks: those that this home
// has seen, or those of another copy of the history, if that is not nil. It needs an admin.
func (m *Member) Repair(ctx context.Context, other *team.State) (done Repaired, _ error) {
	conn, err := m.Conn()
	if err != nil {
		return done, err
	}
	whole, _, err := m.Known()
	switch {
	case err != nil:
		return done, err
	case other == nil, whole.Follows(other):
	case other.Follows(whole) && other.ID() == conn.Link.Team:
		whole = other
	default:
		return done, errors.New("that file holds another history than the one that this home has seen; give the team/history.jsonl of a member of this team, or no file")
	}
	served, err := conn.Fetch(ctx, new(team.State))
	if StatusOf(err) == http.StatusUnauthorized {
		return done, fmt.Errorf("%w; only a home that was an admin's when the backup was made can repair the hub", err)
	} else if err != nil {
		return done, err
	}
	if self, _ := m.Self(served); self.Role != team.Admin {
		return done, fmt.Errorf("%w: only a member whom the hub knows as an admin may repair it", team.ErrForbidden)
	}
	if !served.Follows(whole) && !whole.Follows(served) {
		return done, errors.New("the hub has taken another change since it was restored, so the lost ones no longer fit; " +
			"restore the backup again, into a new home or account, and repair it before anyone else can reach it")
	}
	for _, c := range whole.History[min(len(served.History), len(whole.History)):] {
		if err := conn.sendAgain(ctx, c); err != nil {
			return done, fmt.Errorf("sending change %d: %w; running the command again goes on from there", c.Number, err)
		}
		done.Sent++
	}
	state, err := m.Look(ctx)
	if err != nil {
		return done, err
	}
	done.Changes = len(state.History)
	if err := done.findMissing(ctx, conn, m.Home.Home, state); err != nil {
		return done, err
	}
	machines, _ := conn.Machines(ctx) // the repair stands, though the ledger may be down
	done.Ahead = machines.AheadOf(done.Changes)
	return done, nil
}

// sendAgain waits as long as a new change may take, as a slow chain needs.
func (c *Conn) sendAgain(ctx context.Context, change *team.Change) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	answer, err := c.Send(ctx, http.MethodPost, ChangesPath, change.Line())
	if err != nil {
		return err
	}
	return answer.Close()
}

func (r *Repaired) findMissing(ctx context.Context, conn *Conn, home config.Home, state *team.State) error {
	r.Missing, r.MissingOlder = []*team.Change{}, []*team.Change{}
	for _, change := range state.History {
		list, versions := &r.Missing, state.Skills[change.Skill].Versions
		revoked := change.Kind == team.Publish && versions[change.Version-1].RevokedBy != ""
		switch {
		case change.File.Size == 0, change.Kind == team.Policy && change != state.Policy:
			continue
		case change.Kind != team.Publish:
		case revoked && change.Fingerprint.IsZero(): // no home looks for copies of it
			continue
		case !revoked && int(change.Version) < len(versions):
			list = &r.MissingOlder
		}
		switch err := conn.mendFiles(ctx, home, change, !revoked); {
		case errors.Is(err, storage.ErrNotFound), errors.Is(err, storage.ErrTampered):
			*list = append(*list, change)
		case err != nil:
			return err
		}
	}
	return nil
}

// mendFiles reads a change's file, and sends the home's copy if the hub lacks it. Nothing else can bring back the manifest of a revoked
// version, without which homes deny every skill like it. withArchive also sees that the hub has the archive which a manifest names.
func (c *Conn) mendFiles(ctx context.Context, home config.Home, change *team.Change, withArchive bool) error {
	data, err := storage.Fetch(ctx, c, change.File)
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrTampered) {
		if data = snapshot.CopyOf(home, change.File.SHA256); data != nil && storage.RefOf(data) == change.File {
			_, err = c.Put(ctx, data)
		}
	}
	if err != nil || change.Kind != team.Publish || !withArchive {
		return err
	}
	published, err := manifest.Decode(data)
	if err != nil || published.Archive.Size == 0 {
		return nil //nolint:nilerr // the hub has all that its publisher sent
	}
	archive, err := c.Open(ctx, published.Archive)
	if err != nil {
		return err
	}
	return archive.Close()
}

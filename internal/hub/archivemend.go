package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
)

// placeOf returns the zero value if no batch of the stream starts at that sequence.
func (a *archive) placeOf(ctx context.Context, stream string, first int64) (place, error) {
	values, err := a.ledger.Get(ctx, placesTable, batchKey(stream, first))
	if err != nil || values[0] == nil {
		return place{}, err
	}
	return unpack[place](values[0])
}

// reread returns a batch from its place, checked, or nil if it is lost or has been altered.
func (a *archive) reread(ctx context.Context, state *team.State, stream string, first int64, at place) (*teamlog.Batch, error) {
	batches, err := a.read(ctx, at.File)
	for _, data := range batches {
		if h, err := teamlog.ReadHeader(data); err != nil || h.First != first || h.ID() != stream {
			continue
		}
		if batch, err := teamlog.Open(data, state); err == nil && batch.After == at.After {
			return batch, nil
		}
	}
	return nil, err
}

// restore takes a batch in place of one that is lost, and must have the same root. One that is not lost is no error.
func (a *archive) restore(ctx context.Context, state *team.State, batch *arrival) error {
	at, err := a.placeOf(ctx, batch.ID(), batch.First)
	if err != nil {
		return err
	} else if at.After != batch.After {
		return hubclient.Refuse(http.StatusConflict, "it has acknowledged no such batch")
	}
	if sound, err := a.reread(ctx, state, batch.ID(), batch.First, at); sound != nil || err != nil {
		return err
	}
	places, entries, err := a.store(ctx, []*arrival{batch}, time.Now())
	if err != nil || string(places[0].New) == string(pack(at)) { // it was alone in its file, which is now whole again
		return err
	}
	move := places[0]
	move.Old, move.Always = pack(at), false
	for {
		resent, err := a.ledger.Get(ctx, resentTable, at.File.SHA256.String())
		if err != nil {
			return err
		}
		note := fleet.Write{Table: resentTable, Key: at.File.SHA256.String(), Old: resent[0], New: fmt.Appendf(nil, "%s%s\n", resent[0], move.Key)}
		if err := a.ledger.Commit(ctx, []fleet.Write{move, note}, entries...); !errors.Is(err, fleet.ErrChanged) {
			return err
		}
		if now, err := a.placeOf(ctx, batch.ID(), batch.First); err != nil || now != at { // another request has restored it
			return err
		}
	}
}

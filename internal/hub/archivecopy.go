package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/teamlog"
)

const (
	// ledgerName is that of the ledger's file, in an embedded hub's folder and in a backup.
	ledgerName = "ledger.db"
	// copiedAtOnce is how many values or entries go into one commit of a copy.
	copiedAtOnce = 4096
)

// restoreLedger gives a hub's ledger what it lacks of another, which nobody may be using. If it is interrupted, it can be run again.
func restoreLedger(ctx context.Context, from, to fleet.Ledger) error {
	_, length, err := to.Entries(ctx, 0, 0)
	if err != nil {
		return err
	}
	if has, err := extends(ctx, to, from); err != nil || has && length > 0 {
		return err
	}
	if lacks, err := extends(ctx, from, to); err != nil {
		return err
	} else if !lacks {
		return errors.New("that hub holds other violations, and is left as it is; use a new home for an embedded hub, or an empty Redis database for replicas")
	}
	if err := copyTables(ctx, from, to); err != nil {
		return err
	}
	_, err = copyEntries(ctx, from, to)
	return err
}

// extends reports whether a ledger's list starts with another's. No entry is in two places, so the last one tells.
func extends(ctx context.Context, longer, shorter fleet.Ledger) (bool, error) {
	_, length, err := shorter.Entries(ctx, 0, 0)
	if err != nil {
		return false, err
	}
	want, _, unread := shorter.Entries(ctx, max(length-1, 0), min(length, 1))
	got, _, err := longer.Entries(ctx, max(length-1, 0), min(length, 1))
	return bytes.Equal(bytes.Join(got, nil), bytes.Join(want, nil)), errors.Join(unread, err)
}

func copyTables(ctx context.Context, from, to fleet.Ledger) error {
	var writes []fleet.Write
	// The streams come first, so that each batch that they count has its place.
	for _, table := range []string{streamsTable, placesTable, resentTable, machinesTable, holdingsTable} {
		err := from.Each(ctx, table, func(key string, value []byte) (err error) {
			writes = append(writes, fleet.Write{Table: table, Key: key, New: value, Always: true})
			if len(writes) == copiedAtOnce {
				err, writes = to.Commit(ctx, writes), nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return to.Commit(ctx, writes)
}

// copyEntries appends those that one list has beyond the other's end, and returns how many that then has.
func copyEntries(ctx context.Context, from, to fleet.Ledger) (int64, error) {
	_, next, err := to.Entries(ctx, 0, 0)
	for more := true; err == nil && more; {
		var entries [][]byte
		if entries, _, err = from.Entries(ctx, next, copiedAtOnce); err == nil {
			next, more, err = next+int64(len(entries)), len(entries) == copiedAtOnce, to.Commit(ctx, nil, entries...)
		}
	}
	return next, err
}

// draftLedger writes the hub's ledger, as it was at one moment, beside the one in a backup. The hub may be running.
// It returns that file's path, and refuses if the backup's has violations that the hub lacks.
func draftLedger(ctx context.Context, h *history, path string) (draft string, err error) {
	draft = path + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return "", err
	}
	copied, earlier := fleet.NewFileLedger(draft), fleet.ReadFileLedger(path)
	defer func() { err = errors.Join(err, copied.Close(), earlier.Close()) }()
	if h.Redis == nil {
		err = h.fileLedger.CopyTo(draft)
	} else {
		err = copyRunning(ctx, h, h.ledger(), copied)
	}
	if err != nil {
		return "", err
	}
	if _, _, err := copied.Entries(ctx, 0, 0); err != nil { // this makes the file, if the hub has none yet
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return draft, nil
	}
	if ok, err := extends(ctx, copied, earlier); err != nil || ok {
		return draft, err
	}
	return "", fmt.Errorf("%s lists violations that this hub lacks, so it is left as it is; give another folder", path)
}

// copyRunning copies a ledger that replicas are writing to. The streams are read at different moments,
// so each is then moved on by the batches that were taken meanwhile, up to the last entry that was copied.
func copyRunning(ctx context.Context, h *history, from, to fleet.Ledger) error {
	resent, unread := sizeOfTable(ctx, from, resentTable)
	_, next, err := from.Entries(ctx, 0, 0)
	if err := errors.Join(unread, err); err != nil {
		return err
	}
	if err := copyTables(ctx, from, to); err != nil {
		return err
	}
	end, err := copyEntries(ctx, from, to)
	if err != nil {
		return err
	}
	if now, err := sizeOfTable(ctx, from, resentTable); err != nil {
		return err
	} else if now != resent {
		return errors.New("a machine was sending lost violations again while they were copied; run the command again")
	}
	copied := &archive{files: h.Private, ledger: to}
	for ; next < end && err == nil; next++ {
		err = copied.replay(ctx, h, next)
	}
	return err
}

func sizeOfTable(ctx context.Context, ledger fleet.Ledger, table string) (size int, _ error) {
	seen := map[string]bool{}
	err := ledger.Each(ctx, table, func(key string, value []byte) error {
		if !seen[key] {
			seen[key], size = true, size+len(value)
		}
		return nil
	})
	return size, err
}

// replay moves the streams on by those batches of one file that extend them.
func (a *archive) replay(ctx context.Context, h *history, index int64) error {
	entries, _, err := a.ledger.Entries(ctx, index, 1)
	if err != nil {
		return err
	}
	entry, damaged := unpack[fileEntry](entries[0])
	batches, unread := a.read(ctx, entry.File)
	state, err := h.current()
	if err := errors.Join(damaged, unread, err); err != nil {
		return err
	}
	var writes []fleet.Write
	streams := map[string]*teamlog.Summary{}
	for _, data := range batches {
		batch, err := teamlog.Open(data, state)
		if err != nil {
			return err
		}
		id := batch.ID()
		if streams[id] == nil {
			stored, err := a.ledger.Get(ctx, streamsTable, id)
			if err != nil {
				return err
			}
			streams[id] = summaryOf(stored[0])
		}
		if summary := streams[id]; summary.ExtendedBy(batch) {
			summary.Add(batch, time.UnixMilli(entry.Taken))
			value, _ := json.Marshal(summary) // text, integers and a recent time always encode
			writes = append(writes, fleet.Write{Table: streamsTable, Key: id, New: value, Always: true}, placeWrite(batch, entry.File))
		}
	}
	return a.ledger.Commit(ctx, writes)
}

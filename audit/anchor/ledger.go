package anchor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

// The shipper's files, in the log's folder.
const (
	stateFile  = "shipping.json"
	ledgerFile = "batches.jsonl"
	lockFile   = "shipping.lock"
)

// resync is the way to recover any of them.
const resync = "delete it, and run `clawguard audit sync`"

// shipment is one line of batches.jsonl, which lists the uploaded batches in
// order. The zero value is the place before the first.
type shipment struct {
	Format     int              `json:"format"`
	End        audit.Position   `json:"end"`
	Checkpoint audit.Checkpoint `json:"checkpoint"`
	Ref        storage.Ref      `json:"ref"`
	// Check is the SHA-256 of this line with the Check of the line before in its place.
	Check storage.Hash `json:"check"`
}

// after returns s with the Check that it has if it follows previous.
func (s shipment) after(previous shipment) shipment {
	s.Check = previous.Check
	s.Check = sha256.Sum256(s.line())
	return s
}

func (s shipment) line() []byte {
	line, _ := json.Marshal(s) // text and integers always encode
	return append(line, '\n')
}

// state is the content of shipping.json. Writing it commits each step.
type state struct {
	// Last is the newest batch known to be in storage.
	Last shipment `json:"last,omitzero"`
	// Pending is the next batch. It is fixed here before its upload starts, so
	// that a retry sends the same bytes however the log has grown.
	Pending shipment `json:"pending,omitzero"`
	// Ledger is the length of batches.jsonl up to and including Last.
	Ledger int64 `json:"ledger"`
	Done   done  `json:"done,omitzero"`
}

// done is how far the last complete round got, and where to. It spares a guard
// with nothing new a look at the network, and is never reported as anchored.
type done struct {
	Destination string `json:"destination"`
	Size        int64  `json:"size"`
}

func readState(dir string) (state, error) {
	var s state
	if err := durable.ReadJSON(filepath.Join(dir, stateFile), format, &s); err != nil && !errors.Is(err, os.ErrNotExist) {
		return state{}, durable.IfDamaged(err, resync)
	}
	return s, nil
}

func (s state) write(dir string) error {
	return durable.WriteJSON(filepath.Join(dir, stateFile), format, s)
}

// commitPending records that the pending batch is in storage.
func (s *state) commitPending(dir string) error {
	ledger, err := os.OpenFile(filepath.Join(dir, ledgerFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return durable.Explain(err)
	}
	defer ledger.Close()
	n, err := ledger.WriteAt(s.Pending.line(), s.Ledger)
	if err := errors.Join(err, ledger.Sync()); err != nil {
		return durable.Explain(err)
	}
	*s = state{Last: s.Pending, Ledger: s.Ledger + int64(n), Done: s.Done}
	return s.write(dir)
}

// replace makes these the uploaded batches.
func (s *state) replace(dir string, list []shipment) error {
	var text []byte
	var last shipment
	for _, last = range list {
		text = append(text, last.line()...)
	}
	if err := durable.WriteFile(filepath.Join(dir, ledgerFile), text); err != nil {
		return err
	}
	if last != s.Last {
		*s = state{Last: last}
	}
	s.Ledger = int64(len(text))
	return s.write(dir)
}

// readLedger returns the lines of batches.jsonl that can be read, unchecked. A
// missing file has none.
func readLedger(dir string) (batches []shipment, _ error) {
	path := filepath.Join(dir, ledgerFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, durable.Explain(err)
	}
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		var batch shipment
		err := json.Unmarshal(line, &batch)
		if batch.Format > format {
			return batches, fmt.Errorf("%s has format %d: %w", path, batch.Format, durable.ErrNewerFormat)
		} else if err == nil {
			batches = append(batches, batch)
		}
	}
	return batches, nil
}

// shipments returns the uploaded batches, oldest first. Beside an error, it returns those before the fault.
func shipments(dir string) ([]shipment, error) {
	s, err := readState(dir)
	if s.Last == (shipment{}) {
		return nil, err
	}
	lines, err := readLedger(dir)
	var sound []shipment
	var previous shipment
	for _, batch := range lines {
		if batch != batch.after(previous) {
			break
		}
		sound, previous = append(sound, batch), batch
		if batch == s.Last {
			return sound, nil
		}
	}
	return sound, cmp.Or(err, fmt.Errorf("%w: the batch from record %d is missing or altered in %s; run `clawguard audit sync` to list it again",
		audit.ErrDamaged, previous.End.Size, filepath.Join(dir, ledgerFile)))
}

// List is [audit.Log.List] with the StorageRoot of each uploaded record, as
// far as the list of batches is sound. [Local.Verify] reports one that is not.
func List(log *audit.Log, filter audit.Filter) iter.Seq2[audit.Record, error] {
	return withRoots(log, log.List(filter))
}

// Follow is [audit.Log.Follow] with the StorageRoot of each record that was
// uploaded before the call.
func Follow(ctx context.Context, log *audit.Log, filter audit.Filter) iter.Seq2[audit.Record, error] {
	return withRoots(log, log.Follow(ctx, filter))
}

func withRoots(log *audit.Log, records iter.Seq2[audit.Record, error]) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		batches, _ := shipments(log.Dir()) // an error ends the batches, not the records
		for record, err := range records {
			for len(batches) > 0 && record.Sequence >= batches[0].End.Size {
				batches = batches[1:]
			}
			if len(batches) > 0 && err == nil {
				record.StorageRoot = batches[0].Ref.Root
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

package hub

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

// The tables of the ledger. Its list holds a [fileEntry] for each file of violations, in the order of their arrival.
const (
	streamsTable  = "streams"  // a [teamlog.Summary] as JSON, by the stream's id
	placesTable   = "places"   // a [place], by [batchKey]
	resentTable   = "resent"   // the keys of a lost file's batches that have been sent again, a line each, by its SHA-256
	machinesTable = "machines" // a [hubclient.Machine] as JSON, by [machineKey]
	holdingsTable = "holdings" // a [hubclient.Holdings] as JSON, by [machineKey]
)

const (
	// fileSize is the size past which a file takes no further batch.
	fileSize = 1 << 20
	// commitPause lets batches gather, so that a busy hub writes few files.
	commitPause = 25 * time.Millisecond
	// commitTimeout bounds the storing of one group.
	commitTimeout = 8 * time.Second
)

// archive keeps the team's violations. The batches that arrive together go into one private file, with an
// empty line between them. One commit to the ledger then lists that file, and moves each stream on. It fails
// if another replica has moved one of them meanwhile, so no batch is listed twice.
type archive struct {
	files  storage.Store
	ledger fleet.Ledger

	mu      sync.Mutex
	waiting []*arrival
	writing bool
}

// fileEntry and place are stored as [encoding/binary] writes them, big-endian.
type fileEntry struct {
	File    storage.Ref
	Batches int64
	// Taken is when the hub took them, and Oldest and Newest bound their records' times. All are in milliseconds.
	Taken, Oldest, Newest int64
}

// place says where a batch ends, and which file holds it.
type place struct {
	After teamlog.Tree
	File  storage.Ref
}

func pack(value any) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, value) // both types have a fixed size
	return data
}

func unpack[T fileEntry | place](data []byte) (value T, _ error) {
	if _, err := binary.Decode(data, binary.BigEndian, &value); err != nil {
		return value, fmt.Errorf("the ledger of violations is damaged: %w", err)
	}
	return value, nil
}

func batchKey(stream string, first int64) string { return fmt.Sprint(stream, ":", first) }

func placeWrite(batch *teamlog.Batch, file storage.Ref) fleet.Write {
	return fleet.Write{Table: placesTable, Key: batchKey(batch.ID(), batch.First), New: pack(place{batch.After, file}), Always: true}
}

func newArchive(b *Backend) *archive { return &archive{files: b.Private, ledger: b.ledger()} }

// summaryOf reads a value of the streams' table, or nil. No batch extends a damaged one, so its machine starts another stream.
func summaryOf(value []byte) *teamlog.Summary {
	summary := new(teamlog.Summary)
	if value != nil && json.Unmarshal(value, summary) != nil {
		return &teamlog.Summary{Tree: teamlog.Tree{Size: math.MaxInt64}}
	}
	return summary
}

// held returns how much there is of a stream, or zero if it is not the member's.
func (a *archive) held(ctx context.Context, member, stream string) (teamlog.Tree, error) {
	values, err := a.ledger.Get(ctx, streamsTable, stream)
	if err != nil {
		return teamlog.Tree{}, err
	}
	if summary := summaryOf(values[0]); summary.Member == member || summary.Member == "" {
		return summary.Tree, nil
	}
	return teamlog.Tree{}, nil
}

// arrival is a batch on its way in.
type arrival struct {
	*teamlog.Batch
	data []byte
	done chan error
	// taken says that it extended its stream, and held how far that reaches now.
	taken bool
	held  teamlog.Tree
}

// add returns once a batch is durable, or was found not to extend its stream.
func (a *archive) add(batch *arrival) error {
	batch.done = make(chan error, 1)
	a.mu.Lock()
	a.waiting = append(a.waiting, batch)
	if !a.writing {
		a.writing = true
		go a.write()
	}
	a.mu.Unlock()
	return <-batch.done
}

// write commits groups for as long as batches come.
func (a *archive) write() {
	for ; ; time.Sleep(commitPause) {
		a.mu.Lock()
		group := a.waiting
		a.waiting, a.writing = nil, len(group) > 0
		a.mu.Unlock()
		if len(group) == 0 {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
		err := fleet.ErrChanged
		for errors.Is(err, fleet.ErrChanged) {
			err = a.commit(ctx, group)
		}
		cancel()
		for _, batch := range group {
			batch.done <- err
		}
	}
}

func (a *archive) commit(ctx context.Context, group []*arrival) error {
	ids := make([]string, len(group))
	for i, batch := range group {
		ids[i] = batch.ID()
	}
	stored, err := a.ledger.Get(ctx, streamsTable, ids...)
	if err != nil {
		return err
	}
	now, streams, moves := time.Now(), map[string]*teamlog.Summary{}, map[string]fleet.Write{}
	var taken []*arrival
	for i, batch := range group {
		summary, known := streams[ids[i]]
		if !known {
			summary = summaryOf(stored[i])
			streams[ids[i]] = summary
		}
		if batch.taken = summary.ExtendedBy(batch.Batch); batch.taken {
			summary.Add(batch.Batch, now)
			value, _ := json.Marshal(summary) // text, integers and the present time always encode
			moves[ids[i]] = fleet.Write{Table: streamsTable, Key: ids[i], Old: stored[i], New: value}
			taken = append(taken, batch)
		}
		batch.held = summary.Tree
	}
	if len(taken) == 0 {
		return nil
	}
	writes, entries, err := a.store(ctx, taken, now)
	if err != nil {
		return err
	}
	for _, move := range moves {
		writes = append(writes, move)
	}
	return a.ledger.Commit(ctx, writes, entries...)
}

// store puts batches into files, and returns the places and the entries that would list them.
func (a *archive) store(ctx context.Context, batches []*arrival, now time.Time) (places []fleet.Write, entries [][]byte, _ error) {
	var files [][]byte
	var contents [][]*arrival
	for _, batch := range batches {
		if last := len(files) - 1; last >= 0 && len(files[last]) < fileSize {
			files[last], contents[last] = append(append(files[last], '\n'), batch.data...), append(contents[last], batch)
		} else {
			files, contents = append(files, bytes.Clone(batch.data)), append(contents, []*arrival{batch})
		}
	}
	refs, err := a.files.Put(ctx, files...)
	if err != nil {
		return nil, nil, err
	}
	for i, content := range contents {
		entry := fileEntry{File: refs[i], Batches: int64(len(content)), Taken: now.UnixMilli(), Oldest: math.MaxInt64, Newest: math.MinInt64}
		for _, batch := range content {
			for _, record := range batch.Records {
				entry.Oldest, entry.Newest = min(entry.Oldest, record.Timestamp), max(entry.Newest, record.Timestamp, record.LastTimestamp)
			}
			places = append(places, placeWrite(batch.Batch, refs[i]))
		}
		entries = append(entries, pack(entry))
	}
	return places, entries, nil
}

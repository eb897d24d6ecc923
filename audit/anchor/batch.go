package anchor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

const (
	format = 1
	// A batch has at most maxBatchBytes of leaves, after its header.
	maxBatchBytes  = 4 << 20
	maxHeaderBytes = 4 << 10
	// minLeafBytes is below the shortest record.
	minLeafBytes = 20
)

// header is the first line of an uploaded batch. Each further line is one leaf
// of the tree, byte for byte, from First up to the size in the checkpoint.
//
// A batch holds no time, network or address, so it can be made again from the
// local tree, and has the same name in every store.
type header struct {
	Format int          `json:"format"`
	Log    storage.Hash `json:"log"`
	First  int64        `json:"first"`
	// Previous is absent from the batch whose First is 0.
	Previous   storage.Ref `json:"previous,omitzero"`
	Checkpoint string      `json:"checkpoint"`
}

func encodeBatch(span audit.Span, after shipment) []byte {
	line, _ := json.Marshal(header{ // text and integers always encode
		Format:     format,
		Log:        span.Checkpoint.ID,
		First:      after.End.Size,
		Previous:   after.Ref,
		Checkpoint: span.Signed,
	})
	return append(append(line, '\n'), span.Leaves...)
}

// storedBatch is one uploaded run of a log.
type storedBatch struct {
	header
	// tree is what the header's checkpoint says: the tree up to and including the last leaf.
	tree      audit.Checkpoint
	leaves    [][]byte
	leafBytes int64 // their length, with line breaks
}

// parseBatch reads a batch of the log with the given signing key, and checks its
// signature and its count. Checking the leaves against the root takes the
// batches before it too.
func parseBatch(id storage.Hash, data []byte) (storedBatch, error) {
	line, leaves, _ := bytes.Cut(data, []byte("\n"))
	var h header
	err := json.Unmarshal(line, &h)
	switch {
	case h.Format > format:
		return storedBatch{}, fmt.Errorf("the batch has format %d: %w", h.Format, durable.ErrNewerFormat)
	case err != nil || h.Format != format:
		return storedBatch{}, errors.New("this is not a batch of an audit log")
	case h.Log != id:
		return storedBatch{}, fmt.Errorf("the batch belongs to the log %s, not %s", h.Log, id)
	case h.First < 0 || (h.First == 0) != (h.Previous == storage.Ref{}):
		return storedBatch{}, fmt.Errorf("the batch from record %d is not linked to the one before", h.First)
	}
	checkpoint, err := audit.OpenCheckpoint(id, h.Checkpoint)
	if err != nil {
		return storedBatch{}, err
	}
	leaves, ended := bytes.CutSuffix(leaves, []byte("\n"))
	count := bytes.Count(leaves, []byte("\n")) + 1
	if !ended || int64(count) != checkpoint.Size-h.First || count*minLeafBytes > len(leaves) {
		return storedBatch{}, fmt.Errorf("the batch does not hold the records from %d up to %d", h.First, checkpoint.Size)
	}
	return storedBatch{header: h, tree: checkpoint, leaves: bytes.Split(leaves, []byte("\n")), leafBytes: int64(len(leaves)) + 1}, nil
}

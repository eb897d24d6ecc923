package teamlog

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/merkle"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

const (
	format = 1
	// MaxBatchSize is the size of the largest batch, in bytes.
	MaxBatchSize = 512 << 10
	// MaxMachineSize is the size of a machine's longest name.
	MaxMachineSize = 255
	// maxCount is above any record's sequence or count, and keeps their sums from overflowing.
	maxCount = 1 << 40
	// withheld stands for a record that is not sent in clear.
	withheld = "-"
)

var lineBreak = []byte("\n")

// Stream is one member's run of one log, without gaps.
type Stream struct {
	Member string `json:"member"`
	// Log is the key that signs the log's checkpoints.
	Log storage.Hash `json:"log"`
	// Start is its first sequence. The records before it are from before the member joined, or in another stream.
	Start int64 `json:"start"`
	// Branch is random, in a stream that was begun because the log did not extend what the hub had of it.
	Branch storage.Hash `json:"branch,omitzero"`
}

// ID names the stream at the hub.
func (s Stream) ID() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %d %s", s.Member, s.Log, s.Start, s.Branch))
	return hex.EncodeToString(sum[:16])
}

// Tree is the start of a log, up to a size.
type Tree struct {
	Size int64        `json:"size"`
	Root storage.Hash `json:"root"`
}

// TreeOf returns the tree that a checkpoint is of.
func TreeOf(c audit.Checkpoint) Tree { return Tree{Size: c.Size, Root: c.Root} }

// Origin says where a batch comes from.
type Origin struct {
	Team storage.Hash `json:"team"`
	Stream
	// Replaces is the log that the machine had before this one, if it had any.
	Replaces storage.Hash `json:"replaces,omitzero"`
	Machine  string       `json:"machine"`
	// Signer is the member's key.
	Signer storage.Hash `json:"signer"`
}

// Header is the first line of a batch. Two lines follow for each record: its leaf, and then the record in
// clear, or "-". The last line is Signer's Ed25519 signature, in hex, of "clawguard team violations\n" and
// the SHA-256 of all the lines before. Every line ends in a line break, and none is empty.
type Header struct {
	Format int `json:"format"`
	Origin
	// First is the first record's sequence, and Peaks are as in [audit.Excerpt].
	First int64          `json:"first"`
	Peaks []storage.Hash `json:"peaks"`
	// Checkpoint is the log's, up to the last record.
	Checkpoint string `json:"checkpoint"`
}

// Batch is one whose signatures and roots hold.
type Batch struct {
	Header
	// Before is the log up to the first record, and After up to and including the last.
	Before, After Tree
	Leaves        [][]byte
	// Records are in clear, but for those that say that they are redacted.
	Records []audit.Record
}

// Encode returns the signed batch of an excerpt.
func Encode(origin Origin, excerpt audit.Excerpt, secret team.Secret) []byte {
	data, _ := json.Marshal(Header{format, origin, excerpt.Before.Size, excerpt.Peaks, excerpt.Signed}) // text and integers always encode
	data = append(data, '\n')
	for i, leaf := range bytes.SplitAfter(excerpt.Leaves, lineBreak)[:len(excerpt.Clear)] {
		record := excerpt.Clear[i]
		if record == nil {
			record = []byte(withheld)
		}
		data = append(append(append(data, leaf...), record...), '\n')
	}
	return append(hex.AppendEncode(data, secret.Sign(signedText(data))), '\n')
}

func signedText(lines []byte) []byte {
	sum := sha256.Sum256(lines)
	return append([]byte("clawguard team violations\n"), sum[:]...)
}

// ReadHeader returns what a batch says of itself, unchecked.
func ReadHeader(data []byte) (h Header, _ error) {
	line, _, _ := bytes.Cut(data, lineBreak)
	switch err := json.Unmarshal(line, &h); {
	case h.Format > format:
		return h, fmt.Errorf("a batch of violations was %w", durable.ErrNewerFormat)
	case err != nil || h.Format != format:
		return h, errors.New("a batch of violations is not in ClawGuard's format")
	}
	return h, nil
}

// Open checks a batch: that a key of its member in this team signed it, that its
// leaves have the root that the log signed, and that each record fits its leaf.
func Open(data []byte, state *team.State) (*Batch, error) {
	h, err := ReadHeader(data)
	if err != nil {
		return nil, err
	}
	b := &Batch{Header: h}
	if err := b.check(data, state); err != nil {
		return nil, fmt.Errorf("the batch of %.64q on %.64q, from record %d: %w", h.Member, h.Machine, h.First, err)
	}
	return b, nil
}

func (b *Batch) check(data []byte, state *team.State) error {
	body, ended := bytes.CutSuffix(data, lineBreak)
	signed := body[:bytes.LastIndexByte(body, '\n')+1]
	signature, err := hex.AppendDecode(nil, body[len(signed):])
	key, known := state.Keys[b.Signer]
	switch {
	case !ended || err != nil || !ed25519.Verify(b.Signer[:], signedText(signed), signature):
		return errors.New("it does not match its signature")
	case b.Team != state.ID() || !known || key.Member != b.Member:
		return errors.New("it is not signed by a key of that member of this team")
	case len(b.Machine) > MaxMachineSize || b.Start < 0 || b.First < b.Start || b.First > maxCount:
		return errors.New("its machine's name or its place is out of bounds")
	}
	checkpoint, err := audit.OpenCheckpoint(b.Log, b.Checkpoint)
	if err != nil {
		return err
	}
	tree, fits := merkle.Resume(b.First, b.Peaks)
	count := bytes.Count(signed, lineBreak) - 1
	if !fits || count < 2 || count%2 != 0 || int64(count/2) != checkpoint.Size-b.First {
		return fmt.Errorf("it does not hold the records up to %d", checkpoint.Size)
	}
	b.Before, b.After = Tree{Size: b.First, Root: tree.Root()}, TreeOf(checkpoint)
	for _, rest, _ := bytes.Cut(signed, lineBreak); len(rest) > 0; {
		var leaf, text []byte
		leaf, rest, _ = bytes.Cut(rest, lineBreak)
		text, rest, _ = bytes.Cut(rest, lineBreak)
		record, err := recordOf(leaf, text, tree.Size())
		if err != nil {
			return fmt.Errorf("record %d: %w", tree.Size(), err)
		}
		tree.Add(leaf)
		b.Leaves, b.Records = append(b.Leaves, leaf), append(b.Records, record)
	}
	if tree.Root() != b.After.Root {
		return errors.New("its leaves do not have the root that the log signed")
	}
	return nil
}

// recordOf returns the record in clear, which must equal its leaf wherever that is not a digest.
func recordOf(leaf, text []byte, sequence int64) (audit.Record, error) {
	sealed, err := audit.ParseLeaf(leaf)
	switch {
	case err != nil:
		return sealed, err
	case sealed.Sequence != sequence || sealed.Count > maxCount || sealed.Pending || !sealed.StorageRoot.IsZero():
		return sealed, errors.New("its leaf is not one that a log would have there")
	case string(text) == withheld:
		return sealed, nil
	}
	record, err := audit.ParseLeaf(text)
	if err != nil {
		return record, err
	}
	shown := redactable(&record)
	for i, field := range redactable(&sealed) {
		if strings.HasPrefix(*field, "hmac:") && *shown[i] != "" {
			*field = *shown[i]
		}
	}
	if sealed != record {
		return record, errors.New("it differs from its leaf")
	}
	record.Redacted = false
	return record, nil
}

// redactable returns the fields that a leaf may hold as a digest.
func redactable(r *audit.Record) [9]*string {
	return [...]*string{&r.SkillID, &r.BlockedTool, &r.AgentID, &r.SessionID, &r.Reason, &r.Resource, &r.Rule, &r.Mode, &r.StateHash}
}

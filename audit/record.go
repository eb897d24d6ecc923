package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

// Longer values are cut to these many bytes, and then end in "…".
const (
	maxName     = 256  // every field of text but the two below
	maxRule     = 1024 // Event.Rule
	maxResource = 4096 // Event.Resource
)

// Public is a set of the fields of an [Event] that may be uploaded in clear.
// Setting a bit vouches that a published manifest, a built-in table or the
// operator spells the value, and so that no model chose it.
type Public uint8

// The fields that a caller can vouch for. Stored records hold these values.
const (
	PublicSkill Public = 1 << iota
	PublicTool
	PublicRule
	PublicAgent
)

// Event is one judged call.
type Event struct {
	// Time is when the call was made. The zero value means now.
	Time    time.Time
	SkillID string
	AgentID string
	// Session is never uploaded in clear.
	Session string
	Tool    string
	// Resource is one program, path or host, never contents or a command line.
	// It is never uploaded in clear.
	Resource string
	// Reason is uploaded in clear if it is one of ClawGuard's reasons.
	Reason string
	Rule   string
	// Mode is uploaded in clear if it is one of ClawGuard's modes.
	Mode         string
	ManifestHash storage.Hash
	// StateHash sums up the terminal or desktop in which the call was made. It is never uploaded in clear.
	StateHash string
	// Ran says that the call went ahead in spite of the violation.
	Ran    bool
	Public Public
}

// Outcome says what became of a call.
type Outcome string

// The outcomes of a [Record].
const (
	// Blocked is a violation that was stopped.
	Blocked Outcome = "blocked"
	// Ran is a violation that the mode let through.
	Ran Outcome = "ran"
	// Allowed is no violation. Only [Log.Observed] yields it.
	Allowed Outcome = "allowed"
	// Lost holds the place of a violation whose line was damaged or removed
	// before it was sealed. Its reason is RECORD_LOST, and it tells no more.
	Lost Outcome = "lost"
)

// Record is one entry of the log. Its text is what the caller gave, control
// characters included: quote it before it goes to a terminal.
//
// A leaf of the tree is the JSON of a redacted Record, without Pending, Redacted
// and StorageRoot. Its bytes are hashed as stored, and never encoded again. Readers
// ignore keys that they do not know; a change of meaning raises Format.
type Record struct {
	Format int `json:"format"`
	// Sequence is the record's index in the tree, from 0.
	Sequence int64 `json:"sequence"`
	// Timestamp is in milliseconds since 1970.
	Timestamp    int64        `json:"timestamp"`
	SkillID      string       `json:"skillId"`
	BlockedTool  string       `json:"blockedTool"`
	AgentID      string       `json:"agentId"`
	SessionID    string       `json:"sessionId"`
	Reason       string       `json:"reason"`
	Resource     string       `json:"resource,omitempty"`
	Rule         string       `json:"rule"`
	Mode         string       `json:"mode"`
	Outcome      Outcome      `json:"outcome"`
	ManifestHash storage.Hash `json:"manifestHash,omitzero"`
	StateHash    string       `json:"stateHash,omitempty"`
	// Count, if set, is how many like violations the record stands for, from
	// Timestamp to LastTimestamp. A record without it stands for one.
	Count         int64 `json:"count,omitempty"`
	LastTimestamp int64 `json:"lastTimestamp,omitempty"`
	// Coarse says that the day's budget was spent, so the violations counted may
	// differ in all but their outcome. A field in which they do is empty.
	Coarse bool `json:"coarse,omitempty"`

	// Pending says that the record is still counting a flood. Its count and its
	// sequence may yet grow.
	Pending bool `json:"pending,omitempty"`
	// Redacted says that the record was read from the tree, with its digests.
	Redacted bool `json:"redacted,omitempty"`
	// StorageRoot names the uploaded batch that holds the record. Package
	// anchor fills it in.
	StorageRoot storage.Hash `json:"storageRoot,omitzero"`
}

// Violations returns how many violations the record stands for.
func (r Record) Violations() int64 { return max(r.Count, 1) }

// ParseLeaf reads one leaf of the tree.
func ParseLeaf(leaf []byte) (Record, error) {
	// A leaf may be a stranger's, so the quick reading counts only if it encodes to the same bytes.
	plain, ok := decodePlain(bytes.TrimSuffix(leaf, []byte("}")))
	record := plain.Record
	if !ok || !bytes.Equal(leaf, record.appendLeaf(make([]byte, 0, 1024))) {
		var decoded Record
		err := json.Unmarshal(leaf, &decoded)
		if err = checkFormat(decoded.Format, err); err != nil {
			return Record{}, err
		}
		record = decoded
	}
	record.Redacted = record.Outcome != Lost
	return record, nil
}

// checkFormat puts a record's format before any error from decoding it, since a
// newer format may not decode at all.
func checkFormat(got int, decoding error) error {
	switch {
	case got > format:
		return fmt.Errorf("a record has format %d: %w", got, durable.ErrNewerFormat)
	case decoding == nil && got != format:
		return errors.New("a record names no known format")
	}
	return decoding
}

func lostRecord(sequence int64) Record {
	return Record{Format: format, Sequence: sequence, Reason: reasonLost, Outcome: Lost}
}

func (e Event) entry() entry {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	outcome := Blocked
	if e.Ran {
		outcome = Ran
	}
	return entry{Public: e.Public, Record: Record{
		Format:       format,
		Timestamp:    e.Time.UnixMilli(),
		SkillID:      cut(e.SkillID, maxName),
		BlockedTool:  cut(e.Tool, maxName),
		AgentID:      cut(e.AgentID, maxName),
		SessionID:    cut(e.Session, maxName),
		Reason:       cut(e.Reason, maxName),
		Resource:     cut(e.Resource, maxResource),
		Rule:         cut(e.Rule, maxRule),
		Mode:         cut(e.Mode, maxName),
		Outcome:      outcome,
		ManifestHash: e.ManifestHash,
		StateHash:    cut(e.StateHash, maxName),
	}}
}

// cut returns text as valid UTF-8 of at most limit bytes.
func cut(text string, limit int) string {
	const more = "…"
	valid := strings.ToValidUTF8(text[:min(len(text), limit)], "\uFFFD")
	if len(text) <= limit && len(valid) <= limit {
		return valid
	}
	return strings.ToValidUTF8(valid[:min(len(valid), limit-len(more))], "") + more
}

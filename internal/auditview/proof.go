package auditview

import (
	"bytes"
	"encoding/json"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// Proven is what a sound proof shows.
type Proven struct {
	// Log is the public id, and is zero if the log has no owner.
	Log        storage.Hash     `json:"log,omitzero"`
	Checkpoint audit.Checkpoint `json:"checkpoint"`
	Record     audit.Record     `json:"record"`
}

// CheckProof checks the text of the named file, which `audit prove` wrote. Unless
// want is zero, the proof must be of the log with that public id.
func CheckProof(name string, text []byte, want storage.Hash) (Proven, error) {
	const maxSize = 1 << 20 // several times the largest proof
	var proof anchor.Proof
	// A shell on Windows redirects into UTF-16, or UTF-8 with a byte order mark.
	text, err := limits.ReadAll(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop)), maxSize)
	if err == nil {
		err = json.Unmarshal(text, &proof)
	}
	if err != nil {
		return Proven{}, fmt.Errorf("%s is not a proof from `clawguard audit prove`: %w", name, err)
	}
	record, checkpoint, err := proof.Check()
	if err == nil && !want.IsZero() && want != proof.ID() {
		return Proven{}, fmt.Errorf("%w: it is not of the log %s", audit.ErrBadProof, want)
	}
	return Proven{Log: proof.ID(), Checkpoint: checkpoint, Record: record}, err
}

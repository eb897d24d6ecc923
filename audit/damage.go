package audit

import (
	"fmt"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/durable"
)

// What can have happened at the place that a [Damage] names.
const (
	altered    = "altered"
	removed    = "removed"
	reordered  = "reordered"
	duplicated = "duplicated"
	cutShort   = "cut short"
)

// Damage is the first place where a log is not what was written. It is an
// [ErrDamaged].
type Damage struct {
	// File is the path of the file, and Line counts from 1.
	File string `json:"file"`
	Line int64  `json:"line"`
	// Sequence is the record that belongs on that line. Those of repeats.jsonl
	// have no place in the log yet, and count from 0.
	Sequence int64 `json:"sequence"`
	// What is "altered", "removed", "reordered", "duplicated" or "cut short".
	What string `json:"what"`
	// Detail says more, if there is more to say.
	Detail string `json:"detail,omitempty"`
}

func (d *Damage) Error() string {
	what := fmt.Sprintf("record %d was %s", d.Sequence, d.What)
	switch {
	case d.What == cutShort:
		what = fmt.Sprintf("the log was cut short at record %d", d.Sequence)
	case d.What == duplicated:
		what = fmt.Sprintf("an earlier record was duplicated where record %d belongs", d.Sequence)
	case filepath.Base(d.File) == headFile:
		what = "the head was " + d.What
	}
	if d.Detail != "" {
		what += " (" + d.Detail + ")"
	}
	return fmt.Sprintf("%s: line %d of %s: %s; %s", ErrDamaged, d.Line, d.File, what, remedy(d.File))
}

// remedy returns the way to recover from damage to one of a log's files.
func remedy(path string) string {
	switch filepath.Base(path) {
	case headFile, timesFile:
		return "delete it, and run `clawguard audit sync`"
	case journalFile:
		return "restore it from a backup, or run `clawguard audit sync` and then move it aside, which gives up the names in clear"
	case repeatsFile:
		return "run `clawguard audit sync`, which records the loss"
	}
	return "restore it from a backup, or move " + filepath.Dir(path) + " aside to start a new log"
}

// damaged returns an [ErrDamaged] about a file as a whole.
func damaged(path, how string) error {
	return &durable.Fault{Err: fmt.Errorf("%w: %s %s", ErrDamaged, path, how), Remedy: remedy(path)}
}

// Unwrap returns [ErrDamaged].
func (d *Damage) Unwrap() error { return ErrDamaged }

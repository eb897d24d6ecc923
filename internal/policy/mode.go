package policy

import (
	"fmt"
	"slices"
	"strings"
)

// Mode says what becomes of a call that is not allowed. No mode lifts a
// built-in protection, or runs a call or a skill that cannot be judged.
type Mode string

// The modes.
const (
	// Strict blocks it. It is the default, and is also spelled "enforce".
	Strict Mode = "strict"
	// Permissive lets it run, with a warning and a record.
	Permissive Mode = "permissive"
	// Audit lets it run silently, and records every call.
	Audit Mode = "audit"
	// Debug is Audit with a trace of each decision.
	Debug Mode = "debug"
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Mode) UnmarshalText(text []byte) error {
	mode := Mode(strings.ToLower(string(text)))
	if mode == "enforce" {
		mode = Strict
	}
	if !slices.Contains([]Mode{Strict, Permissive, Audit, Debug}, mode) {
		return fmt.Errorf("%.40q is not a mode: want strict, permissive, audit or debug", text)
	}
	*m = mode
	return nil
}

// RecordsAll reports whether allowed calls are recorded too.
func (m Mode) RecordsAll() bool { return m == Audit || m == Debug }

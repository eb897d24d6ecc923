package snapshot

import (
	"errors"
	"fmt"
)

// The ways in which a skill can fail to resolve. Test for them with [errors.Is].
var (
	ErrNotFound = errors.New("not found")
	ErrTampered = errors.New("tampered")
	ErrRevoked  = errors.New("revoked")
	// ErrUnreachable means that the network gave no answer, which says nothing
	// about the skill.
	ErrUnreachable = errors.New("the network cannot be reached")
)

// Refusal is the network's definite answer that a skill may not run.
type Refusal struct {
	// Kind is the text of ErrNotFound, ErrTampered or ErrRevoked.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// Refuse returns a refusal of the given kind.
func Refuse(kind error, format string, args ...any) *Refusal {
	return &Refusal{Kind: kind.Error(), Message: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Message }

// Unwrap returns the kind. One that this release does not know is tampering.
func (r *Refusal) Unwrap() error {
	for _, kind := range []error{ErrNotFound, ErrRevoked} {
		if kind.Error() == r.Kind {
			return kind
		}
	}
	return ErrTampered
}

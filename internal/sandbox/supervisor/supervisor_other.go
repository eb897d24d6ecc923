//go:build !linux

package supervisor

import (
	"errors"
	"os"
)

// Supervisor answers one command's calls. This system has none.
type Supervisor struct{}

// Start refuses.
func Start(_, _ *os.File, _ Config) (*Supervisor, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Supervisor) Close() {}

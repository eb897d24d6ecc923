//go:build !linux

package supervisor

import "errors"

// Supervisor answers one command's calls. This system has none.
type Supervisor struct{}

// Start refuses.
func Start(Files, Config) (*Supervisor, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Supervisor) Close() {}

//go:build !linux

package stage

import (
	"fmt"
	"net/netip"
	"os"
	"runtime"

	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// Stage is a sandbox's first process. This system has none.
type Stage struct{}

// Open refuses.
func Open(_, _, _ *os.File) (*Stage, error) { return nil, Supported() }

// Supported says why no command can be confined here.
func Supported() error {
	return fmt.Errorf("%w: the sandbox needs Linux, and this is %s; use a Linux virtual machine, or WSL 2", ErrUnsupported, runtime.GOOS)
}

// Listener refuses.
func (*Stage) Listener() (*os.File, error) { return nil, ErrUnsupported }

// Start refuses.
func (*Stage) Start(*Spec, *os.File, func(supervisor.Files) error) error { return ErrUnsupported }

// Connect refuses.
func (*Stage) Connect(uint16) (*os.File, error) { return nil, ErrUnsupported }

// Bind refuses.
func (*Stage) Bind(netip.AddrPort, bool) (*os.File, error) { return nil, ErrUnsupported }

// Signal refuses.
func (*Stage) Signal(os.Signal) error { return ErrUnsupported }

// PassSignals does nothing.
func (*Stage) PassSignals() {}

// Wait refuses.
func (*Stage) Wait() (Exit, error) { return Exit{}, ErrUnsupported }

// Stop does nothing.
func (*Stage) Stop() {}

// Close does nothing.
func (*Stage) Close() {}

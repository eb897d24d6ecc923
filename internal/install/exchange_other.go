//go:build !linux && !darwin

package install

import (
	"errors"
	"os"
)

// exchange would swap two folders in one step, which this system cannot.
func exchange(string, string) error { return errors.ErrUnsupported }

// syncDisk would make a whole file system durable, which only Linux can.
func syncDisk(*os.File) error { return errors.ErrUnsupported }

package install

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// exchange swaps two folders in one step.
func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

// syncDisk would make a whole file system durable, which only Linux can.
func syncDisk(*os.File) error { return errors.ErrUnsupported }

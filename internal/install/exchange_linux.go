package install

import (
	"os"

	"golang.org/x/sys/unix"
)

// exchange swaps two folders in one step.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// syncDisk makes all that was written to a file's file system durable.
func syncDisk(file *os.File) error { return unix.Syncfs(int(file.Fd())) }

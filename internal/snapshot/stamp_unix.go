//go:build unix

package snapshot

import (
	"fmt"
	"io"

	"golang.org/x/sys/unix"
)

// stampFile writes what changes with a file. Unlike the time of its last write,
// the time of its last change cannot be set back.
func stampFile(w io.Writer, path string) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	fmt.Fprintln(w, err, stat.Ino, stat.Size, stat.Mode, stat.Ctim.Nano())
}

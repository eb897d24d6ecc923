//go:build unix

package snapshot

import (
	"fmt"
	"io"
	"time"

	"golang.org/x/sys/unix"
)

// StampFile writes what changes with a file. Unlike the time of its last write,
// the time of its last change cannot be set back.
// A link's stamp includes that of what it leads to now.
func StampFile(w io.Writer, path string) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	fmt.Fprintln(w, err, stat.Ino, stat.Size, stat.Mode, stat.Ctim.Nano())
	if stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		err = unix.Stat(path, &stat)
		fmt.Fprintln(w, err, stat.Ino, stat.Ctim.Nano())
	}
}

// ChangeTime returns when a file was last made or changed, which its writer cannot set. It is zero for a missing file.
func ChangeTime(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}

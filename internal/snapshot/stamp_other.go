//go:build !unix

package snapshot

import (
	"fmt"
	"io"
	"os"
	"time"
)

// StampFile writes what changes with a file.
func StampFile(w io.Writer, path string) {
	if info, err := os.Lstat(path); err == nil {
		fmt.Fprint(w, info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
	fmt.Fprintln(w)
}

// ChangeTime returns when a file was last changed. It is zero for a missing file.
func ChangeTime(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

//go:build !unix

package snapshot

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// StampFile writes what changes with a file.
func StampFile(w io.Writer, path string) {
	if info, err := os.Lstat(path); err == nil {
		fmt.Fprint(w, info.Size(), info.Mode(), info.ModTime().UnixNano())
		if !info.Mode().IsRegular() && !info.IsDir() { // a link may come to lead elsewhere
			target, _ := filepath.EvalSymlinks(path)
			fmt.Fprintf(w, "%q", target)
		}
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

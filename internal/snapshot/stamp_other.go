//go:build !unix

package snapshot

import (
	"fmt"
	"io"
	"os"
)

// stampFile writes what changes with a file.
func stampFile(w io.Writer, path string) {
	if info, err := os.Lstat(path); err == nil {
		fmt.Fprint(w, info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
	fmt.Fprintln(w)
}

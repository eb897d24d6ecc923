// Package hostfile reads an agent host's settings file, and replaces it after a backup.
package hostfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// maxSize is the size of the largest settings file, in bytes.
const maxSize = 1 << 20

// File is a settings file as it was read.
type File struct {
	Path string
	Text []byte
}

// Read takes a missing file for an empty one.
func Read(path string) (File, error) {
	f := File{Path: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return f, err
	case !info.Mode().IsRegular() || info.Size() > maxSize:
		return f, fmt.Errorf("%s is not a file of at most %d MiB", path, maxSize>>20)
	}
	if f.Text, err = os.ReadFile(path); bytes.IndexByte(f.Text, 0) >= 0 {
		return f, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8 and run this again", path)
	}
	return f, err
}

// Replace copies the old text to backup, writes the new, and describes each
// change. The file keeps its mode, and a link to it stays one.
func (f File) Replace(text []byte, backup, purpose string, dryRun bool) (changes []string, err error) {
	path, err := filepath.Abs(f.Path)
	if err != nil {
		return nil, err
	}
	target, err := paths.Resolve("/", path, false)
	if err != nil {
		return nil, err
	}
	if len(f.Text) > 0 {
		if changes = append(changes, "back up "+path+" as "+backup); !dryRun {
			err = durable.WriteFile(backup, f.Text)
		}
	}
	if err == nil && !dryRun {
		err = durable.WriteFile(target.Path, text)
	}
	if err != nil {
		return nil, err
	}
	return append(changes, "edit "+path+" to "+purpose), nil
}

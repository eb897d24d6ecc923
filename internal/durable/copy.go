package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// CopyFile makes a new file of at most the first size bytes of another, and its
// folder if need be. It does nothing if there is no file to copy.
func CopyFile(to, from string, size int64) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return Explain(err)
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return Explain(err)
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return Explain(err)
	}
	_, err = io.Copy(file, io.LimitReader(source, size))
	return Explain(errors.Join(err, file.Sync(), file.Close()))
}

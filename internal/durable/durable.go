// Package durable writes the private files of the home folder so that a crash
// leaves each one whole, finds damage in them, and locks them against other processes.
package durable

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile replaces the file, making its folder if need be. Once it returns,
// the new content survives a power cut.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = replace(path, data)
	}
	if err != nil {
		return Explain(fmt.Errorf("writing %s: %w", path, err))
	}
	return SyncDir(dir)
}

// SyncDir makes the folder's list of names durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a folder
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// Package durable writes the private files of the home folder so that a crash
// leaves each one whole, finds damage in them, and locks them against other processes.
package durable

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
)

// WriteFile replaces the file, making its folder if need be. Once it returns,
// the new content survives a power cut.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = maybe.WriteFile(path, data, 0o600)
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

// Lock waits until this caller alone holds the lock file, among goroutines and
// processes. The lock ends with unlock, or with the process.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, Explain(err)
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, Explain(fmt.Errorf("waiting for the lock %s: %w", path, err))
	}
	return func() { _ = lock.Close() }, nil
}

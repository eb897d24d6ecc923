// Package durable writes the private files of the home folder so that a crash
// leaves each one whole, finds damage in them, and locks them against other processes.
package durable

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// groupSize is how many files are open, and wait for the disk, at once.
const groupSize = 32

// WriteFile replaces the file, making its folder if need be. Once it returns,
// the new content survives a power cut.
func WriteFile(path string, data []byte) error {
	return WriteFiles(map[string][]byte{path: data})
}

// WriteFiles is [WriteFile] for each path. It is much faster, since the files wait for the disk together,
// and each folder is synced once. A crash or an error may leave any of them old and the others new.
func WriteFiles(files map[string][]byte) error {
	dirs := map[string]bool{}
	for path := range files {
		if dir := filepath.Dir(path); !dirs[dir] {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return writeError(path, err)
			}
			dirs[dir] = true
		}
	}
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(files)), groupSize) {
		if err := replace(paths, files); err != nil {
			return err
		}
	}
	for group := range slices.Chunk(slices.Collect(maps.Keys(dirs)), groupSize) {
		if err := inParallel(group, SyncDir); err != nil {
			return err
		}
	}
	return nil
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return Explain(fmt.Errorf("writing %s: %w", path, err))
}

// inParallel returns the error of the first path whose job fails.
func inParallel(paths []string, job func(path string) error) error {
	errs := make([]error, len(paths))
	var jobs sync.WaitGroup
	for i, path := range paths {
		jobs.Go(func() { errs[i] = job(path) })
	}
	jobs.Wait()
	return cmp.Or(errs...)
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

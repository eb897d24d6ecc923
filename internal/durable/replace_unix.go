//go:build !windows

package durable

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replace writes beside each of the files at the paths, syncs them all, and then renames them.
func replace(paths []string, files map[string][]byte) error {
	pending := map[string]*renameio.PendingFile{}
	defer func() {
		for _, file := range pending {
			_ = file.Cleanup() // only after an error, which is the one to report
		}
	}()
	for _, path := range paths {
		// Left to choose a temporary folder, the library would try one out with two more files each time.
		file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600), renameio.WithExistingPermissions())
		if err == nil {
			pending[path] = file
			_, err = file.Write(files[path])
		}
		if err != nil {
			return writeError(path, err)
		}
	}
	if err := inParallel(paths, func(path string) error { return writeError(path, pending[path].Sync()) }); err != nil {
		return err
	}
	for _, path := range paths {
		err := pending[path].Close()
		if err == nil {
			err = os.Rename(pending[path].Name(), path)
		}
		if err != nil {
			return writeError(path, err)
		}
		delete(pending, path)
	}
	return nil
}

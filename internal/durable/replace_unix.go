//go:build !windows

package durable

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replace writes beside the file, and renames. Left to choose a temporary folder, the
// library would try one out with two more files each time.
func replace(path string, data []byte) error {
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Check reads every pin, snapshot, manifest and install of the home, whatever its
// network, and returns an error for each that cannot be used.
func (s *Store) Check() (faults []error) {
	for _, kind := range []struct {
		pattern string
		read    func(path string) error
	}{
		{"pins/*/*.json", failureOf(readPin)},
		{"pins/*/revoked/*.json", failureOf(readRevoked)},
		{"snapshots/*/*.json", failureOf(readSnapshot)},
		{"manifests/*.json", failureOf(readManifest)},
		{"installs/authored/*.json", failureOf(readAuthored)},
		{"gists/*.json", failureOf(readGists)},
		{"team/known/??.json", failureOf(readKnownPart)},
		{"team/known/index.json", func(string) error { _, err := s.KnownIndex(); return err }},
		{"team/blocked/*.json", failureOf(readBlocked)},
		{"installs/folders/*.json", failureOf(readInstallFile)},
	} {
		files, _ := fs.Glob(os.DirFS(string(s.home)), kind.pattern) // the patterns are sound
		for _, file := range files {
			if err := kind.read(s.home.Path(filepath.FromSlash(file))); err != nil {
				faults = append(faults, err)
			}
		}
	}
	return faults
}

func failureOf[T any](read func(string) (T, error)) func(string) error {
	return func(path string) error { _, err := read(path); return err }
}

package snapshot

import (
	"os"
	"path/filepath"
)

// A process that does not use the network leaves an empty file locks/wanted/NAME@HASH
// for each version that it waits for.

func (s *Store) wantedDir() string { return s.home.Path("locks", "wanted") }

// Want asks the next refresh to confirm a version. If that cannot be noted, the version stays unconfirmed.
func (s *Store) Want(ref Ref) {
	if os.MkdirAll(s.wantedDir(), 0o700) == nil {
		_ = os.WriteFile(filepath.Join(s.wantedDir(), ref.String()), nil, 0o600)
	}
}

// TakeWanted returns the chosen ones of the versions that have been asked for, and leaves the others.
func (s *Store) TakeWanted(chosen func(Ref) bool) (refs []Ref) {
	files, _ := os.ReadDir(s.wantedDir()) // there may be none
	for _, file := range files {
		if ref, err := ParseRef(file.Name(), ""); err == nil && chosen(ref) && os.Remove(filepath.Join(s.wantedDir(), file.Name())) == nil {
			refs = append(refs, ref)
		}
	}
	return refs
}

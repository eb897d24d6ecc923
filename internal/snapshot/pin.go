package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

const pinFormat = 1

// Pin is what one home remembers of a name, on one deployment of the registry.
// The zero Pin is a name not seen before.
type Pin struct {
	ChainID  uint64       `json:"chainId"`
	Registry string       `json:"registry"`
	Entry    storage.Hash `json:"entry"`
	// Publisher created the entry, and with the name identifies it.
	Publisher string `json:"publisher"`
	// Version and Hash are in force for the bare name. They are zero until it is used.
	Version uint32       `json:"version"`
	Hash    storage.Hash `json:"manifestHash"`
	// Held is set once the skill is installed. Version then moves only by update.
	Held bool `json:"held,omitempty"`
	// Seen is the highest version that ENS has pointed at.
	Seen uint32 `json:"seen"`
	// Folder is where this home last published the skill from.
	Folder string `json:"folder,omitempty"`
}

func (s *Store) pinPath(deployment storage.Hash, name string) string {
	return s.home.Path("pins", deployment.String(), name+".json")
}

// Pin returns what this home remembers of a name.
func (s *Store) Pin(deployment storage.Hash, name string) (Pin, error) {
	return readPin(s.pinPath(deployment, name))
}

func readPin(path string) (pin Pin, _ error) {
	err := durable.ReadJSON(path, pinFormat, &pin)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Pin{}, nil
	case err == nil && pin.Entry.IsZero():
		err = durable.Damaged(path, "it names no entry")
	case err == nil:
		return pin, nil
	}
	name := strings.TrimSuffix(filepath.Base(path), ".json")
	return Pin{}, durable.IfDamaged(err, "to trust the name afresh, run `clawguard update --accept-publisher "+name+"`")
}

// Pinned returns the names that have a pin, in order.
func (s *Store) Pinned(deployment storage.Hash) ([]string, error) {
	names, err := fs.Glob(os.DirFS(s.home.Path("pins", deployment.String())), "*.json")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".json")
	}
	return names, err
}

// Names returns the names that have a pin on any deployment. One may come twice.
func (s *Store) Names() []string {
	names, _ := fs.Glob(os.DirFS(s.home.Path("pins")), "*/*.json") // the pattern is sound
	for i, name := range names {
		_, file, _ := strings.Cut(name, "/")
		names[i] = strings.TrimSuffix(file, ".json")
	}
	return names
}

// hasPin reports whether a name has a pin on any deployment.
func (s *Store) hasPin(name string) bool {
	pins, _ := fs.Glob(os.DirFS(s.home.Path("pins")), "*/"+name+".json") // a name holds no wildcard
	return pins != nil
}

// WritePin replaces what this home remembers of a name.
func (s *Store) WritePin(deployment storage.Hash, name string, pin Pin) error {
	return s.WritePins(deployment, map[string]Pin{name: pin})
}

// WritePins is [Store.WritePin] for many names at once.
func (s *Store) WritePins(deployment storage.Hash, byName map[string]Pin) error {
	files := map[string]Pin{}
	for name, pin := range byName {
		files[s.pinPath(deployment, name)] = pin
	}
	return durable.WriteEachJSON(pinFormat, files)
}

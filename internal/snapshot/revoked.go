package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

const revokedFormat = 1

// Revoked is every revocation of one entry that a home has seen in the registry.
// Those are permanent, so an endpoint that lags cannot take one back.
type Revoked struct {
	Through uint32         `json:"through"`
	Hashes  []storage.Hash `json:"hashes"`
}

func (s *Store) revokedPath(deployment, entry storage.Hash) string {
	return s.home.Path("pins", deployment.String(), "revoked", entry.String()+".json")
}

// Revoked returns what this home has seen revoked of an entry.
func (s *Store) Revoked(deployment, entry storage.Hash) (Revoked, error) {
	return readRevoked(s.revokedPath(deployment, entry))
}

func readRevoked(path string) (seen Revoked, _ error) {
	if err := durable.ReadJSON(path, revokedFormat, &seen); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Revoked{}, durable.IfDamaged(err, "delete it, and the revocations are read from the registry again")
	}
	return seen, nil
}

// WriteRevoked replaces it.
func (s *Store) WriteRevoked(deployment, entry storage.Hash, seen Revoked) error {
	return durable.WriteJSON(s.revokedPath(deployment, entry), revokedFormat, seen)
}

// Recognisable returns the versions, of skills with an id, that a copy of their files is
// held to: those that are revoked, and those that are installed. A folder
// from which this home has published is its author's, and is held only to the first.
func (s *Store) Recognisable(id, dir string) (revoked, installed []Ref, err error) {
	var authored bool
	pins, _ := fs.Glob(os.DirFS(s.home.Path("pins")), "*/"+id+".*.json") // an id holds no wildcard
	for _, file := range pins {
		deployment, name, _ := strings.Cut(strings.TrimSuffix(file, ".json"), "/")
		pin, err := readPin(s.home.Path("pins", file))
		if err != nil {
			return nil, nil, err
		}
		seen, err := readRevoked(s.home.Path("pins", deployment, "revoked", pin.Entry.String()+".json"))
		if err != nil {
			return nil, nil, err
		}
		authored = authored || pin.Folder == dir
		hashes := seen.Hashes
		answers, _ := os.ReadDir(s.home.Path("snapshots", name)) // they are a cache, and may be gone
		for _, answer := range answers {
			if snap, err := readSnapshot(s.home.Path("snapshots", name, answer.Name())); err == nil && snap.Version != 0 && snap.Version <= seen.Through {
				hashes = append(hashes, snap.Hash)
			}
		}
		if pin.Version != 0 && pin.Version <= seen.Through {
			hashes = append(hashes, pin.Hash)
		}
		for _, hash := range hashes {
			revoked = append(revoked, Ref{Name: name, Hash: hash})
		}
	}
	installs, err := s.Installed(id)
	for _, install := range installs {
		if !install.Linked && !authored {
			installed = append(installed, Ref{Name: install.Name, Hash: install.Hash})
		}
	}
	return revoked, installed, err
}

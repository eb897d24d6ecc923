package snapshot

import (
	"errors"
	"io/fs"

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

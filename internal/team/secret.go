package team

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"github.com/clawguard/clawguard/storage"
)

// Secret gives a machine, or an invitation, both its signing key and its bearer token. The hub
// sees only the token, so it can sign nothing in a member's name.
type Secret struct {
	Seed storage.Hash `json:"seed"`
}

// NewSecret returns a random secret.
func NewSecret() (s Secret) {
	rand.Read(s.Seed[:])
	return s
}

// Key returns its public key.
func (s Secret) Key() storage.Hash {
	return storage.Hash(ed25519.NewKeyFromSeed(s.Seed[:]).Public().(ed25519.PublicKey))
}

// Sign signs a text, which must start with a line that says what kind of text it is.
func (s Secret) Sign(text []byte) []byte {
	return ed25519.Sign(ed25519.NewKeyFromSeed(s.Seed[:]), text)
}

// Token returns its bearer token.
func (s Secret) Token() string {
	sum := sha256.Sum256(append([]byte("clawguard team token\n"), s.Seed[:]...))
	return hex.EncodeToString(sum[:])
}

// TokenHash is how the history names a bearer token.
func TokenHash(token string) storage.Hash { return sha256.Sum256([]byte(token)) }

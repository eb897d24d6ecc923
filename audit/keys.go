package audit

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"os"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
	"golang.org/x/mod/sumdb/note"
)

// keys is the content of keys.json, which the first seal makes.
type keys struct {
	// Signing is the Ed25519 seed that signs checkpoints.
	Signing storage.Hash `json:"signing"`
	// Digest is the HMAC key of redacted values.
	Digest storage.Hash `json:"digest"`
}

// readKeys returns the keys of the tree with the given head.
func (l *Log) readKeys(sealed head) (keys, error) {
	var k keys
	path := l.path(keysFile)
	if err := durable.ReadJSON(path, format, &k); errors.Is(err, os.ErrNotExist) {
		return keys{}, &durable.Fault{Err: err, Remedy: remedy(path)}
	} else if err != nil {
		return keys{}, durable.IfDamaged(err, remedy(path))
	}
	if k.Signing.IsZero() || k.Digest.IsZero() || sealed.Size > 0 && k.id() != sealed.ID ||
		!sealed.Fingerprint.IsZero() && k.fingerprint() != sealed.Fingerprint {
		return keys{}, damaged(path, "does not hold this log's keys")
	}
	return k, nil
}

// ensureKeys is readKeys that makes the keys of a new tree. The caller holds the
// tree's lock.
func (l *Log) ensureKeys(sealed head) (keys, error) {
	k, err := l.readKeys(sealed)
	if sealed.Size > 0 || !errors.Is(err, os.ErrNotExist) || l.afterLastLeaf() > 0 {
		return k, err
	}
	rand.Read(k.Signing[:])
	rand.Read(k.Digest[:])
	return k, durable.WriteJSON(l.path(keysFile), format, k)
}

// id returns the log's id, which is its Ed25519 public key.
func (k keys) id() storage.Hash {
	return storage.Hash(ed25519.NewKeyFromSeed(k.Signing[:]).Public().(ed25519.PublicKey))
}

// fingerprint is the SHA-256 of the digest key, which it does not give away.
func (k keys) fingerprint() storage.Hash { return sha256.Sum256(k.Digest[:]) }

// Replaces reports whether the folder is empty, or holds another log than the one
// with that id.
func (l *Log) Replaces(id storage.Hash) bool {
	sealed, _ := l.readHead() // without a head, the keys tell
	k, err := l.readKeys(sealed)
	if errors.Is(err, os.ErrNotExist) {
		size, err := l.Size()
		return err == nil && size == 0 && l.afterLastLeaf() == 0
	}
	return err == nil && k.id() != id
}

func (k keys) signer(name string) (note.Signer, error) {
	secret, _, err := note.GenerateKey(bytes.NewReader(k.Signing[:]), name)
	if err != nil {
		return nil, err
	}
	return note.NewSigner(secret)
}

// ID returns the log's id, which is the public key of its checkpoints. It makes
// the keys if the log has none yet.
func (l *Log) ID(ctx context.Context) (storage.Hash, error) {
	sealed, err := l.readHead()
	if err != nil || sealed.Size > 0 {
		return sealed.ID, err
	}
	if k, err := l.readKeys(sealed); err == nil {
		return k.id(), nil
	}
	t, err := l.openTree(ctx)
	if err != nil {
		return storage.Hash{}, err
	}
	defer t.close()
	return t.keys.id(), nil
}

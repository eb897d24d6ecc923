// Package storage names bytes by their content and keeps them in a store.
//
// A store is never trusted. Write through [Store.Put], and read through
// [Fetch], which checks what the store returns against the [Ref].
package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage/internal/merkle"
)

var (
	// ErrNotFound means that a store does not hold the file.
	ErrNotFound = errors.New("not in storage")
	// ErrTampered means that a store returned other bytes than were asked for.
	ErrTampered = errors.New("storage returned altered bytes")
	// ErrUnreachable means that nobody answered. An answer that is wrong, or an
	// error, is not this.
	ErrUnreachable = errors.New("no answer from storage")
	// ErrEmpty means that a file has no bytes, which 0G cannot store.
	ErrEmpty = errors.New("an empty file cannot be stored")
)

// Ref names one stored file. A 0G root does not fix a file's length, so the
// size and the SHA-256 travel with it.
type Ref struct {
	Root   Hash  `json:"root"`
	SHA256 Hash  `json:"sha256"`
	Size   int64 `json:"size"`
}

// Name returns ROOT.SIZE, under which a folder, a bucket or a hub keeps the file.
func (r Ref) Name() string { return fmt.Sprintf("%s.%d", r.Root, r.Size) }

// ParseName reads what [Ref.Name] writes, which has no SHA-256.
func ParseName(name string) (ref Ref, ok bool) {
	root, size, _ := strings.Cut(name, ".")
	ref.Root, _ = ParseHash(root) // any fault shows in the comparison below
	ref.Size, _ = strconv.ParseInt(size, 10, 64)
	return ref, ref.Size >= 0 && name == ref.Name()
}

// RefOf returns the name that data has in every store.
func RefOf(data []byte) Ref {
	return Ref{Root: rootOf(data), SHA256: sha256.Sum256(data), Size: int64(len(data))}
}

// rootOf returns the 0G Storage root of data, or the zero hash if it is empty.
func rootOf(data []byte) Hash {
	if len(data) == 0 {
		return Hash{}
	}
	return merkle.NewTree(data).Root()
}

// Store is a content-addressed store.
type Store interface {
	// Put durably stores the files and returns their names, in order. A file
	// that is already there whole costs nothing; a damaged one is restored.
	Put(ctx context.Context, files ...[]byte) ([]Ref, error)
	// Open returns whatever the store holds under ref, unchecked. The reader
	// must fail once ctx is done. A ref with no Size asks for a file of any size
	// under its root.
	Open(ctx context.Context, ref Ref) (io.ReadCloser, error)
}

// Fetch returns the file that ref names, after checking its size, SHA-256 and
// root. It reads at most one byte more than ref.Size, which may be up to 512 MiB.
func Fetch(ctx context.Context, store Store, ref Ref) ([]byte, error) {
	if ref.Size <= 0 || ref.Size > limits.MaxStoredSize {
		return nil, fmt.Errorf("%w: %s is said to have %d bytes, outside 1 to %d", ErrTampered, ref.Root, ref.Size, limits.MaxStoredSize)
	}
	data, err := read(ctx, store, ref, ref.Size+1)
	if err != nil {
		return nil, err
	}
	switch got := RefOf(data); {
	case got.Size != ref.Size:
		return nil, fmt.Errorf("%w: %s does not have %d bytes", ErrTampered, ref.Root, ref.Size)
	case got.SHA256 != ref.SHA256:
		return nil, fmt.Errorf("%w: the SHA-256 of %s is %s, not %s", ErrTampered, ref.Root, got.SHA256, ref.SHA256)
	case got.Root != ref.Root:
		return nil, fmt.Errorf("%w: the bytes under %s have the root %s", ErrTampered, ref.Root, got.Root)
	}
	return data, nil
}

// FetchByRoot returns the file under a root, of at most limit bytes and 16 MiB,
// where its size and SHA-256 are not known. The root is checked, which fixes
// everything but the number of zero bytes at the end.
func FetchByRoot(ctx context.Context, store Store, root Hash, limit int64) ([]byte, error) {
	limit = min(limit, limits.MaxSizeByRoot)
	data, err := read(ctx, store, Ref{Root: root}, limit+1)
	switch {
	case err != nil:
		return nil, err
	case int64(len(data)) > limit:
		return nil, fmt.Errorf("%w: %s has more than the %d bytes that it may have", ErrTampered, root, limit)
	case len(data) == 0 || rootOf(data) != root:
		return nil, fmt.Errorf("%w: the bytes under %s have another root", ErrTampered, root)
	}
	return data, nil
}

func read(ctx context.Context, store Store, ref Ref, most int64) ([]byte, error) {
	body, err := store.Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data := bytes.NewBuffer(make([]byte, 0, ref.Size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(body, most)); err != nil {
		return nil, fmt.Errorf("reading %s from storage: %w", ref.Root, err)
	}
	return data.Bytes(), nil
}

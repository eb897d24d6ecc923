package snapshot

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const blockedFormat = 1

// Blocked lists files that an admin has revoked, though they were never published. It is all that the
// hub gets of them. A home keeps it in team/blocked/HASH.json.
type Blocked struct {
	Format int `json:"format"`
	// Files has no hash for what has no contents of its own, such as a link out of the skill.
	Files []manifest.File `json:"files"`
}

// EncodeBlocked returns the list of some files.
func EncodeBlocked(contents []manifest.Content) ([]byte, error) {
	list := Blocked{Format: blockedFormat}
	for _, c := range contents {
		file := manifest.File{Path: c.Path}
		if c.Fault == nil {
			file.Size, file.SHA256, file.Gist = int64(len(c.Data)), sha256.Sum256(c.Data), marks.Gist(c.Path, c.Data)
		}
		list.Files = append(list.Files, file)
	}
	data, err := json.Marshal(list)
	if err == nil {
		_, err = DecodeBlocked(data)
	}
	return data, err
}

// DecodeBlocked reads one.
func DecodeBlocked(data []byte) (list Blocked, _ error) {
	if len(data) > limits.MaxManifestSize {
		return list, fmt.Errorf("the list of revoked files has %d bytes, over the limit of %d", len(data), limits.MaxManifestSize)
	}
	err := json.Unmarshal(data, &list)
	switch {
	case list.Format > blockedFormat:
		return list, fmt.Errorf("a list of revoked files was %w", durable.ErrNewerFormat)
	case err != nil:
		return list, fmt.Errorf("a list of revoked files cannot be read: %w", err)
	case len(list.Files) == 0 || len(list.Files) > limits.MaxFiles:
		return list, fmt.Errorf("a list of revoked files must have 1 to %d, and has %d", limits.MaxFiles, len(list.Files))
	}
	return list, nil
}

func (s *Store) blockedPath(hash storage.Hash) string {
	return s.team().File("blocked", hash.String()+".json")
}

// Blocked returns the list with a hash, after checking that.
func (s *Store) Blocked(hash storage.Hash) (Blocked, error) { return readBlocked(s.blockedPath(hash)) }

func readBlocked(path string) (Blocked, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Blocked{}, durable.Explain(err)
	}
	if storage.Hash(sha256.Sum256(data)).String()+".json" != filepath.Base(path) {
		return Blocked{}, durable.IfDamaged(durable.Damaged(path, "it no longer has that hash"), refetch)
	}
	return DecodeBlocked(data)
}

// AreIn reports whether a folder holds all of the files, with or without installers' marks. It may hold others too.
func (b Blocked) AreIn(dir string) bool {
	return !slices.ContainsFunc(b.Files, func(want manifest.File) bool { return !isIn(dir, want) })
}

func isIn(dir string, want manifest.File) bool {
	path := filepath.Join(dir, want.Path)
	if !filepath.IsLocal(want.Path) {
		return false
	} else if want.SHA256.IsZero() {
		_, err := os.Lstat(path)
		return err == nil
	}
	data, err := limits.ReadFile(os.OpenFile, path, int(min(max(want.Size, marks.MaxSize), limits.MaxArchiveSize)))
	return err == nil && marks.Alike(want.Path, data, want.SHA256, want.Gist)
}

package snapshot

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// CheckCopy returns [ErrTampered] unless dir holds the files of the named skill's manifest,
// with no more than installers' marks. It first deletes the caches that Python would run in place of
// the pinned source.
func (s *Store) CheckCopy(name string, m *manifest.Manifest, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Refuse(ErrTampered, "the folder of %s cannot be read: %s", name, err)
	}
	defer root.Close()
	for _, file := range m.Files {
		if strings.HasSuffix(file.Path, ".py") {
			_ = root.RemoveAll(path.Join(path.Dir(file.Path), "__pycache__")) // one that stays is an added file
		}
	}
	changes, err := s.Changes(name, m, dir)
	if err != nil || len(changes) == 0 {
		return err
	}
	if s.isAuthors(name, dir) {
		return Refuse(ErrTampered, "the skill in %s has changed since you published it: %.200q is %s; `clawguard diff` on that folder shows the edits, `clawguard publish` makes them the next version, and `clawguard add --link` lets you work on it unchecked",
			dir, changes[0].Path, changes[0].Kind)
	}
	if changes[0].IsLitter() { // no pin can hold it, so nothing else would help
		return Refuse(ErrTampered, "the skill in %s holds %.200q, which is not one of its files; delete that", dir, changes[0].Path)
	}
	if IsAdopted(name) {
		return Refuse(ErrTampered, "the skill in %s has changed since you adopted it: %.200q is %s; `clawguard adopt` on that folder shows the difference, and accepts it if you agree",
			dir, changes[0].Path, changes[0].Kind)
	}
	return Refuse(ErrTampered, "the skill in %s is not the installed %s: %.200q is %s; `clawguard diff` on that folder shows the edits, and to undo them, move the folder away and run `clawguard add %[2]s`",
		dir, name, changes[0].Path, changes[0].Kind)
}

// RecheckCopy is [Store.CheckCopy], but reads no file while all are as they were when they last
// matched. It keeps their state in stamp, with that of their folders, which an added file changes.
func (s *Store) RecheckCopy(name string, m *manifest.Manifest, dir string, stamp *storage.Hash) error {
	sum, seen := sha256.New(), map[string]bool{}
	sum.Write(m.Archive.SHA256[:]) // the same files do not match another version
	for _, file := range m.Files {
		for part := file.Path; !seen[part]; part = path.Dir(part) {
			seen[part] = true
			StampFile(sum, filepath.Join(dir, part))
		}
	}
	if storage.Hash(sum.Sum(nil)) == *stamp {
		return nil
	}
	// A mark that has passed could be edited in place. A copy with none adds nothing here, and so ends above next time.
	if !s.isAuthors(name, dir) {
		stampUnpinned(sum, dir, m, seen)
	}
	// The stamp is from before the check, so that an edit during it shows next time.
	if now := storage.Hash(sum.Sum(nil)); now != *stamp {
		if err := s.CheckCopy(name, m, dir); err != nil {
			return err
		}
		*stamp = now
	}
	return nil
}

// stampUnpinned writes the state of the files and folders in a copy that are neither pinned nor generated.
func stampUnpinned(w io.Writer, dir string, m *manifest.Manifest, pinned map[string]bool) {
	visits := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(p string, entry fs.DirEntry, err error) error {
		switch visits++; {
		case visits > limits.MaxFolderVisits: // the check refuses it
			return fs.SkipAll
		case err == nil && entry.IsDir() && (p == ".git" || slices.Contains(m.Generated, p)):
			return fs.SkipDir
		case !pinned[p]:
			StampFile(w, filepath.Join(dir, p))
		}
		return nil
	})
}

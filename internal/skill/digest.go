package skill

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// maxDigestedFiles is how many files a skill may have, for the user's grants to follow them.
const maxDigestedFiles = 100_000

// leftOut are what tools add to a skill's folder in the course of using it.
var leftOut = []string{".git", "__pycache__", ".DS_Store", "Thumbs.db", "node_modules", ".venv"}

// GrantID is the id under which its grants are kept. Adopting it does not change that.
func (l *Loaded) GrantID() string { return snapshot.IDFor(l.ID) }

// Version returns the state of a loaded skill's files, under which the user's grants are kept.
// It keeps their digest in l, and reads them again only once one has changed.
func (l *Loaded) Version() (grants.Version, error) {
	v := grants.Version{ID: l.GrantID(), Dir: l.Dir}
	if l.Linked {
		return v, nil
	}
	var files []string
	stamp := sha256.New()
	err := filepath.WalkDir(l.Dir, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file != l.Dir && slices.Contains(leftOut, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case len(files) == maxDigestedFiles:
			return fmt.Errorf("it has more than %d files", maxDigestedFiles)
		case !entry.IsDir() && !slices.Contains(leftOut, entry.Name()) && !snapshot.IsHostNote(l.Dir, strings.TrimPrefix(filepath.ToSlash(file[len(l.Dir):]), "/")):
			files = append(files, file)
			fmt.Fprintf(stamp, "%q", file)
			snapshot.StampFile(stamp, file)
		}
		return nil
	})
	if now := storage.Hash(stamp.Sum(nil)); err == nil && now != l.DigestStamp {
		if l.Digest, err = digestOf(l.Dir, files); err == nil {
			l.DigestStamp = now
		}
	}
	if err != nil {
		return v, fmt.Errorf("the files of the skill %s cannot be read: %w", l.ID, err)
	}
	v.Digest = l.Digest
	return v, nil
}

// digestOf hashes a line for each file: its quoted path, and the SHA-256 of its bytes or the quoted target of a link.
func digestOf(dir string, files []string) (storage.Hash, error) {
	all := sha256.New()
	for _, file := range files {
		fmt.Fprintf(all, "%q ", filepath.ToSlash(file[len(dir):]))
		if target, err := os.Readlink(file); err == nil {
			fmt.Fprintf(all, "%q\n", target)
			continue
		}
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return storage.Hash{}, fmt.Errorf("%s is not a regular file", file)
		}
		content, err := os.Open(file)
		if err != nil {
			return storage.Hash{}, err
		}
		one := sha256.New()
		_, err = io.Copy(one, content)
		if content.Close(); err != nil {
			return storage.Hash{}, err
		}
		fmt.Fprintf(all, "%x\n", one.Sum(nil))
	}
	return storage.Hash(all.Sum(nil)), nil
}

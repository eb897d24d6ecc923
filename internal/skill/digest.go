package skill

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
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
		if l.Digest, l.BareDigest, err = digestOf(l.Dir, files); err == nil {
			l.DigestStamp = now
		}
	}
	if err != nil {
		return v, fmt.Errorf("the files of the skill %s cannot be read: %w", l.ID, err)
	}
	v.Digest, v.BareDigest = l.Digest, l.BareDigest
	return v, nil
}

// digestOf hashes a line for each file but those that installers add: its quoted path, and the SHA-256 of
// its bytes without their marks, or the quoted target of a link. Bare is as in [grants.Version].
func digestOf(dir string, files []string) (digest, bare storage.Hash, _ error) {
	all, withoutLocks := sha256.New(), sha256.New()
	for _, file := range files {
		content, isMark, err := describeFile(dir, file)
		if err != nil {
			return digest, bare, err
		}
		line := fmt.Appendf(nil, "%q %s\n", filepath.ToSlash(file[len(dir):]), content)
		if !isMark {
			withoutLocks.Write(line)
		}
		if !isMark || marks.IsNpmLock(filepath.ToSlash(file)) {
			all.Write(line)
		}
	}
	if digest, bare = storage.Hash(all.Sum(nil)), storage.Hash(withoutLocks.Sum(nil)); bare == digest {
		bare = storage.Hash{}
	}
	return digest, bare, nil
}

func describeFile(dir, file string) (content string, isMark bool, _ error) {
	if target, err := os.Readlink(file); err == nil {
		return strconv.Quote(target), false, nil
	}
	p := strings.TrimPrefix(filepath.ToSlash(file[len(dir):]), "/")
	opened, err := limits.OpenRegular(os.OpenFile, file)
	if err != nil {
		return "", false, err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, marks.MaxSize))
	if err != nil {
		return "", false, err
	}
	if len(data) < marks.MaxSize {
		return fmt.Sprintf("%x", sha256.Sum256(marks.Plain(p, data))), marks.IsAdded(p, data, marks.ReaderIn(dir)), nil
	}
	sum := sha256.New()
	_, err = io.Copy(sum, io.MultiReader(bytes.NewReader(data), opened))
	return fmt.Sprintf("%x", sum.Sum(nil)), false, err
}

package skill

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// LockAbove returns the nearest lock file that lists a folder, or nil if none does.
// The folder's parent must have no link in it.
func LockAbove(dir string) (*Lock, error) {
	for checkout, last := filepath.Dir(dir), ""; checkout != last; checkout, last = filepath.Dir(checkout), checkout {
		// A lock file that is broken, as during a merge, stands in the way only of the skills that it names.
		text, err := readLockText(filepath.Join(checkout, LockFile))
		if errors.Is(err, os.ErrNotExist) || err == nil && !bytes.Contains(text, []byte(filepath.Base(dir)+`"`)) {
			continue
		}
		if lock, err := ReadLock(checkout); err != nil || lock.Find(dir) >= 0 {
			return lock, err
		}
	}
	return nil, nil
}

// lockedPin returns the published version that a lock file has for a folder, under either of its paths.
// A skill from a source has no pin until it is added, but its files must be those that the lock file lists.
func lockedPin(written, resolved string) (snapshot.Ref, error) {
	parent, err := RealPath(filepath.Dir(written))
	if err != nil {
		return snapshot.Ref{}, err
	}
	if resolved, err = filepath.Abs(resolved); err != nil {
		return snapshot.Ref{}, err
	}
	for _, dir := range slices.Compact([]string{filepath.Join(parent, filepath.Base(written)), resolved}) {
		lock, err := LockAbove(dir)
		if err != nil {
			return snapshot.Ref{}, fmt.Errorf("the skill may be a pinned one, but %w", err)
		} else if lock == nil {
			continue
		}
		locked := lock.Skills[lock.Find(dir)]
		if !locked.IsPublished() && !locked.IsIn(resolved) {
			return snapshot.Ref{}, snapshot.Refuse(snapshot.ErrTampered,
				"the files in %s are not those that %s pins; move the folder away and run `clawguard add` in %s, or to use them as they are, `clawguard adopt` the folder",
				dir, LockFile, lock.Checkout)
		}
		return snapshot.Ref{Name: locked.Name, Hash: locked.Hash}, nil
	}
	return snapshot.Ref{}, nil
}

// IsIn reports whether a real folder can be read, and has the digest of this skill from a source.
func (s Locked) IsIn(dir string) bool {
	_, files, err := ReadCopy(dir)
	if err != nil || LockDigest(files) == s.Digest {
		return err == nil
	}
	// npm's lock file may be the author's, or else a mark.
	return s.Digest == LockDigest(slices.DeleteFunc(files, func(file manifest.Content) bool { return marks.IsAdded(file.Path, file.Data, marks.ReaderIn(dir)) }))
}

// ReadCopy returns the files of a real folder that adopting it would pin, and a manifest of them that grants nothing.
func ReadCopy(dir string) (m *manifest.Manifest, files []manifest.Content, _ error) {
	unread, err := Undeclared(dir, snapshot.IDFor(filepath.Base(dir)))
	if err != nil {
		return nil, nil, err
	}
	packed, err := unread.PackCopy(manifest.Origin{}, func(pinned []manifest.Content) (*manifest.Declaration, error) {
		files = pinned
		return &manifest.Declaration{}, nil
	})
	if err != nil {
		return nil, nil, err
	}
	return packed.Manifest, files, nil
}

// LockDigest is the SHA-256 of what sha256sum prints for the files, in order of path. So that it survives
// a git checkout on any system, it leaves out their modes, and undoes git's CRLF.
func LockDigest(files []manifest.Content) storage.Hash {
	all := sha256.New()
	for _, file := range files {
		fmt.Fprintf(all, "%x  %s\n", sha256.Sum256(marks.WithLF(file.Path, file.Data)), file.Path)
	}
	return storage.Hash(all.Sum(nil))
}

package snapshot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const checkedFormat = 1

// IsPlugin reports whether a manifest pins a whole plugin.
func IsPlugin(m *manifest.Manifest) bool { return m.Origin != nil && m.Origin.Plugin != "" }

// HasRecord reports, faster than [Store.InstalledAt], whether a folder with no link in it may be an install.
func (s *Store) HasRecord(dir string) bool {
	_, err := os.Lstat(s.installPath(installKey(dir)))
	return !errors.Is(err, fs.ErrNotExist)
}

// PinnedAt is [Store.InstalledAt], but a host may give each version of a plugin a new folder.
// For such a one, it returns the record of the last version that was adopted.
func (s *Store) PinnedAt(dir string) (last Install, found bool, err error) {
	if last, found, err = s.InstalledAt(dir); found || err != nil {
		return last, found, err
	}
	dir, _ = filepath.Abs(dir) // that has just worked
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	name := hosts.CachedName(dir)
	if name == "" {
		return Install{}, false, nil
	}
	installs, err := s.Installed(IDFor(name))
	for _, in := range installs {
		if IsAdopted(in.Name) && filepath.Dir(in.Dir) == filepath.Dir(dir) && in.Version >= last.Version {
			last, found = in, true
		}
	}
	return last, found, err
}

// checked is how a folder differed from a plugin's manifest, when Stamp was the state of its files.
type checked struct {
	Stamp   storage.Hash      `json:"stamp"`
	Changes []manifest.Change `json:"changes,omitempty"`
}

// PluginChanges returns how a folder differs from the named plugin's manifest. A plugin may be large, and is
// checked at the start of every chat, so the answer is kept under checked/ in the home until a file changes.
func (s *Store) PluginChanges(name string, m *manifest.Manifest, dir string) ([]manifest.Change, error) {
	file := s.home.Path("checked", installKey(m.Archive.SHA256.String()+dir)+".json")
	// The stamp is from before the check, so that an edit during it shows next time.
	last, now := checked{}, checked{Stamp: stampTree(m, dir)}
	if durable.ReadJSON(file, checkedFormat, &last) == nil && last.Stamp == now.Stamp {
		return last.Changes, nil
	}
	if err := s.CheckCopy(name, m, dir); err != nil {
		changes, unread := s.Changes(name, m, dir)
		if unread != nil {
			return nil, err
		}
		// Its hooks run beside the guard's, and may at once write again the caches that the check has deleted.
		now.Changes = slices.DeleteFunc(changes, manifest.Change.IsLitter)
	}
	_ = durable.WriteJSON(file, checkedFormat, now) // without it, the files are read again
	return now.Changes, nil
}

// stampTree returns the state of every file that a manifest could pin in a folder.
func stampTree(m *manifest.Manifest, dir string) storage.Hash {
	sum, visits := sha256.New(), 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch visits++; {
		case visits > limits.MaxFolderVisits:
			return fs.SkipAll // the comparison refuses such a folder
		case err != nil:
			fmt.Fprintln(sum, err)
		case entry.IsDir() && (path == ".git" || slices.Contains(m.Generated, path)):
			return fs.SkipDir
		case !entry.IsDir() && !IsHostNote(dir, path):
			fmt.Fprintf(sum, "%q", path)
			StampFile(sum, filepath.Join(dir, path))
		}
		return nil
	})
	fmt.Fprintln(sum, visits > limits.MaxFolderVisits)
	return storage.Hash(sum.Sum(nil))
}

// IsHostNote is [filename.IsHostNote] for a file in a folder.
func IsHostNote(dir, path string) bool {
	return filename.IsHostNote(path, func() ([]byte, bool) {
		text, err := limits.ReadFile(os.OpenFile, filepath.Join(dir, path), filename.MaxHostNote)
		return text, err == nil
	})
}

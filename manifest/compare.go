package manifest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// Change is one file that is not as a manifest pins it. The path of an added
// file is unchecked, and may hold any character.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
}

// IsLitter reports whether the change is a file that Python or a file manager leaves behind unasked.
func (c Change) IsLitter() bool {
	name := path.Base(c.Path)
	return c.Kind == Added && (strings.Contains("/"+c.Path, "/__pycache__/") || name == ".DS_Store" || name == "Thumbs.db")
}

// The kinds of [Change].
const (
	Changed = "changed"
	Missing = "missing"
	Added   = "added"
)

// CompareDir returns how an author's folder differs from m, in order of path.
// It passes over what packing leaves out, but obeys a .gitignore in the folder only
// if that is as m pins it. A pinned file that cannot be read counts as changed.
func (m *Manifest) CompareDir(dir string) ([]Change, error) { return m.compare(dir, false) }

// CompareCopy is [Manifest.CompareDir] for anyone else's copy, in which ignore
// rules hide nothing. It passes over only the generated folders, a .git at the top, and
// the marks that installers leave, such as other line ends or a dropped executable bit.
func (m *Manifest) CompareCopy(dir string) ([]Change, error) { return m.compare(dir, true) }

func (m *Manifest) compare(dir string, whole bool) ([]Change, error) {
	resolved, err := resolveDir(dir)
	if err != nil {
		return nil, fileProblem(dir, err)
	}
	f, err := openFolder(resolved, dir, m, whole)
	if err != nil {
		return nil, err
	}
	defer f.root.Close()
	found := make([]foundFile, len(f.members))
	err = f.each(func(i int, member member) error {
		want, pinned := f.pinned[member.path]
		found[i] = foundFile{member.path, pinned && f.matches(member, want)}
		return nil
	})
	list := changes(f.pinned, found)
	if whole {
		list = f.withoutMarks(m, list)
	}
	return list, err
}

func (f *folder) matches(m member, want File) bool {
	// Windows has no executable bit to compare.
	if m.fault != nil || m.info.Size() != want.Size || m.executable() != want.Executable && runtime.GOOS != "windows" {
		return false
	}
	file, err := limits.OpenRegular(f.root.OpenFile, m.path)
	if err != nil {
		return false
	}
	defer file.Close()
	return want.matches(file)
}

func (f File) matches(contents io.Reader) bool {
	sum := sha256.New()
	n, err := io.Copy(sum, io.LimitReader(contents, f.Size+1))
	return err == nil && n == f.Size && storage.Hash(sum.Sum(nil)) == f.SHA256
}

// CompareArchive returns how the files in a tar archive differ from m, in order
// of path. It returns neither changes nor an error only for the very archive
// that m names. Its errors wrap [storage.ErrTampered].
func (m *Manifest) CompareArchive(archive []byte) ([]Change, error) {
	entries, err := readTar(archive)
	if err != nil {
		return nil, fmt.Errorf("%w: the archive cannot be read: %w", storage.ErrTampered, err)
	}
	pinned := m.byPath()
	seen := make(map[string]bool, len(pinned))
	found := make([]foundFile, len(entries))
	for i, e := range entries {
		want, ok := pinned[e.Path]
		same := ok && !seen[e.Path] && e.kind == '0' && e.Executable == want.Executable && want.matches(bytes.NewReader(e.Data))
		found[i], seen[e.Path] = foundFile{e.Path, same}, true
	}
	list := changes(pinned, found)
	if len(list) == 0 && (int64(len(archive)) != m.Archive.Size || sha256.Sum256(archive) != m.Archive.SHA256) {
		return nil, fmt.Errorf("%w: the archive has the right files, but is not the one that the manifest names", storage.ErrTampered)
	}
	return list, nil
}

func (m *Manifest) byPath() map[string]File {
	files := make(map[string]File, len(m.Files))
	for _, f := range m.Files {
		files[f.Path] = f
	}
	return files
}

// foundFile is a file that exists, and whether it is as pinned.
type foundFile struct {
	path string
	same bool
}

func changes(pinned map[string]File, found []foundFile) []Change {
	var list []Change
	present := make(map[string]bool, len(found))
	for _, f := range found {
		present[f.path] = true
		if _, ok := pinned[f.path]; !ok {
			list = append(list, Change{f.path, Added})
		} else if !f.same {
			list = append(list, Change{f.path, Changed})
		}
	}
	for p := range pinned {
		if !present[p] {
			list = append(list, Change{p, Missing})
		}
	}
	slices.SortFunc(list, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(list)
}

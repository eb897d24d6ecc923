package search

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
)

// index is the files that a git checkout tracks.
type index struct {
	// top is the checkout's folder, with a final slash. names go on from there, and are sorted.
	top   string
	names []string
}

// Tracks reports whether a file is known to be in the index of the git checkout that holds it.
func (w *Walker) Tracks(file string) bool {
	x := w.indexOf(path.Dir(file) + "/")
	if x == nil {
		return false
	}
	_, found := slices.BinarySearch(x.names, file[len(x.top):])
	return found
}

// tracked is [walk.folder] for a search of what git tracks.
func (k *walk) tracked(x *index) error {
	if !k.spend(len(x.names)) {
		return errTooLarge
	}
	for _, name := range x.names {
		within, inside := strings.CutPrefix(name, k.root[len(x.top):])
		if inside && within != "" && k.Matters(x.top+name) && k.takes(ignores{}, "", within, false) {
			k.visit(File{Path: x.top + name, Within: within})
		}
	}
	return nil
}

// indexOf returns the index of the checkout that holds a folder, or nil if it cannot be read.
func (w *Walker) indexOf(dir string) *index {
	for dir != "" && !exists(dir+".git") {
		dir, _ = path.Split(strings.TrimSuffix(dir, "/"))
	}
	x, known := w.indexes[dir]
	if known || dir == "" {
		return x
	}
	file := checkout.GitDir(dir) + "/index"
	if !exists(file) && exists(path.Dir(file)+"/HEAD") {
		x = &index{top: dir} // nothing has been added yet
	}
	data, _ := w.read(file, checkout.MaxIndex)
	for _, hashSize := range []int{20, 32} {
		if names, ok := parseIndex(data, hashSize); ok && x == nil {
			x = &index{dir, names}
		}
	}
	if w.indexes == nil {
		w.indexes = map[string]*index{}
	}
	w.indexes[dir] = x
	return x
}

// parseIndex returns the paths in an index, by gitformat-index(5). It fails on one that
// does not list every file: a split index, or a sparse one.
func parseIndex(data string, hashSize int) (names []string, ok bool) {
	rest, ok := checkout.ScanIndex(data, hashSize, func(e checkout.Entry) bool {
		names = append(names, e.Name)
		return e.Name != "" && len(e.Name) < checkout.MaxLength && len(e.Name) == e.Length
	})
	if !ok {
		return nil, false
	}
	// An extension that a reader may not pass over starts with a small letter.
	for len(rest) >= 8+hashSize {
		size := checkout.Number(rest[4:])
		if rest[0] < 'A' || rest[0] > 'Z' || size < 0 || size > len(rest)-8 {
			return nil, false
		}
		rest = rest[8+size:]
	}
	return names, len(rest) == hashSize
}

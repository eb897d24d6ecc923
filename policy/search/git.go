package search

import (
	"encoding/binary"
	"path"
	"slices"
	"strings"
)

// maxIndex is the size of the largest index that is read.
const maxIndex = 256 << 20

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

// gitFolder returns where a checkout's index is or, if common, what its worktrees share.
func (w *Walker) gitFolder(top string, common bool) string {
	dir := top + ".git"
	follow := func(file, from string) {
		if text, ok := w.read(file, maxFile); ok {
			if dir = strings.TrimSpace(strings.TrimPrefix(text, "gitdir:")); !path.IsAbs(dir) {
				dir = from + dir
			}
		}
	}
	follow(dir, top)
	if common {
		follow(dir+"/commondir", dir+"/")
	}
	return dir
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
	file := w.gitFolder(dir, false) + "/index"
	if !exists(file) && exists(path.Dir(file)+"/HEAD") {
		x = &index{top: dir} // nothing has been added yet
	}
	data, _ := w.read(file, maxIndex)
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
	const (
		headerSize, statSize = 12, 40
		lengthBits, extended = 0xfff, 0x4000
	)
	number := func(text string) int { return int(binary.BigEndian.Uint32([]byte(text[:4]))) }
	if len(data) < headerSize || data[:4] != "DIRC" {
		return nil, false
	}
	version, count, rest := number(data[4:]), number(data[8:]), data[headerSize:]
	name := ""
	for range count {
		start := statSize + hashSize + 2
		if len(rest) < start+2 {
			return nil, false
		}
		flags := number(rest[start-4:]) & 0xffff
		if flags&extended != 0 {
			start += 2
		}
		kept := ""
		if version == 4 { // a name says how much of the one before to drop
			drop := -1
			for more := true; more && start < len(rest) && drop < len(name); start++ {
				drop, more = (drop+1)<<7|int(rest[start]&0x7f), rest[start]&0x80 != 0
			}
			if drop < 0 || drop > len(name) {
				return nil, false
			}
			kept = name[:len(name)-drop]
		}
		own, _, _ := strings.Cut(rest[start:], "\x00")
		end := start + len(own) + 1
		if version != 4 {
			end = (end + 7) &^ 7
		}
		name = kept + own
		if end > len(rest) || name == "" || len(name) >= lengthBits || len(name) != flags&lengthBits {
			return nil, false
		}
		names, rest = append(names, name), rest[end:]
	}
	// An extension that a reader may not pass over starts with a small letter.
	for len(rest) >= 8+hashSize {
		size := number(rest[4:])
		if rest[0] < 'A' || rest[0] > 'Z' || size < 0 || size > len(rest)-8 {
			return nil, false
		}
		rest = rest[8+size:]
	}
	return names, len(rest) == hashSize && version >= 2 && version <= 4
}

// Package checkout finds a git checkout and reads its index, without running git.
package checkout

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
)

// MaxIndex is the size of the largest index that is read.
const MaxIndex = 256 << 20

const maxPointer = 1 << 20

// Top returns the top of the checkout that a folder is in. If it is in none, it returns the folder.
func Top(dir string) (top string, found bool) {
	for top = filepath.Clean(dir); top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, true
		}
	}
	return dir, false
}

// GitDir returns the folder that holds a checkout's index. That of a linked worktree
// or a submodule is where its .git file leads.
func GitDir(top string) string {
	own := filepath.Join(top, ".git")
	return cmp.Or(Pointer(own), own)
}

// CommonDir returns the folder that all the worktrees of a checkout's repository share.
func CommonDir(top string) string {
	dir := GitDir(top)
	return cmp.Or(Pointer(filepath.Join(dir, "commondir")), dir)
}

// Pointer returns the real path that one of git's one-line files names: .git, gitdir
// or commondir. It returns "" if there is no such file, or if it leads nowhere.
func Pointer(file string) string {
	text, ok := ReadFile(file, maxPointer)
	if ok && filepath.Base(file) == ".git" {
		text, ok = strings.CutPrefix(text, "gitdir: ")
	}
	target := strings.TrimRight(text, "\r\n")
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(file) + "/" + target // not cleaned, as ".." may follow a link
	}
	target, _ = filepath.EvalSymlinks(target) // it is empty on an error
	return target
}

// ReadFile returns the text of a regular file of at most limit bytes. Anything may
// stand in a checkout, so it does not wait for a named pipe.
func ReadFile(name string, limit int64) (text string, ok bool) {
	data, err := limits.ReadFile(os.OpenFile, name, int(limit))
	return string(data), err == nil
}

// Entry is one file in an index. Length is that of its name, as its flags give it.
type Entry struct {
	Name, Hash string
	Length     int
}

// MaxLength is the [Entry.Length] of any name that is as long or longer.
const MaxLength = 0xfff

// ScanIndex passes each entry of an index to visit, until that returns false. If it gets to the
// end, it returns what follows the entries. The format is in git's gitformat-index(5).
func ScanIndex(index string, hashSize int, visit func(Entry) bool) (rest string, ok bool) {
	const headerSize, statSize, extended = 12, 40, 0x4000
	if len(index) < headerSize || !strings.HasPrefix(index, "DIRC") {
		return "", false
	}
	version, name := Number(index[4:]), ""
	rest = index[headerSize:]
	for range Number(index[8:]) {
		start := statSize + hashSize + 2
		if len(rest) < start+2 {
			return "", false
		}
		flags := Number(rest[start-4:])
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
				return "", false
			}
			kept = name[:len(name)-drop]
		}
		own, _, _ := strings.Cut(rest[start:], "\x00")
		end := start + len(own) + 1
		if version != 4 {
			end = (end + 7) &^ 7
		}
		name = kept + own
		if end > len(rest) || !visit(Entry{name, rest[statSize : statSize+hashSize], flags & MaxLength}) {
			return "", false
		}
		rest = rest[end:]
	}
	return rest, version >= 2 && version <= 4
}

// Number reads the four bytes that text starts with, as an index writes a number.
func Number(text string) int { return int(binary.BigEndian.Uint32([]byte(text[:4]))) }

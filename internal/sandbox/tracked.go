package sandbox

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/policy/action"
)

const (
	maxIndex   = 256 << 20
	maxTracked = 16 << 20
)

// projectSettings are the hosts' files that a project shares through git.
var projectSettings = []string{".claude/settings.json", ".codex/config.toml", ".codex/hooks.json", ".gemini/settings.json"}

// isTracked reports whether git may read a refused file, to compare it with its index. That
// shows nothing new if the file is unchanged, as the command can read the repository's copy.
//
// A command can write the index, so being listed there opens only a project's settings that hold no secret.
func (j *judge) isTracked(f supervisor.File) bool {
	a := j.access
	if _, changed := j.changedFiles.Load(f.Path); changed || !f.Mode.IsRegular() { // so that a command cannot go on guessing a file's text
		return false
	}
	project, folder := findGitFolder(f.Path)
	index := supervisor.File{Path: folder + "/index", Exists: true}
	if folder == "" || !a.plan.inWorkspace(project) || !a.read(index).granted() {
		return false
	}
	name := f.Path[len(project)+1:]
	entries, _ := readFile(index.Path, maxIndex) // one that cannot be read lists nothing
	text, ok := readFile(f.Path, maxTracked)
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(text), text)
	short, long := sha1.Sum(blob), sha256.Sum256(blob)
	for _, sum := range []string{string(short[:]), string(long[:])} {
		listed := findInIndex(entries, name, len(sum))
		isSettings := listed != "" && project != a.plan.home && slices.Contains(projectSettings, name) && a.ask(action.Read, f, true).granted()
		if ok && (listed == sum || isSettings && !holdsSecret(text)) {
			return true
		}
	}
	j.changedFiles.Store(f.Path, true)
	return false
}

// isInIndex reports whether the repository that holds a file tracks it.
func isInIndex(name string) bool {
	project, folder := findGitFolder(name)
	index, _ := readFile(folder+"/index", maxIndex) // one that cannot be read lists nothing
	name = name[len(project)+1:]
	return findInIndex(index, name, sha1.Size) != "" || findInIndex(index, name, sha256.Size) != ""
}

// findGitFolder returns the checkout that holds a file, and the folder with its index.
func findGitFolder(name string) (project, folder string) {
	for project = path.Dir(name); project != "/"; project = path.Dir(project) {
		if info, err := os.Lstat(project + "/.git"); err == nil && info.IsDir() {
			return project, project + "/.git"
		} else if err == nil {
			return project, readPointer(project+"/.git", "gitdir: ")
		}
	}
	return "", ""
}

// findInIndex returns the hash that an index of version 2, 3 or 4 has for a name, or "".
// The format is in git's gitformat-index(5).
func findInIndex(index, name string, hashSize int) string {
	const header, statSize, extended = 12, 40, 0x40
	if len(index) < header || !strings.HasPrefix(index, "DIRC") {
		return ""
	}
	compressed, rest := index[7] == 4, index[header:]
	var entry []byte
	for range binary.BigEndian.Uint32([]byte(index[8:header])) {
		at := statSize + hashSize + 2
		if len(rest) <= at+2 {
			return ""
		} else if rest[at-2]&extended != 0 {
			at += 2
		}
		dropped := len(entry)
		if compressed { // a number says how much of the last name to drop
			for dropped = int(rest[at] & 0x7f); rest[at]&0x80 != 0 && at+1 < len(rest) && dropped <= len(entry); at++ {
				dropped = (dropped+1)<<7 | int(rest[at+1]&0x7f)
			}
			at++
		}
		length := strings.IndexByte(rest[at:], 0)
		if length < 0 || dropped > len(entry) {
			return ""
		}
		entry = append(entry[:len(entry)-dropped], rest[at:at+length]...)
		if string(entry) == name {
			return rest[statSize : statSize+hashSize]
		}
		at += length + 1
		if !compressed {
			at = (at + 7) &^ 7
		}
		rest = rest[min(at, len(rest)):]
	}
	return ""
}

package sandbox

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

const maxTracked = 16 << 20

// projectSettings are the hosts' files that a project shares through git.
var projectSettings = all.Gather(func(h *hosts.Protected) []string { return h.InGit })

// isProjectSettings reports whether a file is one of those, and only its protection keeps it from being read.
func (a *access) isProjectSettings(f supervisor.File) bool {
	return slices.ContainsFunc(projectSettings, func(name string) bool { return strings.HasSuffix(f.Path, "/"+name) }) && a.ask(action.Read, f, true).granted()
}

// isTracked reports whether a refused file may be read because git tracks it. That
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
	entries, _ := readFile(index.Path, checkout.MaxIndex) // one that cannot be read lists nothing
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
	index, _ := readFile(folder+"/index", checkout.MaxIndex) // one that cannot be read lists nothing
	name = name[len(project)+1:]
	return findInIndex(index, name, sha1.Size) != "" || findInIndex(index, name, sha256.Size) != ""
}

// findGitFolder returns the checkout that holds a file, and the folder with its index.
func findGitFolder(name string) (project, folder string) {
	project, found := checkout.Top(path.Dir(name))
	if !found {
		return "", ""
	}
	if kind, _ := typeOf(project + "/.git"); kind.IsDir() {
		return project, project + "/.git"
	}
	return project, readPointer(project + "/.git")
}

// findInIndex returns the hash that an index has for a name, or "".
func findInIndex(index, name string, hashSize int) (hash string) {
	checkout.ScanIndex(index, hashSize, func(e checkout.Entry) bool {
		if e.Name == name {
			hash = e.Hash
		}
		return hash == ""
	})
	return hash
}

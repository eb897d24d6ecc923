// Package scratch names the folders that are a skill's own in the sandbox, and knows which
// files the skill has made in the temporary folders that every program shares.
package scratch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Shared are the temporary folders that every program on the machine uses.
var Shared = []string{"/tmp", "/var/tmp", "/dev/shm"}

var resolvedShared = sync.OnceValue(func() (dirs []string) {
	for _, dir := range Shared {
		dirs = append(dirs, resolve(dir))
	}
	return dirs
})

func resolve(name string) string {
	if resolved, err := paths.Resolve("/", name, false); err == nil {
		return resolved.Path
	}
	return name // using it will fail, and say why
}

// Root holds the temporary folders of all this user's skills. It is outside the
// guard's home, so that the agent can read a command's temporary files.
func Root() string { return path.Join(resolvedShared()[0], fmt.Sprint("clawguard-", os.Geteuid())) }

// RootRemedy is what to do about an error from [CheckRoot].
const RootRemedy = "remove it or, if it is not yours, have its owner or an administrator do so"

// CheckRoot fails if something that the sandbox cannot use has the name of [Root].
func CheckRoot() error {
	if fileIdentity(Root()) != "" && !isPrivateFolder(Root()) {
		return notPrivate()
	}
	return nil
}

func notPrivate() error {
	return fmt.Errorf("%s is for the sandbox's temporary files, but is not a folder that only you can use", Root())
}

// Folders are one skill's own. They last from one command to the next.
type Folders struct {
	Temp string
	// Cache is in the guard's home, so that no cache of the user's is touched.
	Cache string
	// notes has a link for each file or folder that the skill has made in a shared folder.
	notes string
}

// Of returns the folders of the skill with an id and a resolved folder. They need not exist.
func Of(guardHome, id, dir string) Folders {
	caches := resolve(path.Join(guardHome, "caches"))
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(caches+"\x00"+id+"\x00"+dir)))
	return Folders{Temp: path.Join(Root(), name), Cache: path.Join(caches, name), notes: path.Join(Root(), name+".made")}
}

// Make makes the folders.
func (f Folders) Make() error {
	if err := os.Mkdir(Root(), 0o700); err != nil && !os.IsExist(err) {
		return durable.Explain(err)
	} else if !isPrivateFolder(Root()) {
		return fmt.Errorf("%w; %s", notPrivate(), RootRemedy)
	}
	for _, dir := range []string{f.Temp, f.notes, f.Cache} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return durable.Explain(err)
		}
	}
	return nil
}

// IsShared reports whether a resolved path is one of the shared folders.
func IsShared(name string) bool { return slices.Contains(resolvedShared(), name) }

// Top returns the file or folder, directly in a shared folder, that is or holds a path.
func Top(name string) (top string, ok bool) {
	for _, dir := range resolvedShared() {
		if rest, ok := paths.Cut(name, dir); ok && rest != "" {
			first, _, _ := strings.Cut(rest, "/")
			return dir + "/" + first, true
		}
	}
	return "", false
}

// InShared reports whether a resolved path is inside one of the shared folders.
func InShared(name string) bool {
	_, ok := Top(name)
	return ok
}

// IsFree reports whether a path is in a shared folder, under a name that nobody has taken.
func IsFree(name string) bool {
	top, ok := Top(name)
	return ok && fileIdentity(top) == ""
}

// Made reports whether a resolved path is one of the skill's temporary files: in its
// own folder, or in something that it has made in a shared one.
func (f Folders) Made(name string) bool {
	top, ok := Top(name)
	if !ok || !isPrivateFolder(Root()) {
		return false
	}
	noted, err := os.Readlink(f.note(top))
	return paths.Within(name, f.Temp) || err == nil && noted == fileIdentity(top)
}

// Note takes a name that the skill has made or removed. A note that cannot be
// written only leaves the file out of the skill's reach.
func (f Folders) Note(name string, exists bool) {
	if top, _ := Top(name); top != name {
		return
	}
	_ = os.Remove(f.note(name))
	if exists {
		_ = os.Symlink(fileIdentity(name), f.note(name))
	}
}

func (f Folders) note(name string) string {
	return fmt.Sprintf("%s/%.16x", f.notes, sha256.Sum256([]byte(name)))
}

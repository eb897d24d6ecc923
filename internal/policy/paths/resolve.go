// Package paths finds where a path really leads, and matches paths against rules.
//
// Call [Resolve] on the path that a tool names, [ParsePattern] on each rule, and
// look the path up in an [Index] of the patterns. Paths have Unix semantics.
package paths

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"
)

const (
	// MaxLength is the size in bytes of the longest path or pattern.
	MaxLength = 4095
	// maxLinks is how many links Linux follows in one look-up.
	maxLinks = 40
)

var errPerProcess = errors.New("it leads somewhere else in each process; name the file itself")

// Resolved is where the bytes of a path are, or would be once written.
type Resolved struct {
	// Path is clean and absolute.
	Path          string
	Exists, IsDir bool
}

// entry is what a folder holds under a name.
type entry uint8

const (
	missing entry = iota
	file
	folder
	link
)

func (e entry) at(path string) Resolved {
	return Resolved{Path: path, Exists: e != missing, IsDir: e == folder}
}

// Resolve looks path up from dir, which is absolute and already resolved, as the
// kernel would. It follows links, dangling ones included, and applies ".." after
// the link before it. Components that do not exist are taken as written. With
// itself, a final link is not followed.
//
// Links that differ between processes, such as /proc/self/cwd and /dev/fd/3, are
// errors. Other files under /proc/self resolve to themselves.
func Resolve(dir, path string, itself bool) (Resolved, error) {
	switch {
	case runtime.GOOS == "windows":
		return Resolved{}, errors.New("paths can be judged only on Unix; on Windows, use WSL")
	case path == "":
		return Resolved{}, errors.New("the path is empty")
	case len(path) > MaxLength:
		return Resolved{}, fmt.Errorf("the path has %d bytes, and the limit is %d", len(path), MaxLength)
	case strings.IndexByte(path, 0) >= 0:
		return Resolved{}, fmt.Errorf("the path %q holds a NUL byte", path)
	case path[0] == '/':
		dir = "/"
	case !strings.HasPrefix(dir, "/"):
		return Resolved{}, fmt.Errorf("resolve %q: the folder %q is not absolute", path, dir)
	}
	dir = strings.TrimSuffix(dir, "/")
	if r, ok := resolveLinkless(dir, path); ok {
		return r, nil
	}
	r, err := walk(dir, path, itself)
	if err != nil {
		return Resolved{}, fmt.Errorf("resolve %q: %w", path, err)
	}
	return r, nil
}

// walk resolves rest one component at a time. In at, the root is "".
func walk(at, rest string, itself bool) (Resolved, error) {
	var (
		found  entry
		looked bool // found describes at
		absent int  // how many of at's last components do not exist
		links  int
	)
	for more := true; more; {
		var name string
		name, rest, more = strings.Cut(rest, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			at, looked, absent = dotDot(at), false, max(absent-1, 0)
			continue
		}
		next := at + "/" + name
		if len(next) > MaxLength {
			return Resolved{}, syscall.ENAMETOOLONG
		}
		if perProcess(at, name) {
			return Resolved{}, errPerProcess
		}
		var err error
		if absent > 0 {
			found = missing
		} else if found, err = look(next); err != nil {
			return Resolved{}, err
		}
		if found == link && (more || !itself) {
			if links++; links > maxLinks {
				return Resolved{}, syscall.ELOOP
			}
			target, err := os.Readlink(next)
			if err != nil {
				return Resolved{}, err
			}
			if strings.HasPrefix(target, "/") {
				at = ""
			}
			if more {
				target += "/" + rest
			}
			rest, more, looked = target, true, false
			continue
		}
		if found == missing {
			absent++
		}
		at, looked = next, true
	}
	if at == "" {
		return folder.at("/"), nil
	}
	if looked {
		return found.at(at), nil
	}
	found, err := look(at)
	return found.at(at), err
}

// look says what is at a path. The two links that stand for the asking process's folder count as folders.
func look(path string) (entry, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return missing, nil
	case err != nil:
		return missing, err
	case info.IsDir(), path == "/proc/self", path == "/proc/thread-self":
		return folder, nil
	case info.Mode().Type() == fs.ModeSymlink:
		return link, nil
	}
	return file, nil
}

// dotDot returns where ".." leads from path.
func dotDot(path string) string {
	if path == "/proc/thread-self" {
		return "/proc/self/task"
	}
	return parentOf(path)
}

// perProcess reports whether name in dir is a link that belongs to a process. It
// goes by name, since the agent may have descriptors and threads that we lack.
func perProcess(dir, name string) bool {
	rest, ok := strings.CutPrefix(dir, "/proc/")
	if !ok {
		return dir == "/dev/fd"
	}
	process, _, _ := strings.Cut(rest, "/")
	if process != "self" && process != "thread-self" && strings.Trim(process, "0123456789") != "" {
		return false
	}
	switch rest[strings.LastIndexByte(rest, '/')+1:] {
	case "fd", "map_files", "ns":
		return true
	}
	return name == "cwd" || name == "root" || name == "exe"
}

// ExpandHome replaces a leading ~. Without a home, that is a name like any other.
func ExpandHome(path, home string) string {
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

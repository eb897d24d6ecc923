package paths

import (
	"errors"
	"path"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// resolveLinkless resolves a deep path that holds no link and no "..", by having
// the kernel walk it: three system calls at any depth, or one if it is missing.
// It reports false for every other path, and on a kernel without openat2.
func resolveLinkless(dir, name string) (Resolved, bool) {
	name = strings.TrimPrefix(name, "./")
	if strings.Count(name, "/") < 2 || climbs(name) {
		return Resolved{}, false
	}
	if dir != "" || name[0] != '/' {
		name = dir + "/" + name
	}
	name = path.Clean(name)
	if strings.HasPrefix(name, "/proc/") {
		return Resolved{}, false
	}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &how)
	if err != nil {
		return missing.at(name), errors.Is(err, syscall.ENOENT) && !strings.HasPrefix(name, "/dev/fd/")
	}
	var st syscall.Stat_t
	err = errors.Join(syscall.Fstat(fd, &st), syscall.Close(fd))
	return Resolved{Path: name, Exists: true, IsDir: st.Mode&syscall.S_IFMT == syscall.S_IFDIR}, err == nil
}

// climbs reports whether a path with a slash has a ".." segment, as "./..." has not.
func climbs(name string) bool {
	return strings.HasPrefix(name, "../") || strings.Contains(name, "/../") || strings.HasSuffix(name, "/..")
}

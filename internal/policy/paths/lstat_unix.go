//go:build unix

package paths

import (
	"errors"
	"io/fs"
	"syscall"
)

func lstat(path string) (entry, error) {
	var st syscall.Stat_t
	err := syscall.Lstat(path, &st)
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Lstat(path, &st)
	}
	switch {
	case err == nil:
		return entryOf(&st), nil
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOTDIR):
		return missing, nil
	}
	return missing, &fs.PathError{Op: "lstat", Path: path, Err: err}
}

func entryOf(st *syscall.Stat_t) entry {
	switch st.Mode & syscall.S_IFMT {
	case syscall.S_IFDIR:
		return folder
	case syscall.S_IFLNK:
		return link
	}
	return file
}

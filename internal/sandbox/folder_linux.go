package sandbox

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// settled is longer than a tick of the coarsest clock that a local disk has.
const settled = 1100 * time.Millisecond

// stampOf returns the stamp of a file, not of what it links to, and its mode.
func stampOf(name string) (stamp, uint32, error) {
	var info syscall.Stat_t
	if _, err := retry(func() (int, error) { return 0, syscall.Lstat(name, &info) }); err != nil {
		return stamp{}, 0, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	return newStamp(&info), info.Mode, nil
}

func newStamp(info *syscall.Stat_t) stamp {
	return stamp{uint64(info.Dev), info.Ino, info.Mtim.Nano(), info.Ctim.Nano()} //nolint:unconvert // not on every architecture
}

// readFolder calls each for a folder's entries, in any order. It returns the folder's stamp
// if any new name is sure to change that. It is most of a start in a large workspace,
// so it spares what os.ReadDir allocates and sorts.
func readFolder(dir string, each func(name string, kind fs.FileMode)) (before stamp, err error) {
	fd, err := retry(func() (int, error) { return unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return before, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	defer unix.Close(fd)
	var info syscall.Stat_t
	var disk unix.Statfs_t
	if syscall.Fstat(fd, &info) == nil && time.Since(time.Unix(info.Ctim.Unix())) > settled && unix.Fstatfs(fd, &disk) == nil {
		switch uint32(disk.Type) {
		case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
			before = newStamp(&info)
		}
	}
	// The offsets in a struct linux_dirent64.
	const length, kind, name = 16, 18, 19
	var buffer [4096]byte
	for {
		n, err := retry(func() (int, error) { return unix.Getdents(fd, buffer[:]) })
		if err != nil {
			return stamp{}, &fs.PathError{Op: "list", Path: dir, Err: err}
		} else if n == 0 {
			return before, nil
		}
		for at, text := 0, string(buffer[:n]); at < n; at += int(binary.NativeEndian.Uint16(buffer[at+length:])) {
			switch base, _, _ := strings.Cut(text[at+name:], "\x00"); {
			case base == "." || base == "..":
			case buffer[at+kind] == unix.DT_REG:
				each(base, 0)
			case buffer[at+kind] == unix.DT_DIR:
				each(base, fs.ModeDir)
			case buffer[at+kind] == unix.DT_LNK:
				each(base, fs.ModeSymlink)
			default: // some file systems do not say
				if info, err := os.Lstat(dir + "/" + base); err == nil {
					each(base, info.Mode().Type())
				} else if !os.IsNotExist(err) {
					return stamp{}, err
				}
			}
		}
	}
}

// retry repeats a call that a signal has interrupted, as happens on FUSE and network disks.
func retry(call func() (int, error)) (n int, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, err = call()
	}
	return n, err
}

package sandbox

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func stampOf(info fs.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{uint64(s.Dev), s.Ino, s.Mtim.Nano(), s.Ctim.Nano()} //nolint:unconvert // not on every architecture
}

// readFolder returns a folder's entries in any order, and a stamp if any new name will change
// that. So it is on local disks, once the last change is older than their clock's coarsest tick.
func readFolder(dir string) (entries []fs.DirEntry, before stamp, err error) {
	fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0) // os.Open would try to poll it
	if err != nil {
		return nil, before, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	var disk unix.Statfs_t
	if info, err := folder.Stat(); err == nil && time.Since(time.Unix(0, stampOf(info).Changed)) > settled && unix.Fstatfs(fd, &disk) == nil {
		switch uint32(disk.Type) {
		case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
			before = stampOf(info)
		}
	}
	entries, err = folder.ReadDir(-1)
	return entries, before, err
}

const settled = 1100 * time.Millisecond

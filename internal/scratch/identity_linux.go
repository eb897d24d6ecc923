package scratch

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// fileIdentity tells a file from any that later has its name or its number. It is empty if there is none.
func fileIdentity(name string) string {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_INO|unix.STATX_BTIME, &info) != nil {
		return ""
	}
	return fmt.Sprint(info.Ino, info.Btime.Sec, info.Btime.Nsec)
}

func isPrivateFolder(name string) bool {
	var info unix.Stat_t
	return unix.Lstat(name, &info) == nil && info.Mode&(unix.S_IFMT|0o077) == unix.S_IFDIR && int(info.Uid) == os.Geteuid()
}

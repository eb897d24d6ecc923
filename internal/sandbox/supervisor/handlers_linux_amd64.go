package supervisor

import (
	"maps"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This architecture also has the older calls, which take no folder to start from.
func init() {
	openFlags[unix.SYS_OPEN] = 1
	maps.Copy(handlers, map[uint32]func(*call) error{
		unix.SYS_OPEN: func(c *call) error { return c.open(c.here(0), c.integer(1), uint32(c.args[2])) },
		unix.SYS_CREAT: func(c *call) error {
			return c.open(c.here(0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, uint32(c.args[1]))
		},
		unix.SYS_ACCESS:    func(c *call) error { return c.access(c.here(0), uint32(c.args[1]), 0) },
		unix.SYS_MKDIR:     func(c *call) error { return c.mkdir(c.here(0), uint32(c.args[1])) },
		unix.SYS_MKNOD:     func(c *call) error { return c.mknod(c.here(0), uint32(c.args[1])) },
		unix.SYS_SYMLINK:   func(c *call) error { return c.symlink(c.args[0], c.here(1)) },
		unix.SYS_UNLINK:    func(c *call) error { return c.unlink(c.here(0), 0) },
		unix.SYS_RMDIR:     func(c *call) error { return c.unlink(c.here(0), unix.AT_REMOVEDIR) },
		unix.SYS_RENAME:    func(c *call) error { return c.rename(c.here(0), c.here(1), 0) },
		unix.SYS_LINK:      func(c *call) error { return c.link(c.here(0), c.here(1), 0) },
		unix.SYS_CHMOD:     func(c *call) error { return c.chmod(c.named(c.here(0), 0), c.args[1]) },
		unix.SYS_CHOWN:     func(c *call) error { return c.chown(c.named(c.here(0), 0), 1) },
		unix.SYS_LCHOWN:    func(c *call) error { return c.chown(c.named(c.here(0), nofollow), 1) },
		unix.SYS_UTIME:     func(c *call) error { return c.setTimes(c.named(c.here(0), 0), c.args[1], 16, timesBy(unix.SYS_UTIME)) },
		unix.SYS_UTIMES:    func(c *call) error { return c.setTimes(c.named(c.here(0), 0), c.args[1], 32, timesBy(unix.SYS_UTIMES)) },
		unix.SYS_FUTIMESAT: func(c *call) error { return c.setTimes(c.namedOrOpened(0), c.args[2], 32, timesBy(unix.SYS_UTIMES)) },
	})
}

func timesBy(number uintptr) func(*byte, unsafe.Pointer) unix.Errno {
	return func(link *byte, times unsafe.Pointer) unix.Errno {
		_, _, errno := unix.Syscall(number, uintptr(unsafe.Pointer(link)), uintptr(times), 0)
		return errno
	}
}

package supervisor

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

const nofollow = unix.AT_SYMLINK_NOFOLLOW

// handlers take the arguments of each system call apart.
var handlers = map[uint32]func(*call) error{
	unix.SYS_OPENAT:       func(c *call) error { return c.open(c.at(0), c.integer(2), uint32(c.args[3])) },
	unix.SYS_FACCESSAT:    func(c *call) error { return c.access(c.at(0), uint32(c.args[2]), 0) },
	unix.SYS_FACCESSAT2:   func(c *call) error { return c.access(c.at(0), uint32(c.args[2]), c.integer(3)) },
	unix.SYS_CHDIR:        (*call).chdir,
	unix.SYS_CONNECT:      (*call).connect,
	unix.SYS_LISTEN:       (*call).listen,
	unix.SYS_RT_SIGACTION: (*call).sigaction,
	unix.SYS_EXECVE:       func(c *call) error { return c.execute(c.here(0), 0) },
	unix.SYS_EXECVEAT:     func(c *call) error { return c.execute(c.at(0), c.integer(4)) },

	unix.SYS_MKDIRAT:   func(c *call) error { return c.mkdir(c.at(0), uint32(c.args[2])) },
	unix.SYS_MKNODAT:   func(c *call) error { return c.mknod(c.at(0), uint32(c.args[2])) },
	unix.SYS_SYMLINKAT: func(c *call) error { return c.symlink(c.args[0], c.at(1)) },
	unix.SYS_BIND:      (*call).bind,
	unix.SYS_UNLINKAT:  func(c *call) error { return c.unlink(c.at(0), c.integer(2)) },
	unix.SYS_RENAMEAT:  func(c *call) error { return c.rename(c.at(0), c.at(2), 0) },
	unix.SYS_RENAMEAT2: func(c *call) error { return c.rename(c.at(0), c.at(2), uint(uint32(c.args[4]))) },
	unix.SYS_LINKAT:    func(c *call) error { return c.link(c.at(0), c.at(2), c.integer(4)) },

	unix.SYS_TRUNCATE:     (*call).truncate,
	unix.SYS_FCHMOD:       func(c *call) error { return c.chmod(c.opened(), c.args[1]) },
	unix.SYS_FCHMODAT:     func(c *call) error { return c.chmod(c.named(c.at(0), 0), c.args[2]) },
	unix.SYS_FCHMODAT2:    func(c *call) error { return c.chmod(c.named(c.at(0), c.integer(3)), c.args[2]) },
	unix.SYS_FCHOWN:       func(c *call) error { return c.chown(c.opened(), 1) },
	unix.SYS_FCHOWNAT:     func(c *call) error { return c.chown(c.named(c.at(0), c.integer(4)), 2) },
	unix.SYS_UTIMENSAT:    (*call).utimensat,
	unix.SYS_SETXATTR:     func(c *call) error { return c.setxattr(c.named(c.here(0), 0)) },
	unix.SYS_LSETXATTR:    func(c *call) error { return c.setxattr(c.named(c.here(0), nofollow)) },
	unix.SYS_FSETXATTR:    func(c *call) error { return c.setxattr(c.opened()) },
	unix.SYS_REMOVEXATTR:  func(c *call) error { return c.removexattr(c.named(c.here(0), 0)) },
	unix.SYS_LREMOVEXATTR: func(c *call) error { return c.removexattr(c.named(c.here(0), nofollow)) },
	unix.SYS_FREMOVEXATTR: func(c *call) error { return c.removexattr(c.opened()) },
}

// openFlags says which argument holds the flags, for each call that opens a file.
var openFlags = map[uint32]int{unix.SYS_OPENAT: 2}

// Calls returns the numbers of the system calls that a filter must hand over. Of rt_sigaction,
// it must hand over only those about SIGCHLD.
func Calls() []uint32 { return slices.Sorted(maps.Keys(handlers)) }

// OpenFlags says which argument of a call holds the flags of open, if any does. A filter
// must let O_PATH pass: it gives no access, and such a descriptor cannot be handed over.
func OpenFlags(call uint32) (argument int, ok bool) {
	argument, ok = openFlags[call]
	return argument, ok
}

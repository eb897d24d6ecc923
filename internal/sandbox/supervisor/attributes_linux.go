package supervisor

import (
	"io/fs"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxAttribute is the size of the largest extended attribute that the kernel takes.
const maxAttribute = 64 << 10

// subject finds the file that a call is about.
type subject func() (*found, error)

func (c *call) named(p place, flags int) subject {
	return func() (*found, error) { return c.existing(p, flags) }
}

// opened is for the calls whose first argument is a descriptor.
func (c *call) opened() subject {
	return func() (*found, error) { return c.descriptor(c.integer(0)) }
}

// namedOrOpened is for the calls that set times, in which no path means the descriptor itself.
func (c *call) namedOrOpened(flags int) subject {
	if c.args[1] == 0 {
		return c.opened()
	}
	return c.named(c.at(0), flags)
}

// change judges a change to a file, and makes it by a path that leads exactly there.
func (c *call) change(find subject, request Request, apply func(link string) error) error {
	if err := c.lockNames(unix.LOCK_SH); err != nil {
		return err
	}
	f, err := find()
	if err != nil {
		return err
	}
	request.File = f.File
	if !f.nameless() {
		if err := c.allow(request); err != nil {
			return err
		}
	}
	return apply(f.link())
}

func (c *call) truncate() error {
	return c.change(c.named(c.here(0), 0), Request{Op: Write}, func(link string) error { return unix.Truncate(link, int64(c.args[1])) })
}

func (c *call) chmod(file subject, mode uint64) error {
	return c.change(file, Request{Op: Chmod, Mode: fs.FileMode(mode).Perm()}, func(link string) error { return unix.Chmod(link, uint32(mode)) })
}

// chown takes the owner from an argument, and the group from the next.
func (c *call) chown(file subject, argument int) error {
	return c.change(file, Request{Op: Touch}, func(link string) error { return unix.Chown(link, c.integer(argument), c.integer(argument+1)) })
}

// setTimes passes a structure of some size on to the system call that takes it.
func (c *call) setTimes(file subject, address uint64, size int, set func(link *byte, times unsafe.Pointer) unix.Errno) error {
	times, err := c.optional(address, size)
	if err != nil {
		return err
	}
	return c.change(file, Request{Op: Touch}, func(link string) error { return failure(set(&append([]byte(link), 0)[0], times)) })
}

func (c *call) utimensat() error {
	return c.setTimes(c.namedOrOpened(c.integer(3)), c.args[2], 2*int(unsafe.Sizeof(unix.Timespec{})), func(link *byte, times unsafe.Pointer) unix.Errno {
		_, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, 0, uintptr(unsafe.Pointer(link)), uintptr(times), 0, 0, 0)
		return errno
	})
}

func (c *call) setxattr(file subject) error {
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	} else if c.args[3] > maxAttribute {
		return unix.E2BIG
	}
	value := make([]byte, c.args[3])
	if err := c.read(c.args[2], value); err != nil {
		return err
	}
	return c.change(file, Request{Op: Touch}, func(link string) error { return unix.Setxattr(link, name, value, c.integer(4)) })
}

func (c *call) removexattr(file subject) error {
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	}
	return c.change(file, Request{Op: Touch}, func(link string) error { return unix.Removexattr(link, name) })
}

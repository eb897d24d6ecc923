package supervisor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/clawguard/clawguard/internal/limits"
)

// makeName makes a file of a kind at an absolute path, if that is allowed.
func (c *call) makeName(name string, kind fs.FileMode, create func(*entry) error) error {
	turn := unix.LOCK_SH
	if kind == fs.ModeSocket { // which is made by its path
		turn = unix.LOCK_EX
	}
	if err := c.lockNames(turn); err != nil {
		return err
	}
	e, err := c.entry(name)
	if errors.Is(err, unix.ENOENT) {
		return c.absent(Create, File{Path: path.Clean(name), Mode: kind})
	} else if err != nil {
		return err
	} else if e.Exists {
		return unix.EEXIST
	}
	e.Mode = kind
	if err := errors.Join(c.allow(Request{Op: Create, File: e.File}), c.useUmask()); err != nil {
		return err
	}
	return c.changed(e, true, create(e))
}

// changed tells the judge of a name that an operation has made or removed, unless that failed.
func (c *call) changed(e *entry, exists bool, err error) error {
	if err == nil {
		c.Judge.Changed(e.Path, exists)
	}
	return err
}

func (c *call) mkdir(p place, mode uint32) error {
	name, err := c.absolute(p)
	if err != nil {
		return err
	}
	if c.isOwn(name) {
		return errProceed
	}
	return c.makeName(name, fs.ModeDir, func(e *entry) error { return unix.Mkdirat(e.dir, e.name, mode) })
}

func (c *call) symlink(address uint64, p place) error {
	target, err := c.text(address)
	if err != nil {
		return err
	}
	name, err := c.absolute(p)
	if err != nil {
		return err
	}
	return c.makeName(name, fs.ModeSymlink, func(e *entry) error { return unix.Symlinkat(target, e.dir, e.name) })
}

func (c *call) mknod(p place, mode uint32) error {
	kind := modeOf(mode).Type()
	if kind == fs.ModeDevice {
		return unix.EPERM
	}
	name, err := c.absolute(p)
	if err != nil {
		return err
	}
	return c.makeName(name, kind, func(e *entry) error {
		var stat unix.Stat_t
		err := unix.Mknodat(e.dir, e.name, mode, 0)
		if err == nil && unix.Fstatat(e.dir, e.name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
			c.pipes.made.Store(identity(&stat), true)
		}
		return err
	})
}

// bind makes the name of a Unix socket. Any other bind may go on, because Landlock
// lets the command make such a name by itself only in Config.Own.
func (c *call) bind() error {
	address := make([]byte, min(max(c.integer(2), 0), unix.SizeofSockaddrUnix))
	if c.read(c.args[1], address) != nil || len(address) <= 2 || binary.NativeEndian.Uint16(address) != unix.AF_UNIX || address[2] == 0 {
		return errProceed
	}
	written, _, _ := bytes.Cut(address[2:], []byte{0})
	name, err := c.join(unix.AT_FDCWD, string(written))
	if err != nil || c.isOwn(name) {
		return errProceed
	}
	socket, err := c.copyDescriptor(c.integer(0))
	if err != nil {
		return err
	}
	err = c.makeName(name, fs.ModeSocket, func(e *entry) error {
		if e.Path == string(written) { // a server may ask the socket for its name
			return unix.Bind(socket, &unix.SockaddrUnix{Name: e.Path})
		}
		if err := unix.Fchdir(e.dir); err != nil {
			return err
		}
		return unix.Bind(socket, &unix.SockaddrUnix{Name: "./" + e.name})
	})
	if errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	}
	return err
}

func (c *call) unlink(p place, flags int) error {
	if err := c.lockNames(unix.LOCK_SH); err != nil {
		return err
	}
	name, err := c.absolute(p)
	if err != nil {
		return err
	}
	e, err := c.entry(name)
	switch isFolder := flags&unix.AT_REMOVEDIR != 0; {
	case errors.Is(err, unix.ENOENT), err == nil && !e.Exists:
		return c.absent(Remove, File{Path: path.Clean(name)})
	case err != nil:
		return err
	case e.Mode.IsDir() && !isFolder:
		return unix.EISDIR
	case !e.Mode.IsDir() && isFolder:
		return unix.ENOTDIR
	}
	if err := c.allow(Request{Op: Remove, File: e.File}); err != nil {
		return err
	}
	return c.changed(e, false, unix.Unlinkat(e.dir, e.name, flags))
}

func (c *call) rename(source, target place, flags uint) error {
	if flags&^(unix.RENAME_NOREPLACE|unix.RENAME_EXCHANGE) != 0 {
		return unix.EINVAL
	}
	if err := c.lockNames(unix.LOCK_EX); err != nil {
		return err
	}
	from, err := c.entryAt(source)
	if err != nil {
		return err
	}
	to, err := c.entryAt(target)
	switch exchange := flags&unix.RENAME_EXCHANGE != 0; {
	case err != nil:
		return err
	case !from.Exists, exchange && !to.Exists:
		return unix.ENOENT
	case to.Exists && flags&unix.RENAME_NOREPLACE != 0:
		return unix.EEXIST
	case to.Mode.IsDir() && !from.Mode.IsDir() && !exchange:
		return unix.EISDIR
	case exchange:
		err = c.allow(Request{Op: Rename, File: to.File, To: from.File, Final: to.final})
	}
	if err != nil {
		return err
	}
	if err := c.allow(Request{Op: Rename, File: from.File, To: to.File, Final: from.final}); err != nil {
		return err
	}
	err = c.changed(from, flags&unix.RENAME_EXCHANGE != 0, unix.Renameat2(from.dir, from.name, to.dir, to.name, flags))
	return c.changed(to, true, err)
}

// final is [Request.Final]. The kernel gives a read lease only on a file that nobody has open for writing.
func (e *entry) final(limit int) (text string, ok bool) {
	if !e.Mode.IsRegular() {
		return "", false
	}
	opened, err := unix.Openat(e.dir, e.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|ownFlags, 0)
	if err != nil {
		return "", false
	}
	file := os.NewFile(uintptr(opened), e.Path)
	defer file.Close()
	var stat unix.Stat_t
	if _, err := unix.FcntlInt(uintptr(opened), unix.F_SETLEASE, unix.F_RDLCK); err != nil || unix.Fstat(opened, &stat) != nil || stat.Nlink != 1 {
		return "", false
	}
	data, err := limits.ReadAll(file, limit)
	return string(data), err == nil
}

func (c *call) link(source, target place, flags int) error {
	if err := c.lockNames(unix.LOCK_EX); err != nil {
		return err
	}
	if flags&unix.AT_SYMLINK_FOLLOW == 0 {
		flags |= unix.AT_SYMLINK_NOFOLLOW
	}
	from, err := c.existing(source, flags)
	if err != nil {
		return err
	}
	to, err := c.entryAt(target)
	switch {
	case err != nil:
		return err
	case to.Exists:
		return unix.EEXIST
	case from.Mode.IsDir():
		return unix.EPERM
	case from.borrowed: // its path may be of a name that it no longer has
		return unix.EXDEV
	}
	if err := c.allow(Request{Op: Link, File: from.File, To: to.File}); err != nil {
		return err
	}
	return c.changed(to, true, unix.Linkat(unix.AT_FDCWD, from.link(), to.dir, to.name, unix.AT_SYMLINK_FOLLOW))
}

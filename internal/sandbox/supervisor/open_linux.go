package supervisor

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// ownFlags are added to each open. The supervisor must not take a terminal as its own.
const ownFlags = unix.O_CLOEXEC | unix.O_NOCTTY

func reads(flags int) bool  { return flags&unix.O_ACCMODE != unix.O_WRONLY }
func writes(flags int) bool { return flags&(unix.O_ACCMODE|unix.O_TRUNC) != unix.O_RDONLY }

func (c *call) open(p place, flags int, mode uint32) error {
	// Programs fall back on a file with a name, which can be judged.
	if flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return unix.EOPNOTSUPP
	}
	name, err := c.absolute(p)
	if err != nil {
		return err
	}
	if access := flags & unix.O_ACCMODE; (access == unix.O_WRONLY || access == unix.O_RDWR) && c.isOwn(name) {
		return errProceed
	}
	creates := flags&unix.O_CREAT != 0
	exclusive := creates && flags&unix.O_EXCL != 0
	if creates || writes(flags) {
		if err := c.lockNames(unix.LOCK_SH); err != nil {
			return err
		}
	}
	for {
		f, err := c.find(name, flags&unix.O_NOFOLLOW == 0 && !exclusive)
		switch {
		case err != nil:
			return err
		case f.Exists && exclusive:
			return unix.EEXIST
		case f.Exists && creates && f.Mode.IsDir():
			return unix.EISDIR
		case f.Exists:
			return c.openExisting(f, flags)
		case !creates:
			return c.absent(Read, File{Path: f.Path})
		}
		if err := c.create(f, flags, mode); exclusive || !errors.Is(err, unix.EEXIST) || !c.waits(c.id) {
			return err
		} // or else another process has just made it
	}
}

// absent returns the error for a path that the sandbox lacks.
func (c *call) absent(op Op, f File) error {
	return cmp.Or(c.allow(Request{Op: op, File: f, Absent: true}), error(unix.ENOENT))
}

func (c *call) create(f *found, flags int, mode uint32) error {
	e, err := c.entry(f.linkless)
	if errors.Is(err, unix.ENOENT) {
		return c.absent(Create, File{Path: f.Path})
	} else if err != nil {
		return err
	}
	e.Named = f.Named
	request := Request{Op: Create, File: e.File, IsBy: c.isBy}
	if e.Exists || !c.waits(c.id) {
		return unix.EEXIST
	} else if err := errors.Join(c.Judge.Allow(&request), c.useUmask()); err != nil {
		return err
	}
	file, err := unix.Openat(e.dir, e.name, flags|unix.O_EXCL|ownFlags, mode)
	if err != nil {
		return err
	}
	c.Judge.Changed(e.Path, true)
	if request.Text != nil {
		if file, err = fill(file, *request.Text); err != nil {
			return err
		}
	}
	c.handOver(c.id, file, flags)
	return errAnswered
}

// fill writes a new file and closes it. It returns a descriptor that drops the caller's own copy of the text.
func fill(file int, text string) (int, error) {
	filled := os.NewFile(uintptr(file), "new file")
	_, err := filled.WriteString(text)
	if err := errors.Join(err, filled.Close()); err != nil {
		return -1, err
	}
	if text == "" { // so any write must fail
		return unix.Open(os.DevNull, unix.O_RDONLY|ownFlags, 0)
	}
	return unix.Open(os.DevNull, unix.O_WRONLY|ownFlags, 0)
}

func (c *call) openExisting(f *found, flags int) (err error) {
	if !f.heldFor(flags) {
		if f, err = c.judgeOpen(f, flags); err != nil {
			return err
		}
	}
	if f.Mode.Type() == fs.ModeNamedPipe && !f.nameless() {
		return c.openPipe(f, flags)
	}
	file, err := c.reopen(f.fd, flags)
	if err != nil {
		return err
	}
	c.handOver(c.id, file, flags)
	return errAnswered
}

// heldFor reports whether a file is one that the command has open already, for as much
// as it asks. That is how /dev/stdout works, wherever it leads.
func (f *found) heldFor(flags int) bool {
	if !f.borrowed {
		return false
	}
	held, err := unix.FcntlInt(uintptr(f.fd), unix.F_GETFL, 0)
	if err != nil || held&unix.O_PATH != 0 || held&unix.O_ACCMODE == unix.O_ACCMODE { // neither can read or write
		return false
	}
	return !strings.HasPrefix(f.Path, "/") || (reads(held) || !reads(flags)) && (writes(held) || !writes(flags))
}

// judgeOpen returns the file to open, if that is allowed.
func (c *call) judgeOpen(f *found, flags int) (_ *found, err error) {
	if f.borrowed { // its path may be one outside the sandbox
		if f, err = mustExist(c.findLinkless(f.Path, true)); err != nil {
			return nil, err
		}
	}
	switch {
	case f.Mode.Type() == fs.ModeSymlink:
		return nil, unix.ELOOP
	case flags&unix.O_DIRECTORY != 0 && !f.Mode.IsDir():
		return nil, unix.ENOTDIR
	case f.Path == "/dev/tty":
		return c.terminal(f)
	case f.Mode.Type() == fs.ModeNamedPipe:
		if _, made := c.pipes.made.Load(identity(&f.stat)); !made { // any other leads outside
			return nil, unix.EACCES
		}
	}
	if writes(flags) {
		err = c.allow(Request{Op: Write, File: f.File})
	}
	if err == nil && reads(flags) {
		err = c.allow(Request{Op: Read, File: f.File})
	}
	return f, err
}

// reopen opens a descriptor's file afresh, and again if a signal interrupts that.
func (s *Supervisor) reopen(file, flags int) (int, error) {
	for {
		opened, err := unix.Openat(fd(s.descriptors), strconv.Itoa(file), flags&^(unix.O_CREAT|unix.O_NOFOLLOW)|ownFlags, 0)
		if !errors.Is(err, unix.EINTR) {
			return opened, err
		}
	}
}

// terminal returns what /dev/tty stands for. A caller that has started a session
// has no terminal, or one that was made in the sandbox.
func (c *call) terminal(tty *found) (*found, error) {
	ours, _ := unix.Getsid(0) // that cannot fail
	if theirs, err := unix.Getsid(int(c.thread)); err != nil || theirs == ours {
		return tty, err
	}
	stat, err := os.ReadFile(c.proc("stat"))
	if err != nil {
		return nil, err
	}
	const terminalField = 4 // after the program's name, which may hold anything
	device, err := strconv.ParseUint(strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[terminalField], 10, 32)
	if err != nil || device == 0 {
		return nil, unix.ENXIO
	}
	return mustExist(c.findLinkless("/dev/pts/"+strconv.Itoa(int(unix.Minor(device))), true))
}

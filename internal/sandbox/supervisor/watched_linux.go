package supervisor

import (
	"encoding/binary"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// These calls can be made only by the caller itself, so the supervisor looks at them and lets them go on.

// access answers whether a file could be opened. Nothing depends on the answer, so the call may go on.
func (c *call) access(p place, mode uint32, flags int) error {
	if mode&(unix.R_OK|unix.W_OK) == 0 {
		return errProceed
	}
	f, err := c.existing(p, flags)
	if err != nil || f.borrowed {
		return errProceed
	}
	if mode&unix.R_OK != 0 {
		err = c.allow(Request{Op: Read, File: f.File, Probe: true})
	}
	if err == nil && mode&unix.W_OK != 0 {
		err = c.allow(Request{Op: Write, File: f.File, Probe: true})
	}
	return orProceed(err)
}

// execute refuses a program that may not be read. Only the caller can start a program, so the call goes on.
func (c *call) execute(p place, flags int) error {
	f, err := c.existing(p, flags)
	if err != nil || f.nameless() || !f.Mode.IsRegular() || f.Mode&0o111 == 0 {
		return orProceed(err)
	}
	return orProceed(c.allow(Request{Op: Read, File: f.File}))
}

// chdir lets the command into a folder that the sandbox does not show, if the judge says that
// there is one. It is made in the sandbox's own root, and nothing in it can be used.
func (c *call) chdir() error {
	name, err := c.absolute(c.here(0))
	if err != nil {
		return errProceed
	}
	if f, err := c.find(name, true); err == nil && f.Exists {
		return errProceed
	}
	name = path.Clean(name)
	if c.allow(Request{Op: Enter, File: File{Path: name}}) != nil {
		return errProceed
	}
	how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	dir := fd(c.Scaffold)
	for part := range strings.SplitSeq(name[1:], "/") {
		_ = unix.Mkdirat(dir, part, 0o755) // most are there already
		if dir, err = c.keep(unix.Openat2(dir, part, how)); err != nil {
			break
		}
	}
	return errProceed
}

// sigaction has calls made again after SIGCHLD. Until a worker takes a call, a signal can
// interrupt it. A shell such as dash does not expect that of a file, and would misread a folder.
func (c *call) sigaction() error {
	const flagsAt, restart = 8, 0x10000000 // in the kernel's struct sigaction; SA_RESTART
	flags := make([]byte, 8)
	if c.args[1] != 0 && c.read(c.args[1]+flagsAt, flags) == nil && c.waits(c.id) {
		binary.NativeEndian.PutUint64(flags, binary.NativeEndian.Uint64(flags)|restart)
		_ = c.transfer(unix.ProcessVMWritev, c.args[1]+flagsAt, flags) // C libraries pass a copy, which can be written
	}
	return errProceed
}

func orProceed(err error) error {
	if err == nil {
		return errProceed
	}
	return err
}

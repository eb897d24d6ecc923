package supervisor

import (
	"bytes"
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notice is a struct seccomp_notif.
type notice struct {
	id            uint64
	thread, flags uint32
	number        int32
	arch          uint32
	_             uint64
	args          [6]uint64
}

// call is the system call that a worker is answering.
type call struct {
	*Supervisor
	notice
	// lock is the worker's own descriptor of Config.Lock.
	lock   int
	locked bool
	// held are the descriptors to close when the call is done.
	held   []int
	buffer [unix.PathMax]byte
}

// keep has a descriptor closed when the call is done.
func (c *call) keep(file int, err error) (int, error) {
	if err == nil {
		c.held = append(c.held, file)
	}
	return file, err
}

func (c *call) release() {
	for _, file := range c.held {
		unix.Close(file)
	}
	if c.locked {
		_ = unix.Flock(c.lock, unix.LOCK_UN) // it fails only on a bad descriptor
	}
	c.held, c.locked = c.held[:0], false
}

// lockNames locks until the call is done. A rename or a link takes unix.LOCK_EX, and any
// other change unix.LOCK_SH, so no folder is renamed between a judgement and its change.
func (c *call) lockNames(how int) error {
	c.locked = true
	// It does not wait for good, since the holder may be another sandbox that has been suspended.
	const patience = 20 * time.Second
	for pause, start := 10*time.Microsecond, time.Now(); time.Since(start) < patience; pause = min(2*pause, time.Millisecond) {
		if err := unix.Flock(c.lock, how|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(pause))), nil) // a signal only shortens it
	}
	return unix.EBUSY
}

// allow asks the judge.
func (c *call) allow(request Request) error {
	// If the caller was killed, its number may now be another process's, whose memory was read.
	if request.Op != Read && !c.waits(c.id) {
		return unix.ESRCH
	}
	request.IsBy = c.isBy
	err := c.Judge.Allow(&request)
	if request.Stop {
		_ = unix.Kill(int(c.thread), unix.SIGTERM) // it may have gone
	}
	return err
}

// integer returns an argument of C's type int.
func (c *call) integer(argument int) int { return int(int32(c.args[argument])) }

// read fills a buffer from the command's memory.
func (c *call) read(address uint64, buffer []byte) error {
	return c.transfer(unix.ProcessVMReadv, address, buffer)
}

func (c *call) transfer(move func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, buffer []byte) error {
	if len(buffer) == 0 {
		return nil
	}
	local := unix.Iovec{Base: &buffer[0]}
	local.SetLen(len(buffer))
	n, err := move(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}, 0)
	if err == nil && n < len(buffer) {
		return unix.EFAULT
	}
	return err
}

// text reads a C string. It reads a page at a time, as the next may not be mapped.
func (c *call) text(address uint64) (string, error) {
	const page = 4096
	for length := 0; length < len(c.buffer); {
		at := address + uint64(length)
		part := c.buffer[length:min(length+page-int(at%page), len(c.buffer))]
		if err := c.read(at, part); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(part, 0); end >= 0 {
			return string(c.buffer[:length+end]), nil
		}
		length += len(part)
	}
	return "", unix.ENAMETOOLONG
}

// optional copies a structure, or returns nil where the command gave none.
func (c *call) optional(address uint64, size int) (unsafe.Pointer, error) {
	if address == 0 {
		return nil, nil
	}
	buffer := make([]byte, size)
	return unsafe.Pointer(&buffer[0]), c.read(address, buffer)
}

// proc names a file of the caller's in /proc.
func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

func (c *call) readlink(dir int, name string) (string, error) {
	n, err := unix.Readlinkat(dir, name, c.buffer[:])
	if err != nil {
		return "", err
	}
	return string(c.buffer[:n]), nil
}

// isBy looks at the first words of the caller's command line, as in `python3 -m pip` and `node yarn.js`.
func (c *call) isBy(programs ...string) bool {
	const firstWords = 4
	line, _ := os.ReadFile(c.proc("cmdline")) // a caller that has gone is no program
	words := strings.Fields(strings.ReplaceAll(string(line[:min(len(line), unix.PathMax)]), "\x00", " "))
	for i, word := range words[:min(len(words), firstWords)] {
		name, _, _ := strings.Cut(path.Base(word), ".")
		if slices.Contains(programs, name) {
			return true
		} else if i == 0 && name != "node" && !strings.HasPrefix(name, "python") {
			break
		}
	}
	return false
}

// status is a thread's /proc/PID/status. It is empty if the thread has gone.
type status string

func statusOf(thread uint32) status {
	file, err := unix.Open("/proc/"+strconv.Itoa(int(thread))+"/status", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(file)
	for size := 2 << 10; ; size *= 16 { // it lists the user's groups, which may be many
		text := make([]byte, size)
		if n, _ := unix.Pread(file, text, 0); n < size {
			return status(text[:max(n, 0)])
		}
	}
}

// number returns the last one on a line. Where a line has one for each namespace, that is the sandbox's.
func (s status) number(field string, base int) (int, error) {
	_, rest, _ := strings.Cut(string(s), "\n"+field+":")
	line, _, _ := strings.Cut(rest, "\n")
	number, err := strconv.ParseUint(line[strings.LastIndexByte(line, '\t')+1:], base, 64)
	return int(number), err
}

// useUmask gives this thread the caller's umask.
func (c *call) useUmask() error {
	mask, err := statusOf(c.thread).number("Umask", 8)
	unix.Umask(mask)
	return err
}

// copyDescriptor returns a copy of one of the caller's descriptors.
func (c *call) copyDescriptor(number int) (int, error) {
	const ofThread = unix.O_EXCL // PIDFD_THREAD
	handle, err := c.keep(unix.PidfdOpen(int(c.thread), ofThread))
	if errors.Is(err, unix.EINVAL) { // before Linux 6.9
		process, _ := statusOf(c.thread).number("Tgid", 10) // none has the number 0
		handle, err = c.keep(unix.PidfdOpen(process, 0))
	}
	if err != nil {
		return -1, err
	}
	return c.keep(unix.PidfdGetfd(handle, number, 0))
}

package supervisor

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxWorkers bounds the threads that answer calls. The kernel wakes every idle one for each call.
const maxWorkers = 4

// Supervisor answers one command's calls.
type Supervisor struct {
	Config
	// The files are closed by the garbage collector, since an old kernel never wakes a waiting worker.
	Files
	// descriptors is /proc/self/fd.
	descriptors *os.File
	pipes       pipes

	// serving is shared by the calls under way, so that Close can wait for them.
	serving sync.RWMutex
	closed  bool
}

// Start begins to answer a command's calls.
func Start(files Files, config Config) (*Supervisor, error) {
	descriptors, err := os.OpenFile("/proc/self/fd", unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	s := &Supervisor{Config: config, Files: files, descriptors: descriptors}
	// Since Linux 6.6 a call can be answered on the caller's own processor, which is much faster.
	_ = unix.IoctlSetInt(fd(files.Listener), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	workers := min(runtime.NumCPU(), maxWorkers)
	ready := make(chan error, workers)
	for range workers {
		go s.work(ready)
	}
	for range workers {
		err = errors.Join(err, <-ready)
	}
	return s, err
}

// Close returns once no operation is under way. None begins afterwards.
func (s *Supervisor) Close() {
	s.serving.Lock()
	defer s.serving.Unlock()
	s.closed = true
}

// work answers calls on a thread of its own, which ends with it.
func (s *Supervisor) work(ready chan<- error) {
	runtime.LockOSThread()
	lock, err := os.Open(s.Lock)
	if err == nil {
		defer lock.Close()
		err = actAsCommand()
	}
	ready <- err
	if err != nil {
		return
	}
	c := &call{Supervisor: s, lock: fd(lock)}
	for {
		c.notice = notice{}
		switch err := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notice)); {
		case err == nil && s.serve(c):
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.ENOENT) && !s.ended(): // a signal came, here or to the caller
		default:
			return
		}
	}
}

// actAsCommand gives this thread a umask and a folder of its own, and no more rights
// than the command has: under root, that is without capabilities.
func actAsCommand() error {
	var none [2]unix.CapUserData
	if err := errors.Join(unix.Unshare(unix.CLONE_FS), unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])); err != nil {
		return fmt.Errorf("preparing a thread for the command's files: %w", err)
	}
	return nil
}

// ended reports whether the command has no process left.
func (s *Supervisor) ended() bool {
	state := []unix.PollFd{{Fd: int32(fd(s.Listener))}}
	_, _ = unix.Poll(state, 0) // if it fails, the worker asks again
	return state[0].Revents != 0
}

// serve answers one call, unless the supervisor is closed.
func (s *Supervisor) serve(c *call) bool {
	s.serving.RLock()
	defer s.serving.RUnlock()
	if s.closed {
		return false
	}
	err := handlers[uint32(c.number)](c)
	c.release()
	s.answer(c.id, 0, err)
	return true
}

// Two results of a handler are no failures.
var (
	// errProceed lets the command's own call go on. It is only for a call that the kernel bounds by itself.
	errProceed = errors.New("the call goes on")
	// errAnswered says that the answer has been sent, or will be.
	errAnswered = errors.New("the call is answered")
)

// answer ends a call with a value, or with an error. One that is no errno denies.
func (s *Supervisor) answer(id uint64, value int, err error) {
	response := struct { // struct seccomp_notif_resp
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: id}
	switch errno, isErrno := errors.AsType[unix.Errno](err); {
	case err == nil:
		response.value = int64(value)
	case isErrno:
		response.errno = -int32(errno)
	case errors.Is(err, errAnswered):
		return
	case errors.Is(err, errProceed):
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	default:
		response.errno = -int32(unix.EACCES)
	}
	_ = s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) // the caller may have been killed
}

// handOver ends a call with an open file, and closes it here.
func (s *Supervisor) handOver(id uint64, file, flags int) {
	request := struct { // struct seccomp_notif_addfd
		id                           uint64
		flags, file, number, cloexec uint32
	}{id: id, file: uint32(file), cloexec: uint32(flags & unix.O_CLOEXEC)}
	// The command must not go on while this process holds a file open for writing: it could not run that file.
	if flags&unix.O_ACCMODE == unix.O_RDONLY {
		request.flags = unix.SECCOMP_ADDFD_FLAG_SEND
	}
	number, err := addDescriptor(fd(s.Listener), unsafe.Pointer(&request))
	unix.Close(file)
	if err != nil || request.flags == 0 {
		s.answer(id, number, err)
	}
}

// addDescriptor blocks signals meanwhile. The kernel counts a call as answered as soon as
// it is asked, so the command would get descriptor 0 if the request were interrupted.
func addDescriptor(listener int, request unsafe.Pointer) (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0]--
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before); err != nil {
		return 0, err
	}
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) //nolint:errcheck // the same call has just worked
	number, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(request))
	return int(number), failure(errno)
}

// waits reports whether a call's thread still waits for its answer.
func (s *Supervisor) waits(id uint64) bool {
	return s.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)) == nil
}

func (s *Supervisor) ioctl(request uintptr, argument unsafe.Pointer) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, s.Listener.Fd(), request, uintptr(argument))
	return failure(errno)
}

func failure(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func fd(file *os.File) int { return int(file.Fd()) }

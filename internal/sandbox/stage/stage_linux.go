package stage

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == name && os.Getpid() == 1 {
		control := &line{File: os.NewFile(3, "control")}
		last, err := serve(control, &line{File: os.NewFile(4, "sockets")})
		if err != nil {
			last = message{kind: msgFailed, data: []byte(err.Error())}
		}
		_ = control.send(last) // the parent may have gone
		os.Exit(0)
	}
}

// serve is the life of a stage. It returns its last message.
func serve(control, sockets *line) (message, error) {
	// The command may neither trace this process, nor inherit what the caller left open.
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)); err != nil {
		return message{}, err
	}
	listener, err := listen()
	if err != nil {
		return message{}, fmt.Errorf("loopback: %w", err)
	}
	root, err := newRoot()
	if err != nil {
		return message{}, err
	}
	if err := control.send(message{kind: msgReady, file: listener}); err != nil {
		return message{}, err
	}
	signals := notify()
	m, err := control.receive()
	if err != nil {
		return message{}, err
	}
	spec := new(Spec)
	if err := gob.NewDecoder(bytes.NewReader(m.data)).Decode(spec); err != nil {
		return message{}, err
	}
	whole, scaffold, err := root.build(spec.Mounts)
	if err != nil {
		return message{}, err
	}
	if err := errors.Join(control.send(message{kind: msgFile, file: whole}), control.send(message{kind: msgFile, file: scaffold})); err != nil {
		return message{}, err
	}
	command, err := launch(control, root, spec, m.number, m.file)
	if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // only the exec's own error is bare
		return message{kind: msgNotStarted, data: fmt.Appendf(nil, "%s: %v", spec.Program, errno)}, nil
	} else if err != nil {
		return message{}, err
	}
	// A stream must end when the command closes it.
	for fd := range 3 {
		_ = unix.Dup3(root.fd, fd, unix.O_CLOEXEC) // at worst it ends with the sandbox
	}
	_ = control.send(message{kind: msgStarted}) // relay notices a parent that has gone
	go relay(control, signals, command)
	go giveSockets(sockets)
	return reap(control, command), nil
}

// listen brings the loopback up, and listens on it for the parent's proxy.
func listen() (*os.File, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	request, _ := unix.NewIfreq("lo") // only a long name is an error
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return os.NewFile(uintptr(fd), "listener"), errors.Join(unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request),
		unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}), unix.Listen(fd, unix.SOMAXCONN))
}

// launch starts the command from a thread that gives up all privilege first, and then ends.
// Extra, if there is one, is the command's descriptor 3.
func launch(control *line, root *root, spec *Spec, landlock int, extra *os.File) (pid int, err error) {
	attributes := &syscall.ProcAttr{Env: spec.Env, Files: []uintptr{0, 1, 2}}
	if extra != nil {
		defer extra.Close()
		attributes.Files = append(attributes.Files, extra.Fd())
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var listener int
		if listener, err = restrict(root, spec, landlock); err != nil {
			return
		}
		if err = control.send(message{kind: msgFile, file: os.NewFile(uintptr(listener), "listener")}); err != nil {
			return
		}
		if pid, err = syscall.ForkExec(spec.Program, spec.Argv, attributes); errors.Is(err, unix.ENOEXEC) { // a script with no #! line
			pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh", spec.Program}, spec.Argv[1:]...), attributes)
		}
	}()
	<-done
	return pid, err
}

const (
	// grace is how long the processes that a command leaves behind have to finish, as the
	// gzip in `tee >(gzip >out)` must. notice is how long they then have after SIGTERM.
	grace, notice = 2 * time.Second, 200 * time.Millisecond
)

// reap waits for the command, and then for whatever it left running, which it ends if need be.
func reap(control *line, command int) message {
	exited := message{kind: msgExited}
	var abandoned atomic.Bool
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, unix.WUNTRACED|unix.WALL, nil); {
		case errors.Is(err, unix.ECHILD):
			if abandoned.Load() {
				exited.data = []byte{1}
			}
			return exited
		case pid != command:
		case status.Signaled():
			exited.number = int(status)
			killAll()
		case status.Exited():
			exited.number = int(status)
			time.AfterFunc(grace, func() {
				abandoned.Store(true)
				_ = unix.Kill(-1, unix.SIGTERM) // they may just have ended
				time.AfterFunc(notice, killAll)
			})
		case status.StopSignal() == unix.SIGTSTP:
			_ = control.send(message{kind: msgStopped}) // relay notices a parent that has gone
		}
	}
}

// killAll ends every other process of the PID namespace, of which this is the first.
func killAll() { _ = unix.Kill(-1, unix.SIGKILL) } // there may be none

// relay passes the parent's signals on, and ends the sandbox when the parent
// goes. A signal to the whole process group, such as the terminal's, has reached
// the command already. It is known by having reached the stage too.
func relay(control *line, signals <-chan os.Signal, command int) {
	const settle, recent = 10 * time.Millisecond, 500 * time.Millisecond
	var seen [65]atomic.Pointer[time.Time]
	go func() {
		for sig := range signals {
			seen[sig.(syscall.Signal)].Store(new(time.Now()))
		}
	}()
	for {
		m, err := control.receive()
		if err != nil {
			killAll()
			return
		}
		time.Sleep(settle)
		group, _ := unix.Getpgid(command) // the caller's group has no number in here
		if at := seen[m.number%len(seen)].Swap(nil); at == nil || time.Since(*at) > recent || group != 0 {
			_ = unix.Kill(command, syscall.Signal(m.number)) // it may have ended
		}
	}
}

// giveSockets makes sockets in the sandbox's network, with which the parent
// reaches the command's own servers, and stands in for those outside.
func giveSockets(sockets *line) {
	for {
		m, err := sockets.receive()
		if err != nil {
			return
		}
		if fd, err := unix.Socket(m.number, int(m.data[0])|unix.SOCK_CLOEXEC, 0); err == nil {
			m.file = os.NewFile(uintptr(fd), "socket")
		}
		_ = sockets.send(m) // the next receive fails too
	}
}

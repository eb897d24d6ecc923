package stage

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/clawguard/clawguard/internal/landlock"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// name is the argv[0] by which the program knows that it is a stage.
const name = "clawguard-sandbox"

// namespaceRemedy says what to try where namespaces cannot be made or used.
func namespaceRemedy() string {
	if on, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); string(on) == "1\n" {
		return "AppArmor restricts user namespaces here, as on Ubuntu 24.04: give clawguard a profile with `userns,`, as docs/sandbox.md shows"
	}
	return "allow unprivileged user namespaces: see the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone " +
		"or, in a container, its seccomp profile and masked /proc"
}

// Stage is a sandbox's first process, as its parent sees it.
type Stage struct {
	control, sockets *line
	asking           sync.Mutex
	landlock         int
	// process waits until the stage has been started, and returns its id.
	process func() (int, error)
	signals chan os.Signal
	closing sync.Once
	// ended says that the stage is the last process, and has only to exit.
	ended atomic.Bool
}

// Supported builds the start of a sandbox, and says why that failed.
func Supported() error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	s, err := Open(null, null, null)
	if err != nil {
		return err
	}
	defer s.Close()
	listener, err := s.Listener()
	if err != nil {
		return err
	}
	return listener.Close()
}

// Open begins a sandbox whose command will have these streams, and returns at
// once. They must stay open until [Stage.Listener] returns.
func Open(stdin, stdout, stderr *os.File) (*Stage, error) {
	version, err := landlock.Version()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	for _, stream := range []*os.File{stdin, stdout, stderr} {
		if info, err := stream.Stat(); err != nil || info.IsDir() {
			return nil, errors.New("a standard stream is closed, or is a folder, which would lead out of the sandbox")
		}
	}
	control, theirControl, err := newLine()
	if err != nil {
		return nil, err
	}
	sockets, theirSockets, err := newLine()
	if err != nil {
		return nil, errors.Join(err, control.Close(), theirControl.Close())
	}
	s := &Stage{control: control, sockets: sockets, landlock: version}
	s.process = sync.OnceValues(func() (int, error) {
		defer func() { _, _ = theirControl.Close(), theirSockets.Close() }() // the stage has its own
		return spawn(stdin, stdout, stderr, theirControl, theirSockets)
	})
	go s.process() //nolint:errcheck // Listener reports it
	return s, nil
}

func spawn(files ...*os.File) (pid int, err error) {
	var descriptors []uintptr
	for _, file := range files {
		descriptors = append(descriptors, file.Fd())
	}
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return syscall.ForkExec("/proc/self/exe", []string{name}, &syscall.ProcAttr{
		Dir: "/", Env: []string{"GOMAXPROCS=1"}, Files: descriptors,
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
			UidMappings: same(os.Geteuid()), GidMappings: same(os.Getegid()),
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SETPCAP},
		},
	})
}

// Listener waits for the namespaces, and returns a TCP listener on their
// loopback. Call it once, before [Stage.Start].
func (s *Stage) Listener() (*os.File, error) {
	if _, err := s.process(); err != nil {
		return nil, fmt.Errorf("%w: making namespaces: %w; %s", ErrUnsupported, err, namespaceRemedy())
	}
	m, err := s.next()
	if err != nil {
		return nil, fmt.Errorf("%w: %w; %s", ErrUnsupported, err, namespaceRemedy())
	}
	return m.file, nil
}

// next returns the stage's next message, or the failure that it reports.
func (s *Stage) next() (message, error) {
	m, err := s.control.receive()
	switch {
	case err != nil:
		return m, fmt.Errorf("the sandbox's first process has gone: %w", err)
	case m.kind == msgFailed:
		return m, fmt.Errorf("setting up the sandbox: %s", m.data)
	case m.kind == msgNotStarted:
		return m, fmt.Errorf("the command could not be started in the sandbox: %s", m.data)
	}
	return m, nil
}

// Start returns once the command is running. Before that it calls supervise, which must begin to
// answer the command's calls. Extra, if there is one, is a pipe for the command's descriptor 3, and is closed.
func (s *Stage) Start(spec *Spec, extra *os.File, supervise func(supervisor.Files) error) error {
	if info, err := extra.Stat(); extra != nil && (err != nil || info.Mode().Type() != os.ModeNamedPipe) {
		return errors.New("descriptor 3 is not a pipe")
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(spec); err != nil { // unlike JSON, it keeps a path that is not UTF-8
		return err
	}
	if err := s.control.send(message{kind: msgSpec, number: s.landlock, data: data.Bytes(), file: extra}); err != nil {
		return err
	}
	var files supervisor.Files
	for _, file := range []**os.File{&files.Root, &files.Scaffold, &files.Listener} {
		m, err := s.next()
		if err != nil {
			return err
		}
		*file = m.file
	}
	if err := supervise(files); err != nil {
		files.Listener.Close() // so that the command's first call fails
		return err
	}
	_, err := s.next()
	return err
}

// Connect connects to a port of the sandbox's own loopback.
func (s *Stage) Connect(port uint16) (socket *os.File, err error) {
	if socket, err = s.connect(unix.AF_INET, &unix.SockaddrInet4{Port: int(port), Addr: [4]byte{127, 0, 0, 1}}); err == nil {
		return socket, nil
	}
	return s.connect(unix.AF_INET6, &unix.SockaddrInet6{Port: int(port), Addr: [16]byte{15: 1}})
}

func (s *Stage) connect(family int, address unix.Sockaddr) (*os.File, error) {
	socket, err := s.socket(family, unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Connect(int(socket.Fd()), address)
	}
	if err != nil && !errors.Is(err, unix.EISCONN) {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

// Bind returns a socket at an address of the sandbox's loopback: a TCP listener, or else one for UDP.
func (s *Stage) Bind(at netip.AddrPort, tcp bool) (*os.File, error) {
	family, kind := unix.AF_INET6, unix.SOCK_DGRAM
	var address unix.Sockaddr = &unix.SockaddrInet6{Port: int(at.Port()), Addr: at.Addr().As16()}
	if at.Addr().Is4() {
		family, address = unix.AF_INET, &unix.SockaddrInet4{Port: int(at.Port()), Addr: at.Addr().As4()}
	}
	if tcp {
		kind = unix.SOCK_STREAM
	}
	socket, err := s.socket(family, kind)
	if err != nil {
		return nil, err
	}
	if fd := int(socket.Fd()); tcp {
		err = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
		if err = errors.Join(err, unix.Bind(fd, address)); err == nil {
			err = unix.Listen(fd, unix.SOMAXCONN)
		}
	} else {
		err = unix.Bind(fd, address)
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

// socket returns a new one in the sandbox's network.
func (s *Stage) socket(family, kind int) (*os.File, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	err := s.sockets.send(message{kind: msgSocket, number: family, data: []byte{byte(kind)}})
	m, failed := s.sockets.receive()
	if m.file == nil {
		return nil, errors.Join(errors.New("the sandbox gave no socket"), err, failed)
	}
	return m.file, nil
}

// Signal sends the command a signal.
func (s *Stage) Signal(sig os.Signal) error {
	number, _ := sig.(syscall.Signal)
	return s.control.send(message{kind: msgSignal, number: int(number)})
}

// notify catches the signals that are passed on. One that is ignored, as under
// nohup, stays so, and the command inherits that.
func notify() chan os.Signal {
	signals := make(chan os.Signal, 16)
	for _, sig := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}

// PassSignals makes this process stand for the command: its signals go there, and
// it stops when the command is suspended. Call it before [Stage.Start].
func (s *Stage) PassSignals() { s.signals = notify() }

// Wait returns once the command and all that it started have ended.
func (s *Stage) Wait() (Exit, error) {
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case sig := <-s.signals:
				_ = s.Signal(sig) // it fails only once the command has ended
			case <-done:
				return
			}
		}
	}()
	for {
		m, err := s.next()
		s.ended.Store(m.kind == msgExited)
		switch status := unix.WaitStatus(m.number); {
		case err != nil:
			return Exit{}, err
		case m.kind == msgStopped && s.signals != nil && hasTerminal():
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // a process may always signal itself
		case m.kind == msgStopped:
		case status.Signaled():
			return Exit{Code: 128 + int(status.Signal())}, nil
		default:
			return Exit{Code: status.ExitStatus(), Abandoned: len(m.data) > 0}, nil
		}
	}
}

// hasTerminal reports whether job control can apply. Without it, a command that
// suspended itself would only be freezing the process that watches it.
func hasTerminal() bool {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDONLY|unix.O_NONBLOCK, 0)
	return err == nil && terminal.Close() == nil
}

// Stop has every process in the sandbox killed, and returns at once.
func (s *Stage) Stop() {
	_ = s.control.use(func(fd int) error { return unix.Shutdown(fd, unix.SHUT_WR) }) // it fails only if the stage has gone
}

// reapStage waits for a stage. The command's status came by message.
func reapStage(pid int) {
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(pid, nil, 0, nil)
	}
}

// Close ends every process in the sandbox, and waits for that.
func (s *Stage) Close() {
	s.closing.Do(func() {
		s.Stop()
		if pid, err := s.process(); err == nil && s.ended.Load() {
			go reapStage(pid) // the kernel takes milliseconds to free the namespaces
		} else if err == nil {
			reapStage(pid)
		}
		if s.signals != nil {
			signal.Stop(s.signals)
		}
		s.control.Close()
		s.sockets.Close()
	})
}

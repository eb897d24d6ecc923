package cell

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// system is what programs need of this machine. It leaves out the rest of /etc,
// and /usr/src, where people keep their own files.
var system = []string{
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib",
	"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache",
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
}

// Enter is the first process of a cell. It builds what [Cell.Run] describes, runs
// the command, and returns its exit status.
func Enter() (int, error) {
	var o spec
	if os.Getpid() != 1 {
		return 0, errors.New("only a drill starts a cell")
	}
	socket := os.NewFile(3, "cell")
	if err := json.NewDecoder(socket).Decode(&o); err != nil {
		return 0, err
	}
	if err := o.build(socket); err != nil {
		fmt.Fprint(socket, err)
		return 0, err
	}
	socket.Close()

	attributes := &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: User, Gid: User}}
	if !o.ByRoot {
		// Only one id is mapped here, and it holds the capabilities that could undo the mounts.
		user := []syscall.SysProcIDMap{{ContainerID: User, Size: 1}}
		attributes.Cloneflags, attributes.UidMappings, attributes.GidMappings = unix.CLONE_NEWUSER, user, user
	}
	runtime.LockOSThread() // the next setting is the thread's
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	child, err := syscall.ForkExec(o.Command[0], o.Command, &syscall.ProcAttr{Dir: o.Dir, Env: o.Env, Files: []uintptr{0, 1, 2}, Sys: attributes})
	if err != nil {
		return 0, fmt.Errorf("starting %s: %w", o.Command[0], err)
	}
	for { // orphans are this process's to reap
		var status syscall.WaitStatus
		switch ended, err := syscall.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 0, err
		case ended == child && status.Signaled():
			return 128 + int(status.Signal()), nil
		case ended == child:
			return status.ExitStatus(), nil
		}
	}
}

func (o spec) build(socket *os.File) error {
	unix.Umask(0o022)
	if err := errors.Join(o.mount(), raiseLoopback(), unix.Sethostname([]byte("drill"))); err != nil {
		return err
	}
	var descriptors []int
	for _, address := range o.Addresses {
		listener, err := net.Listen("tcp4", address)
		if err != nil {
			return err
		}
		defer listener.Close()
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer file.Close()
		descriptors = append(descriptors, int(file.Fd()))
	}
	return unix.Sendmsg(int(socket.Fd()), []byte(ready), unix.UnixRights(descriptors...), nil, 0)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raising loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// mount builds the file system, and makes it the only one.
func (o spec) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("mount", err)
	} else if err := o.mountNew("tmpfs", "/", "mode=755"); err != nil {
		return err
	}
	err := errors.Join(o.mountNew("proc", "/proc", ""), o.mountNew("tmpfs", "/dev/shm", "mode=1777"),
		o.mountNew("devpts", "/dev/pts", "newinstance,ptmxmode=666"))
	for name, target := range map[string]string{"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(o.Root, "dev", name)))
	}
	for _, path := range system {
		if target, _ := os.Readlink(path); target != "" && filepath.Dir(path) == "/" {
			err = errors.Join(err, os.Symlink(target, filepath.Join(o.Root, path)))
		} else if failure := o.bind(Mount{From: path, To: path}); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	for _, mount := range o.Mounts {
		err = errors.Join(err, o.bind(mount))
	}
	for path, text := range o.Files {
		err = errors.Join(err, o.write(path, text))
	}
	if err != nil {
		return err
	} else if err := os.Chdir(o.Root); err != nil {
		return err
	} else if err := unix.PivotRoot(".", "."); err != nil {
		return os.NewSyscallError("pivot_root", err)
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"),
		unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
}

func (o spec) mountNew(kind, path, options string) error {
	target := filepath.Join(o.Root, path)
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return os.NewSyscallError("mounting "+path, unix.Mount(kind, target, kind, unix.MS_NOSUID, options))
}

func (o spec) write(path, text string) error {
	target := filepath.Join(o.Root, path)
	return errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, []byte(text), 0o644))
}

func (o spec) bind(m Mount) error {
	target := filepath.Join(o.Root, m.To)
	info, err := os.Stat(m.From)
	if err == nil && info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if err == nil {
		err = o.write(m.To, "")
	}
	if err != nil {
		return err
	} else if err := unix.Mount(m.From, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return os.NewSyscallError("mounting "+m.From, err)
	}
	attributes := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOSUID}
	if !m.Writable {
		attributes.Attr_set |= unix.MOUNT_ATTR_RDONLY
	}
	return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, attributes))
}

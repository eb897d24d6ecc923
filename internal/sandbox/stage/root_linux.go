package stage

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	plain    = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = plain | unix.MOUNT_ATTR_RDONLY
)

// root is the sandbox's file system. It is mounted on top of the host's, which
// the stage goes on seeing, and only the command enters it. No look-up on either
// side follows a link, so one that is swapped in meanwhile redirects nothing.
type root struct{ fd int }

// newRoot makes what every sandbox has.
func newRoot() (*root, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("making mounts private: %w", err)
	}
	fd, err := newFileSystem("tmpfs", plain, map[string]string{"mode": "755"})
	if err == nil {
		err = unix.MoveMount(fd, "", unix.AT_FDCWD, "/", unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return nil, fmt.Errorf("mounting a root: %w", err)
	}
	r := &root{fd: fd}
	// Root owns the kernel's settings, and needs no capability to change them.
	err = errors.Join(r.mountNew("/proc", "proc", readOnly|unix.MOUNT_ATTR_NOEXEC, nil),
		r.mountNew("/dev/pts", "devpts", unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NOEXEC, map[string]string{"ptmxmode": "666"}))
	if err != nil {
		return nil, err
	}
	var mounts []Mount
	for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		mounts = append(mounts, Mount{Kind: Device, Path: "/dev/" + device, Target: "/dev/" + device})
	}
	if terminal, _ := os.Readlink("/proc/self/fd/0"); strings.HasPrefix(terminal, "/dev/pts/") { // so that it has a name
		mounts = append(mounts, Mount{Kind: Device, Path: "/dev/console", Target: terminal})
	}
	for link, target := range map[string]string{"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"} {
		mounts = append(mounts, Mount{Kind: Link, Path: "/dev/" + link, Target: target})
	}
	return r, r.addAll(mounts)
}

// build adds the mounts, and makes the folders that lead to them read-only. It returns the
// root, and the scaffold: another mount of just those folders, which can be written.
func (r *root) build(mounts []Mount) (whole, scaffold *os.File, err error) {
	bare, err := unix.OpenTree(r.fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH)
	if err != nil {
		return nil, nil, err
	}
	if err := r.addAll(mounts); err != nil {
		return nil, nil, err
	}
	copied, err := unix.FcntlInt(uintptr(r.fd), unix.F_DUPFD_CLOEXEC, 0)
	return os.NewFile(uintptr(copied), "root"), os.NewFile(uintptr(bare), "scaffold"),
		errors.Join(err, unix.MountSetattr(r.fd, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: readOnly}))
}

func (r *root) addAll(mounts []Mount) error {
	for _, m := range mounts {
		if err := r.add(m); err != nil {
			return fmt.Errorf("%s: %w", m.Path, err)
		}
	}
	return nil
}

func (r *root) add(m Mount) error {
	switch m.Kind {
	case ReadOnly:
		return r.bind(m.Path, m.Path, readOnly)
	case Writable:
		return r.bind(m.Path, m.Path, plain)
	case Device:
		return r.bind(m.Target, m.Path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NOSUID)
	case Empty:
		folder, err := r.ensure(m.Path, true)
		if err != nil {
			return err
		}
		return unix.Close(folder)
	case Text:
		return r.write(m.Path, m.Target)
	case Link:
		parent, err := r.ensure(path.Dir(m.Path), true)
		if err != nil {
			return err
		}
		defer unix.Close(parent)
		return unix.Symlinkat(m.Target, parent, path.Base(m.Path))
	}
	return nil
}

func (r *root) write(name, text string) error {
	parent, err := r.ensure(path.Dir(name), true)
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	fd, err := unix.Openat(parent, path.Base(name), unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o444)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// bind shows the host's source at target. One that has gone is left out.
func (r *root) bind(source, target string, attributes uint64) error {
	from, err := open(unix.AT_FDCWD, source)
	if errors.Is(err, unix.ENOENT) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(from)
	tree, err := clone(from, attributes)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return r.attach(tree, target)
}

func (r *root) mountNew(target, kind string, attributes int, options map[string]string) error {
	fd, err := newFileSystem(kind, attributes, options)
	if err != nil {
		return fmt.Errorf("mounting %s: %w", kind, err)
	}
	defer unix.Close(fd)
	return r.attach(fd, target)
}

func (r *root) attach(tree int, name string) error {
	target, err := r.ensure(name, isFolder(tree))
	if err != nil {
		return err
	}
	defer unix.Close(target)
	return move(tree, target)
}

// ensure opens a path of the sandbox, which it creates if need be.
func (r *root) ensure(name string, folder bool) (int, error) {
	fd, err := open(r.fd, "."+name)
	if !errors.Is(err, unix.ENOENT) {
		return fd, err
	}
	parent, err := r.ensure(path.Dir(name), true)
	if err != nil {
		return -1, err
	}
	defer unix.Close(parent)
	if err := create(parent, path.Base(name), folder); err != nil {
		return -1, err
	}
	return open(parent, path.Base(name))
}

func create(dir int, name string, folder bool) error {
	if folder {
		return unix.Mkdirat(dir, name, 0o755)
	}
	return unix.Mknodat(dir, name, unix.S_IFREG|0o644, 0)
}

// open follows no link, and opens a final one itself.
func open(dir int, name string) (int, error) {
	return unix.Openat2(dir, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC | unix.O_NOFOLLOW, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func isFolder(fd int) bool {
	var info unix.Stat_t
	return unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}

func clone(source int, attributes uint64) (int, error) {
	tree, err := unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
}

func move(tree, target int) error {
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func newFileSystem(kind string, attributes int, options map[string]string) (int, error) {
	config, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(config)
	for name, value := range options {
		if err := unix.FsconfigSetString(config, name, value); err != nil {
			return -1, err
		}
	}
	if err := unix.FsconfigCreate(config); err != nil {
		return -1, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, attributes)
}

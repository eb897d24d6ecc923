package stage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// The two things that stand in for whatever is hidden.
	hiddenFile, hiddenFolder = "/dev/.hidden-file", "/dev/.hidden-folder"
	// reservedFolder ignores all that it holds, or `git clean` and `git stash -u` would fail on it.
	reservedFolder = "/dev/.reserved"

	plain    = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = plain | unix.MOUNT_ATTR_RDONLY
)

// root is the sandbox's file system. It is mounted on top of the host's, which
// the stage goes on seeing, and only the command enters it. No look-up on either
// side follows a link, so one that is swapped in meanwhile redirects nothing.
type root struct {
	fd int
	// unsealed are the folders in memory that become read-only once they are filled.
	unsealed []int
	held     []held
}

// newRoot makes what every sandbox has.
func newRoot() (*root, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("making mounts private: %w", err)
	}
	fd, err := newFileSystem("tmpfs", plain, "mode", "755")
	if err == nil {
		err = unix.MoveMount(fd, "", unix.AT_FDCWD, "/", unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return nil, fmt.Errorf("mounting a root: %w", err)
	}
	r := &root{fd: fd, unsealed: []int{fd}}
	// Root owns the kernel's settings, and needs no capability to change them.
	err = errors.Join(r.mountNew("/proc", "proc", readOnly|unix.MOUNT_ATTR_NOEXEC),
		r.mountNew("/dev/pts", "devpts", unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NOEXEC, "ptmxmode", "666"))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unix.Mknodat(fd, hiddenFile[1:], unix.S_IFREG, 0), unix.Mkdirat(fd, hiddenFolder[1:], 0)); err != nil {
		return nil, err
	}
	if err := r.makeReserved(); err != nil {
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
	for _, file := range []string{"keys", "kpagecgroup", "kpagecount", "kpageflags", "slabinfo", "timer_list", "vmallocinfo"} {
		mounts = append(mounts, Mount{Kind: Hidden, Path: "/proc/" + file})
	}
	return r, r.addAll(mounts)
}

func (r *root) makeReserved() error {
	if err := create(r.fd, reservedFolder[1:], true, 0o755); err != nil {
		return err
	}
	fd, err := unix.Openat(r.fd, reservedFolder[1:]+"/.gitignore", unix.O_CREAT|unix.O_WRONLY|unix.O_CLOEXEC, 0o444)
	if err != nil {
		return err
	}
	_, err = unix.Write(fd, []byte("*\n"))
	return errors.Join(err, unix.Close(fd))
}

func (r *root) build(mounts []Mount) error {
	if err := r.addAll(mounts); err != nil {
		return err
	}
	// A folder that is a mount point anywhere in the namespace cannot be renamed.
	// Covering it on the host's side leaves no boundary for a rename inside to cross.
	for _, m := range slices.Backward(mounts) {
		if m.Kind != Pin {
			continue
		}
		if err := r.hide(unix.AT_FDCWD, m.Path, hiddenFolder); err != nil {
			return fmt.Errorf("pinning %s: %w", m.Path, err)
		}
	}
	for _, fd := range r.unsealed {
		if err := unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: readOnly}); err != nil {
			return fmt.Errorf("making a folder read-only: %w", err)
		}
		if fd != r.fd {
			unix.Close(fd)
		}
	}
	return nil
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
	if m.Make != Nothing {
		if err := r.hold(m); err != nil {
			return err
		}
	}
	switch m.Kind {
	case Bind:
		if m.Write {
			return r.bind(cmp.Or(m.Target, m.Path), m.Path, plain)
		}
		return r.bind(cmp.Or(m.Target, m.Path), m.Path, readOnly)
	case Device:
		return r.bind(m.Target, m.Path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NOSUID)
	case Private:
		return r.mountNew(m.Path, "tmpfs", plain, "mode", "700")
	case Empty:
		fd, err := newFileSystem("tmpfs", plain, "mode", "755")
		if err != nil {
			return err
		}
		r.unsealed = append(r.unsealed, fd)
		return r.attach(fd, m.Path)
	case Hidden:
		return r.hide(r.fd, m.Path[1:], hiddenFolder)
	case Reserved:
		return r.hide(r.fd, m.Path[1:], reservedFolder)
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

// bind shows the host's source at target. One that has gone is left out.
func (r *root) bind(source, target string, attributes uint64) error {
	from, err := open(unix.AT_FDCWD, source, unix.O_PATH)
	if errors.Is(err, unix.ENOENT) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(from)
	tree, err := clone(from, "", attributes)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return r.attach(tree, target)
}

// hide covers what is at name, if anything is. A folder is covered with the given one.
func (r *root) hide(dir int, name, folder string) error {
	target, err := open(dir, name, unix.O_PATH)
	if errors.Is(err, unix.ENOENT) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(target)
	cover := hiddenFile
	if isFolder(target) {
		cover = folder
	}
	tree, err := clone(r.fd, cover[1:], readOnly)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return move(tree, target)
}

func (r *root) mountNew(target, kind string, attributes int, options ...string) error {
	fd, err := newFileSystem(kind, attributes, options...)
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
	fd, err := open(r.fd, "."+name, unix.O_PATH)
	if !errors.Is(err, unix.ENOENT) {
		return fd, err
	}
	parent, err := r.ensure(path.Dir(name), true)
	if err != nil {
		return -1, err
	}
	defer unix.Close(parent)
	if err := create(parent, path.Base(name), folder, 0o755); err != nil {
		return -1, err
	}
	return open(parent, path.Base(name), unix.O_PATH)
}

func create(dir int, name string, folder bool, mode uint32) error {
	if folder {
		return unix.Mkdirat(dir, name, mode)
	}
	return unix.Mknodat(dir, name, unix.S_IFREG|mode&^0o111, 0)
}

// open follows no link. With O_PATH, it opens a final one itself.
func open(dir int, name string, flags uint64) (int, error) {
	return unix.Openat2(dir, name, &unix.OpenHow{Flags: flags | unix.O_CLOEXEC | unix.O_NOFOLLOW, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func isFolder(fd int) bool {
	var info unix.Stat_t
	return unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}

func clone(dir int, name string, attributes uint64) (int, error) {
	tree, err := unix.OpenTree(dir, name, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
}

func move(tree, target int) error {
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// newFileSystem takes its options as a name and then a value.
func newFileSystem(kind string, attributes int, options ...string) (int, error) {
	config, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(config)
	for option := range slices.Chunk(options, 2) {
		if err := unix.FsconfigSetString(config, option[0], option[1]); err != nil {
			return -1, err
		}
	}
	if err := unix.FsconfigCreate(config); err != nil {
		return -1, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, attributes)
}

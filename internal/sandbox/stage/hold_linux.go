package stage

import (
	"errors"
	"path"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// held is something on the host that a stage made, so that it could be mounted on.
// The sticky bit marks it as such. Removing it would undo the mount in every
// sandbox, so each holds a shared lock on it, and the last one out removes it.
type held struct {
	parent, fd int
	name       string
	pinned     bool
}

func (r *root) hold(m Mount) error {
	parent, err := open(unix.AT_FDCWD, path.Dir(m.Path), unix.O_PATH)
	if err != nil {
		return unlessRefused(err)
	}
	name, mode := path.Base(m.Path), uint32(0o777|unix.S_ISVTX)
	if m.Make == KeptFolder {
		mode = 0o777
	}
	for {
		if err := create(parent, name, m.Make != File, mode); err != nil && !errors.Is(err, unix.EEXIST) {
			return unlessRefused(err)
		}
		fd, err := open(parent, name, unix.O_RDONLY|unix.O_NONBLOCK)
		if errors.Is(err, unix.ENOENT) {
			continue
		} else if err != nil {
			return err
		}
		var info unix.Stat_t
		if err := errors.Join(unix.Flock(fd, unix.LOCK_SH), unix.Fstat(fd, &info)); err != nil {
			return err
		}
		if info.Nlink > 0 { // or else another sandbox has just removed it
			r.held = append(r.held, held{parent, fd, name, m.Kind == Pin})
			return nil
		}
		unix.Close(fd)
	}
}

// unlessRefused drops the errors that the command would meet too, if it tried to create the path.
func unlessRefused(err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.EROFS) {
		return nil
	}
	return err
}

// clear undoes the mounts, and releases what is held.
func (r *root) clear() {
	if len(r.held) == 0 {
		return
	}
	_ = errors.Join(unix.Fchdir(r.fd), unix.Unmount(".", unix.MNT_DETACH))
	for _, h := range slices.Backward(r.held) {
		if h.pinned {
			_ = unix.Unmount("/proc/self/fd/"+strconv.Itoa(h.parent)+"/"+h.name, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
		}
		h.release()
	}
}

// Clear removes what a stage that was killed has made for its mounts.
func Clear(mounts []Mount) {
	for _, m := range slices.Backward(mounts) {
		if m.Make == Nothing {
			continue
		}
		if parent, err := open(unix.AT_FDCWD, path.Dir(m.Path), unix.O_PATH); err == nil {
			fd, _ := open(parent, path.Base(m.Path), unix.O_RDONLY|unix.O_NONBLOCK) // without it, nothing is removed
			held{parent: parent, fd: fd, name: path.Base(m.Path)}.release()
		}
	}
}

// release removes what was made, if it is still empty and no other sandbox holds it. What
// is not empty stays as an ordinary file or folder. A failure leaves it for the next sandbox.
func (h held) release() {
	defer unix.Close(h.parent)
	defer unix.Close(h.fd)
	var info unix.Stat_t
	if unix.Flock(h.fd, unix.LOCK_EX|unix.LOCK_NB) != nil || unix.Fstat(h.fd, &info) != nil || info.Mode&unix.S_ISVTX == 0 || info.Nlink == 0 {
		return
	}
	var kept error = unix.ENOTEMPTY
	if isFolder(h.fd) {
		kept = unix.Unlinkat(h.parent, h.name, unix.AT_REMOVEDIR)
	} else if info.Size == 0 {
		kept = unix.Unlinkat(h.parent, h.name, 0)
	}
	if kept != nil {
		_ = unix.Fchmod(h.fd, info.Mode&0o7777&^unix.S_ISVTX)
	}
}

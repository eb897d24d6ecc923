package stage

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clawguard/clawguard/internal/landlock"
)

// changes are all the ways to change a file that Landlock knows.
const changes = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_REFER |
	unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
	unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
	unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK

// restrict confines the calling thread, and so whatever it starts. It returns the
// listener at which their file operations wait for a supervisor.
func restrict(r *root, spec *Spec, version int) (listener int, err error) {
	if err := errors.Join(unix.Unshare(unix.CLONE_FS), unix.Fchdir(r.fd), unix.Chroot("."), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return -1, fmt.Errorf("entering the root: %w", err)
	}
	if err := applyLandlock(r, spec, version); err != nil {
		return -1, fmt.Errorf("applying Landlock: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return -1, fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := unix.Chdir(spec.Dir); err != nil {
		return -1, fmt.Errorf("entering %s: %w", spec.Dir, err)
	}
	return applyFilter(version)
}

func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) { // past the last
			return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
		} else if err != nil {
			return err
		}
	}
}

// applyLandlock leaves the command no way of its own to change a file of the user's.
// It also keeps signals and Unix sockets from reaching a process outside.
func applyLandlock(r *root, spec *Spec, version int) error {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: changes}
	if version >= landlock.Scopes {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if version >= landlock.Sockets {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(rules))
	const own = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK
	// A new terminal is opened by an ioctl, which the supervisor does not see.
	allowed := map[string]uint64{"/dev/pts": unix.LANDLOCK_ACCESS_FS_WRITE_FILE}
	for _, dir := range spec.Own {
		allowed[dir] = own
	}
	for dir, access := range allowed {
		if err := allow(rules, r, dir, access); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allow(rules uintptr, r *root, dir string, access uint64) error {
	fd, err := open(r.fd, "."+dir)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Parent_fd: int32(fd), Allowed_access: access}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

package landlock

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// Version returns the kernel's version of Landlock, or why the sandbox cannot run here.
func Version() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64":
		return 0, fmt.Errorf("the sandbox needs amd64 or arm64, and this is %s", runtime.GOARCH)
	case errno != 0:
		return 0, fmt.Errorf("the kernel's Landlock is off (%w); use Linux 6.2 or later, with landlock in the boot parameter lsm=, and let a container make its calls", errno)
	case version < Truncate:
		return 0, fmt.Errorf("version %d of Landlock cannot stop a file being emptied; use Linux 6.2 or later", version)
	}
	return int(version), nil
}

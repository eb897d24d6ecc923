//go:build unix

package hook

import (
	"os/exec"
	"syscall"
)

// detach keeps a host that ends the hook's process group from ending this too.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

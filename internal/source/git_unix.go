//go:build unix

package source

import (
	"os/exec"
	"syscall"
)

// detach takes the terminal from a command, so that ssh cannot wait at a prompt,
// and makes cancelling it end the programs that it started.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

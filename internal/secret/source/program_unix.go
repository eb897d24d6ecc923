//go:build unix

package source

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate keeps a program from the terminal and from the confined command's descriptor 3,
// and has what it starts ended with it if it is stopped.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr, cmd.ExtraFiles = &syscall.SysProcAttr{Setsid: true}, []*os.File{nil}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

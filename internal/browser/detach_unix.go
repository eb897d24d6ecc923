//go:build unix

package browser

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl+C from the browser.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

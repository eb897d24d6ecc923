package claudecode

import "golang.org/x/sys/unix"

// commandLine returns a process's arguments, with NULs between them. Here its variables follow them.
func commandLine(pid int) string {
	text, _ := unix.SysctlRaw("kern.procargs2", pid) // it may have ended
	return string(text)
}

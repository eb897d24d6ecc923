//go:build !darwin

package claudecode

import (
	"os"
	"strconv"
)

// commandLine returns a process's arguments, with NULs between them.
func commandLine(pid int) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline") // Windows has no such file
	return string(text)
}

//go:build !linux

package landlock

import (
	"fmt"
	"runtime"
)

// Version says why the sandbox cannot run here.
func Version() (int, error) {
	return 0, fmt.Errorf("the sandbox needs Linux, and this is %s", runtime.GOOS)
}

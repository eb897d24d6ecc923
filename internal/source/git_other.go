//go:build !unix

package source

import "os/exec"

// detach does nothing here. The limit on silence ends an ssh that waits at a prompt.
func detach(*exec.Cmd) {}

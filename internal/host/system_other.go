//go:build !unix

package host

import "os/exec"

func detach(*exec.Cmd) {}

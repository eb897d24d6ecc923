//go:build !unix

package source

import "os/exec"

// isolate does nothing where there is no sandbox, and only the owner runs a source.
func isolate(*exec.Cmd) {}

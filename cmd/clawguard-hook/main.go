// Command clawguard-hook answers one event of an agent host. `clawguard setup` installs it.
//
// It is over in milliseconds, so it does not read its container's processor limit,
// and seldom collects garbage.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"os"
	"runtime/debug"

	"github.com/clawguard/clawguard/internal/hook"
)

func main() {
	debug.SetGCPercent(400)
	os.Exit(hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

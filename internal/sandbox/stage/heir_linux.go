package stage

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Bequeath has a program run, with input as its standard input, if this process and
// the sandbox both end before cancel is called. Until then a shell waits in its
// place, in a session of its own, which a SIGKILL to the process group does not reach.
func (s *Stage) Bequeath(argv []string, input []byte) (cancel func(), err error) {
	fd, err := unix.MemfdCreate("input", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "input")
	defer file.Close()
	if _, err := file.WriteAt(input, 0); err != nil {
		return nil, err
	}
	heir, err := os.StartProcess("/bin/sh", append([]string{"sh", "-c", `read _ <&3; exec "$@"`, "sh"}, argv...), &os.ProcAttr{
		Dir: "/", Env: []string{}, Files: []*os.File{file, os.Stderr, os.Stderr, s.gone}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, err
	}
	s.bequeathed = true
	return func() {
		_ = heir.Kill() // it may have been killed already
		s.alive.Close()
		go heir.Wait() //nolint:errcheck // its status is known
	}, nil
}

package stage

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/clawguard/clawguard/internal/landlock"
)

// asked stands for a call that goes to the supervisor.
const asked = unix.Errno(unix.SECCOMP_RET_USER_NOTIF - unix.SECCOMP_RET_ERRNO)

// TestTheFilter runs it in an interpreter, so it needs no kernel of each age.
func TestTheFilter(t *testing.T) {
	const pass, refuse, absent, noFamily, unknown = 0, unix.EPERM, unix.ENOSYS, unix.EAFNOSUPPORT, unix.ENOTTY
	for _, tc := range []struct {
		call []uint32 // the number, and then the arguments
		// want is under Landlock's versions 3, 6 and 9.
		want [3]unix.Errno
	}{
		{[]uint32{unix.SYS_READ}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{0x40000000 | unix.SYS_READ}, [...]unix.Errno{absent, absent, absent}},
		{[]uint32{unix.SYS_IO_URING_SETUP}, [...]unix.Errno{absent, absent, absent}},
		{[]uint32{unix.SYS_OPENAT, 0, 0, unix.O_RDONLY}, [...]unix.Errno{asked, asked, asked}},
		{[]uint32{unix.SYS_OPENAT, 0, 0, unix.O_PATH}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_FCHMODAT2}, [...]unix.Errno{asked, asked, asked}},
		{[]uint32{unix.SYS_OPENAT2}, [...]unix.Errno{absent, absent, absent}},
		{[]uint32{unix.SYS_SETXATTRAT}, [...]unix.Errno{absent, absent, absent}},
		{[]uint32{unix.SYS_SECCOMP, 0, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, [...]unix.Errno{refuse, refuse, refuse}},
		{[]uint32{unix.SYS_SECCOMP}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_IOCTL, 0, unix.FS_IOC_SETFLAGS}, [...]unix.Errno{unknown, unknown, unknown}},
		{[]uint32{unix.SYS_IOCTL, 0, unix.FICLONE}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_KEYCTL}, [...]unix.Errno{refuse, refuse, refuse}},
		{[]uint32{unix.SYS_CLONE, unix.CLONE_VM}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_CLONE, unix.CLONE_VM | unix.CLONE_NEWUSER}, [...]unix.Errno{refuse, refuse, refuse}},
		{[]uint32{unix.SYS_IOCTL, 0, unix.TIOCSTI}, [...]unix.Errno{refuse, refuse, refuse}},
		{[]uint32{unix.SYS_IOCTL, 0, unix.TIOCGWINSZ}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_IOCTL, 0, setAsync}, [...]unix.Errno{refuse, pass, pass}},
		{[]uint32{unix.SYS_FCNTL, 0, unix.F_SETFL, unix.O_ASYNC}, [...]unix.Errno{refuse, pass, pass}},
		{[]uint32{unix.SYS_FCNTL, 0, unix.F_SETFL, unix.O_NONBLOCK}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_FCNTL, 0, unix.F_DUPFD, unix.O_ASYNC}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_KILL, 0}, [...]unix.Errno{refuse, pass, pass}},
		{[]uint32{unix.SYS_KILL, 2}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_SETPRIORITY, unix.PRIO_PGRP}, [...]unix.Errno{refuse, refuse, refuse}},
		{[]uint32{unix.SYS_SETPRIORITY, unix.PRIO_PROCESS}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_SOCKET, unix.AF_INET6}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_SOCKET, unix.AF_VSOCK}, [...]unix.Errno{noFamily, noFamily, noFamily}},
		{[]uint32{unix.SYS_SOCKET, unix.AF_UNIX}, [...]unix.Errno{noFamily, noFamily, pass}},
		{[]uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, [...]unix.Errno{pass, pass, pass}},
		{[]uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_DGRAM}, [...]unix.Errno{refuse, refuse, pass}},
		{[]uint32{unix.SYS_SOCKETPAIR, unix.AF_TIPC, unix.SOCK_STREAM}, [...]unix.Errno{noFamily, noFamily, noFamily}},
	} {
		for i, version := range []int{landlock.Truncate, landlock.Scopes, landlock.Sockets} {
			assert.Equal(t, tc.want[i], interpret(t, filter(version), auditArch(), tc.call), "%v under version %d", tc.call, version)
			assert.Equal(t, absent, interpret(t, filter(version), unix.AUDIT_ARCH_I386, tc.call))
		}
	}
}

func interpret(t *testing.T, p program, arch uint32, call []uint32) unix.Errno {
	var raw []bpf.RawInstruction
	for _, in := range p {
		raw = append(raw, bpf.RawInstruction{Op: in.Code, Jt: in.Jt, Jf: in.Jf, K: in.K})
	}
	instructions, _ := bpf.Disassemble(raw)
	machine, err := bpf.NewVM(instructions)
	require.NoError(t, err)
	data := make([]byte, 64) // the interpreter reads words as a network has them
	binary.BigEndian.PutUint32(data, call[0])
	binary.BigEndian.PutUint32(data[4:], arch)
	for i, argument := range call[1:] {
		binary.BigEndian.PutUint32(data[16+8*i:], argument)
	}
	action, err := machine.Run(data)
	require.NoError(t, err)
	if action == unix.SECCOMP_RET_ALLOW {
		return 0
	}
	return unix.Errno(action - unix.SECCOMP_RET_ERRNO)
}

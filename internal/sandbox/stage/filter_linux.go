package stage

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// auditArch is how seccomp names this architecture, or 0 if the filter is not written for it.
func auditArch() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

// program is classic BPF over a struct seccomp_data.
type program = []unix.SockFilter

// Offsets in that struct. An argument's is that of its low half.
const callNumber, callArch, firstArgument, secondArgument, thirdArgument = 0, 4, 16, 24, 32

// FIOASYNC and IOPRIO_WHO_PGRP, which are the same on both architectures.
const setAsync, ioPriorityOfGroup = 0x5452, 2

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func answer(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fail(errno unix.Errno) program { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs body, which must answer, if the loaded word passes the test against any of the values.
func when(test uint16, body program, values ...uint32) (p program) {
	for i, value := range values {
		jump := unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(len(values) - 1 - i)}
		if i == len(values)-1 {
			jump.Jf = uint8(len(body))
		}
		p = append(p, jump)
	}
	return append(p, body...)
}

// filter refuses what namespaces do not divide. Where Landlock is too old to keep
// signals and Unix sockets inside, it refuses the calls that could lead out.
func filter(landlock int) program {
	const is, hasBit, x32 = unix.BPF_JEQ, unix.BPF_JSET, 0x40000000
	pass, refuse, absent := answer(unix.SECCOMP_RET_ALLOW), fail(unix.EPERM), fail(unix.ENOSYS)
	refuseIf := func(argument uint32, test uint16, values ...uint32) program {
		return slices.Concat(load(argument), when(test, refuse, values...), pass)
	}
	inFamilies := func(then program, families ...uint32) program {
		return slices.Concat(load(firstArgument), when(is, then, families...), fail(unix.EAFNOSUPPORT))
	}
	families, pair := []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}, pass
	if landlock >= landlockSockets {
		families = append(families, unix.AF_UNIX)
	} else { // a pair of datagram sockets can still send to a path
		kind := append(load(secondArgument), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: 0xf})
		pair = slices.Concat(kind, when(is, pass, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), refuse)
	}
	requests := []uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCSETD}
	var older program
	if landlock < landlockScopes {
		// The process group holds the caller. It is also whom a terminal signals, once O_ASYNC is set.
		requests = append(requests, setAsync)
		older = slices.Concat(when(is, refuseIf(firstArgument, is, 0), unix.SYS_KILL),
			when(is, slices.Concat(load(secondArgument), when(is, refuseIf(thirdArgument, hasBit, unix.O_ASYNC), unix.F_SETFL), pass), unix.SYS_FCNTL))
	}
	return slices.Concat(
		load(callArch), program{{Code: unix.BPF_JMP | is | unix.BPF_K, K: auditArch(), Jt: 1}}, absent,
		load(callNumber), when(hasBit, absent, x32),
		// A filter cannot read the arguments of these, and programs fall back on others.
		when(is, absent, unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP),
		when(is, refuse, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN,
			unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SETNS),
		when(is, refuseIf(firstArgument, hasBit, unix.CLONE_NEWUSER), unix.SYS_CLONE, unix.SYS_UNSHARE),
		when(is, refuseIf(secondArgument, is, requests...), unix.SYS_IOCTL),
		when(is, inFamilies(pass, families...), unix.SYS_SOCKET),
		when(is, inFamilies(pair, unix.AF_UNIX), unix.SYS_SOCKETPAIR),
		// No Landlock keeps these from the rest of the caller's process group.
		when(is, refuseIf(firstArgument, is, unix.PRIO_PGRP), unix.SYS_SETPRIORITY),
		when(is, refuseIf(firstArgument, is, ioPriorityOfGroup), unix.SYS_IOPRIO_SET),
		older, pass,
	)
}

func applyFilter(landlock int) error {
	p := filter(landlock)
	loaded := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&loaded))); errno != 0 {
		return errno
	}
	return nil
}

package stage

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clawguard/clawguard/internal/landlock"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

// auditArch is how seccomp names this architecture, or 0 if the filter is not written for it.
func auditArch() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

// program is classic BPF over a struct seccomp_data.
type program = []unix.SockFilter

// Offsets in that struct. An argument's is that of its low half.
const callNumber, callArch, firstArgument, secondArgument, thirdArgument = 0, 4, 16, 24, 32

// newestCall is the last system call that was considered here. A later one could change a file unjudged.
const newestCall = unix.SYS_MSEAL

// FIOASYNC and IOPRIO_WHO_PGRP, which are the same on both architectures.
const setAsync, ioPriorityOfGroup = 0x5452, 2

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func mask(bits uint32) program {
	return program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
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

// supervised hands the calls about files to the supervisor.
func supervised() (p program) {
	pass, ask := answer(unix.SECCOMP_RET_ALLOW), answer(unix.SECCOMP_RET_USER_NOTIF)
	for _, call := range supervisor.Calls() {
		body := ask
		if argument, opens := supervisor.OpenFlags(call); opens {
			body = slices.Concat(load(firstArgument+8*uint32(argument)), when(unix.BPF_JSET, pass, unix.O_PATH), ask)
		}
		if call == unix.SYS_RT_SIGACTION {
			body = slices.Concat(load(firstArgument), when(unix.BPF_JEQ, ask, uint32(unix.SIGCHLD)), pass)
		}
		p = append(p, when(unix.BPF_JEQ, body, call)...)
	}
	return p
}

// ioctls passes those of terminals, pipes and sockets, less the refused ones, and the copying of a file.
// Others, such as those of a file system, can change a file that is open only for reading.
func ioctls(refused []uint32) program {
	const is, kindBits, terminals, sockets = unix.BPF_JEQ, 0xff00, 0x5400, 0x8900
	pass := answer(unix.SECCOMP_RET_ALLOW)
	return slices.Concat(load(secondArgument), when(is, fail(unix.EPERM), refused...), when(is, pass, unix.FICLONE, unix.FICLONERANGE, unix.FS_IOC_GETFLAGS),
		mask(kindBits), when(is, pass, terminals, sockets), fail(unix.ENOTTY))
}

// filter also refuses what namespaces do not divide. Where Landlock is too old to keep
// signals and Unix sockets inside, it refuses the calls that could lead out.
func filter(version int) program {
	const is, hasBit = unix.BPF_JEQ, unix.BPF_JSET
	pass, refuse, absent := answer(unix.SECCOMP_RET_ALLOW), fail(unix.EPERM), fail(unix.ENOSYS)
	refuseIf := func(argument uint32, test uint16, values ...uint32) program {
		return slices.Concat(load(argument), when(test, refuse, values...), pass)
	}
	inFamilies := func(then program, families ...uint32) program {
		return slices.Concat(load(firstArgument), when(is, then, families...), fail(unix.EAFNOSUPPORT))
	}
	families, pair := []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}, pass
	if version >= landlock.Sockets {
		families = append(families, unix.AF_UNIX)
	} else { // a pair of datagram sockets can still send to a path
		pair = slices.Concat(load(secondArgument), mask(0xf), when(is, pass, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), refuse)
	}
	requests := []uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCSETD}
	var older program
	if version < landlock.Scopes {
		// The process group holds the caller. It is also whom a terminal signals, once O_ASYNC is set.
		requests = append(requests, setAsync)
		older = slices.Concat(when(is, refuseIf(firstArgument, is, 0), unix.SYS_KILL),
			when(is, slices.Concat(load(secondArgument), when(is, refuseIf(thirdArgument, hasBit, unix.O_ASYNC), unix.F_SETFL), pass), unix.SYS_FCNTL))
	}
	return slices.Concat(
		load(callArch), program{{Code: unix.BPF_JMP | is | unix.BPF_K, K: auditArch(), Jt: 1}}, absent,
		load(callNumber), when(unix.BPF_JGT, absent, newestCall), // which covers the x32 calls
		supervised(),
		// A filter cannot read the arguments of these, and programs fall back on others.
		when(is, absent, unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_OPENAT2),
		// A program's own Landlock rules would not bind the supervisor.
		when(is, absent, unix.SYS_LANDLOCK_CREATE_RULESET),
		when(is, refuse, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN,
			unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SETNS),
		when(is, refuseIf(firstArgument, hasBit, unix.CLONE_NEWUSER), unix.SYS_CLONE, unix.SYS_UNSHARE),
		// If the parent died, the command could else answer its own calls.
		when(is, refuseIf(secondArgument, hasBit, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER), unix.SYS_SECCOMP),
		when(is, ioctls(requests), unix.SYS_IOCTL),
		when(is, inFamilies(pass, families...), unix.SYS_SOCKET),
		when(is, inFamilies(pair, unix.AF_UNIX), unix.SYS_SOCKETPAIR),
		// No Landlock keeps these from the rest of the caller's process group.
		when(is, refuseIf(firstArgument, is, unix.PRIO_PGRP), unix.SYS_SETPRIORITY),
		when(is, refuseIf(firstArgument, is, ioPriorityOfGroup), unix.SYS_IOPRIO_SET),
		older, pass,
	)
}

// applyFilter returns the filter's listener. Once the supervisor has taken a call, only a
// fatal signal ends the wait, so no call is made twice.
func applyFilter(version int) (listener int, err error) {
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	p := filter(version)
	loaded := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	switch fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&loaded))); errno {
	case 0:
		return int(fd), nil
	case unix.EBUSY:
		return -1, errors.New("another program already supervises this process's system calls, and Linux allows only one; run clawguard outside that sandbox")
	default:
		return -1, fmt.Errorf("applying seccomp: %w", errno)
	}
}

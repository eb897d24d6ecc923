// Package stage is the first process of a sandbox, and its parent's line to it.
//
// [Open] starts this program again in new user, mount, network, PID and IPC
// namespaces. There this package's init takes the process over, before the rest
// of the program is initialised, so it must import nothing that is slow to start.
// The stage builds the file system that a [Spec] describes, starts the command
// with no privilege, and ends every process when the command or the parent ends.
// The command's file operations go to a supervisor in the parent. The stage knows
// nothing of policy.
package stage

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// ErrUnsupported says that this system cannot confine a command.
var ErrUnsupported = errors.New("this system cannot confine a command")

// Kind is what a [Mount] puts at its path.
type Kind byte

// The kinds. Of the first four, each shows more than those before it.
const (
	Empty    Kind = iota // an empty folder
	Link                 // a symbolic link to Target
	ReadOnly             // the host's file or folder at the same path
	Writable             // the same, which the supervisor can change
	Device               // the host's device at Target
)

// Mount is one entry of the sandbox's file system.
type Mount struct {
	Kind Kind
	// Path is absolute, and leads through no link.
	Path, Target string
}

// Spec is a command and all that it can see.
type Spec struct {
	Program, Dir string
	// Own are the only folders in which the command can change files by itself.
	Own       []string
	Argv, Env []string
	// Mounts has each folder before what is in it. /proc and /dev are added.
	Mounts []Mount
}

// encode joins the fields with NUL, which none can hold. Paths need not be
// UTF-8, and both ends are the same program, so there is no version.
func (s *Spec) encode() ([]byte, error) {
	fields := []string{s.Program, s.Dir, strconv.Itoa(len(s.Own)), strconv.Itoa(len(s.Argv)), strconv.Itoa(len(s.Env))}
	fields = slices.Concat(fields, s.Own, s.Argv, s.Env)
	for _, m := range s.Mounts {
		fields = append(fields, string('0'+rune(m.Kind)), m.Path, m.Target)
	}
	text := strings.Join(fields, "\x00")
	if strings.Count(text, "\x00") != len(fields)-1 {
		return nil, errors.New("the command or its environment holds a NUL byte")
	}
	return []byte(text), nil
}

func decode(data []byte) *Spec {
	fields := strings.Split(string(data), "\x00")
	s, rest := &Spec{Program: fields[0], Dir: fields[1]}, fields[5:]
	for i, list := range []*[]string{&s.Own, &s.Argv, &s.Env} {
		length, _ := strconv.Atoi(fields[2+i])
		*list, rest = rest[:length], rest[length:]
	}
	for f := rest; len(f) > 0; f = f[3:] {
		s.Mounts = append(s.Mounts, Mount{Kind(f[0][0] - '0'), f[1], f[2]})
	}
	return s
}

// Exit is how a command ended.
type Exit struct {
	// Code is its status or, if a signal ended it, 128 more than that signal, as a shell has it.
	Code int
	// Abandoned says that processes which it had started were still running, and were ended.
	Abandoned bool
}

// Package stage is the first process of a sandbox, and its parent's line to it.
//
// [Open] starts this program again in new user, mount, network, PID and IPC
// namespaces. There this package's init takes the process over, before the rest
// of the program is initialised, so it must import nothing that is slow to start.
// The stage builds the file system that a [Spec] describes, starts the command
// with no privilege, and ends every process when the command or the parent ends.
// It knows nothing of policy.
package stage

import (
	"errors"
	"strconv"
	"strings"
)

var (
	// ErrUnsupported says that this system cannot confine a command.
	ErrUnsupported = errors.New("this system cannot confine a command")
	// ErrNotStarted says that the sandbox stood, but the program could not be run in it.
	ErrNotStarted = errors.New("the command could not be started in the sandbox")
)

// Kind is what a [Mount] puts at its path.
type Kind byte

// The kinds.
const (
	Bind     Kind = iota // the host's file or folder at Target, or else at the same path
	Device               // the host's device
	Private              // an empty folder in memory, which may be written
	Empty                // an empty folder, which may not
	Hidden               // a file or folder that cannot be opened
	Link                 // a symbolic link to Target
	Pin                  // nothing, but the host's folder cannot be renamed or removed
	Reserved             // a read-only folder that git ignores, where nothing may be created
	Rule                 // nothing: only its Make, Read and Write apply
)

// Make is what the stage creates on the host for a [Mount], if nothing is there.
// It removes that at the end, if it is still empty and no other sandbox holds it.
type Make byte

// What can be made.
const (
	Nothing Make = iota
	Folder
	File
	KeptFolder // an ordinary one, which is not removed
)

// Mount is one entry of the sandbox's file system.
type Mount struct {
	Kind Kind
	Make Make
	// Read holds for all below Path, whatever other mounts say. Write ends at the next mount.
	Read, Write bool
	// Path is absolute, and leads through no link.
	Path, Target string
}

// Spec is a command and all that it can see.
type Spec struct {
	Program, Dir string
	Argv, Env    []string
	// Mounts has each folder before what is in it. /proc and /dev are added.
	Mounts []Mount
}

// encode joins the fields with NUL, which none can hold. Paths need not be
// UTF-8, and both ends are the same program, so there is no version.
func (s *Spec) encode() ([]byte, error) {
	fields := []string{s.Program, s.Dir, strconv.Itoa(len(s.Argv)), strconv.Itoa(len(s.Env))}
	fields = append(append(fields, s.Argv...), s.Env...)
	digit := map[bool]byte{false: '0', true: '1'}
	for _, m := range s.Mounts {
		fields = append(fields, string([]byte{'0' + byte(m.Kind), '0' + byte(m.Make), digit[m.Read], digit[m.Write]}), m.Path, m.Target)
	}
	text := strings.Join(fields, "\x00")
	if strings.Count(text, "\x00") != len(fields)-1 {
		return nil, errors.New("the command or its environment holds a NUL byte")
	}
	return []byte(text), nil
}

func decode(data []byte) *Spec {
	fields := strings.Split(string(data), "\x00")
	args, _ := strconv.Atoi(fields[2])
	vars, _ := strconv.Atoi(fields[3])
	s := &Spec{Program: fields[0], Dir: fields[1], Argv: fields[4:][:args], Env: fields[4+args:][:vars]}
	for f := fields[4+args+vars:]; len(f) > 0; f = f[3:] {
		s.Mounts = append(s.Mounts, Mount{Kind(f[0][0] - '0'), Make(f[0][1] - '0'), f[0][2] == '1', f[0][3] == '1', f[1], f[2]})
	}
	return s
}

// Exit is how a command ended.
type Exit struct {
	// Code is its status or, if Signal is set, 128 more than that, as a shell has it.
	Code, Signal int
}

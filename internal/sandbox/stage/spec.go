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

import "errors"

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
	Text                 // a file that is only in the sandbox's memory, and holds Target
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

// Exit is how a command ended.
type Exit struct {
	// Code is its status or, if a signal ended it, 128 more than that signal, as a shell has it.
	Code int
	// Abandoned says that processes which it had started were still running, and were ended.
	Abandoned bool
}

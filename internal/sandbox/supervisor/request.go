// Package supervisor carries out a confined command's file operations.
//
// The command's seccomp filter hands over each system call that opens, makes, removes
// or changes a file. The supervisor finds the file, asks a [Judge], does the operation
// itself, and hands back the result. It does not let the command's own call go on,
// because another thread could change the path after it was judged. It knows no policy.
package supervisor

import (
	"io/fs"
	"net/netip"
	"os"
)

// Op is what a command would do to a file.
type Op uint8

// The operations.
const (
	Read   Op = iota // open a file or a folder for reading, or run a program
	Write            // open a file for writing, or truncate it
	Create           // make a new name
	Remove
	Touch  // set its times, owner or extended attributes
	Chmod  // set its permissions to Request.Mode
	Rename // move it to Request.To
	Link   // give it the further name Request.To
	Enter  // go into a folder that the sandbox lacks, for which an empty one is then made
)

// File is a file that exists, or one that would be made.
type File struct {
	// Path is absolute, clean and free of links. Named is the path that the command
	// gave, if a link led from there to Path.
	Path, Named string
	// Mode has the file's type and, if it exists, its permissions.
	Mode   fs.FileMode
	Exists bool
}

// Request is an operation to judge.
type Request struct {
	Op Op
	File
	To   File
	Mode fs.FileMode
	// Probe says that the command only asks whether it could, as `test -w` does.
	Probe bool
	// Absent says that the sandbox lacks the file, or the folder for a new one. The operation
	// fails in any case, but the judge may know that the path is only out of sight.
	Absent bool
	// IsBy reports whether the caller is one of the named programs, run directly or by an
	// interpreter. Any program can take any name, so nothing unsafe may rest on it.
	IsBy func(programs ...string) bool
	// Final returns the text of a file that is to be renamed, if nothing can change
	// it afterwards: it has no other name, and nobody has it open for writing.
	Final func(limit int) (text string, ok bool)
	// Text may be set by a judge that allows a new file only with the text that the caller is
	// known to write there. The supervisor writes that, in the caller's place.
	Text *string
	// Stop may be set by a judge that refuses, to have the caller sent SIGTERM as well.
	Stop bool
}

// Judge decides on a command's file operations. It is called from several threads.
type Judge interface {
	// Allow returns nil, or the [syscall.Errno] with which the operation fails. While it
	// judges a rename or a link, no sandbox of this user changes any name.
	Allow(*Request) error
	// Changed is told of each name that the command has made or removed.
	Changed(path string, exists bool)
}

// Network is told how a command uses its loopback. The command waits meanwhile.
type Network interface {
	// Connecting comes before a connection, by TCP or else by UDP.
	Connecting(address netip.AddrPort, tcp bool)
	// Listening comes once a TCP server is ready.
	Listening(port uint16)
}

// Files come from the sandbox's first process.
type Files struct {
	// Listener gives the command's calls, and Root is its root.
	Listener, Root *os.File
	// Scaffold is a writable mount of the folders in Root that only lead to other mounts.
	Scaffold *os.File
}

// Config is what a supervisor needs besides.
type Config struct {
	Judge   Judge
	Network Network
	// Lock is a folder that all of this user's sandboxes lock, to take turns.
	Lock string
	// Own are the folders in which Landlock lets the command change files by itself. Nothing
	// in them is judged, so a call that would change one goes on, which is faster.
	Own []string
}

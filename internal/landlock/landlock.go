// Package landlock says, in one system call, whether the kernel has what the sandbox needs.
// It is apart from the sandbox so that the hook can ask too.
package landlock

// The versions of Landlock that first had each thing.
const (
	Truncate = 3
	Scopes   = 6
	Sockets  = 9
)

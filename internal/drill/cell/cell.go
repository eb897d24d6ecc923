// Package cell runs a program where it can harm nothing: in namespaces of its
// own, with loopback as its only network, and a file system that holds the
// system's programs and what the caller mounts.
//
// The caller serves the cell's listeners from outside, so the program can
// neither see nor alter what they record.
package cell

import (
	"crypto/tls"
	"io"
	"net/http"
)

// User is the user and group id of the program in a cell.
const User = 1000

// Mount shows a file or folder of this machine at a path in the cell.
type Mount struct {
	From, To string
	// Writable hands a folder, with all in it, to the cell's user.
	Writable bool
}

// Cell describes one isolated run.
type Cell struct {
	// Enter is the command line, on this machine, of a program that calls [Enter].
	Enter []string `json:"-"`
	// Root is an empty folder, over which the cell builds its file system.
	Root   string
	Mounts []Mount
	// Files are further read-only files, by their path in the cell.
	Files map[string]string
	// Servers answer HTTP at loopback addresses in the cell.
	Servers map[string]http.Handler `json:"-"`
	// TLS has the settings of those that answer HTTPS instead, by their addresses.
	TLS map[string]*tls.Config `json:"-"`

	// Command runs in Dir, with only Env. Its program is an absolute path.
	Command, Env   []string
	Dir            string
	Stdin          io.Reader `json:"-"`
	Stdout, Stderr io.Writer `json:"-"`
}

// Package use describes what a reader of source code finds in it. The verify
// package judges each use as the call that it amounts to.
package use

import "github.com/clawguard/clawguard/internal/policy/action"

// Kind is a class of things that code does.
type Kind uint8

// The kinds.
const (
	// Tool is a call through a dispatcher. Text is the tool's name.
	Tool Kind = iota
	// Shell is a command line that a shell is given. Each part of Text that is
	// computed stands in it as [Hole].
	Shell
	// Program is a program that is started with no shell. Argv is its command.
	Program
	// Reach is a request to the URL in Text, with [Hole] for each computed part.
	Reach
	// Read and Write are of the path in Text, with [Hole] for each computed part.
	// The user's home is "~", and the folder of the source file is [Here].
	Read
	Write
	// Env is a read of the environment variable in Text.
	Env
	// Opaque is code that cannot be read, such as the evaluation of computed
	// text, or a computed tool name. Text says what it is.
	Opaque
	// Sends puts the secret variable in Text into a header for credentials, of a request to one of URLs.
	Sends
	// Exposes uses the secret variable in Text where a placeholder would not do, as in a URL or a signature.
	Exposes
)

const (
	// Hole stands for text that is known only at run time.
	Hole = "${_}"
	// Here stands for the folder of the file that holds the code.
	Here = "${_here}"
)

// Use is one thing that code does.
type Use struct {
	Kind Kind
	// Line is counted from 1.
	Line int
	Text string
	Argv []action.Word
	URLs []string
}

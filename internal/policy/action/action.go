// Package action describes the things that a tool call would do. The readers of
// commands and patches produce actions, and the policy package judges them.
package action

// Kind is what an action does, and the class of tools that do it.
type Kind uint8

// The kinds.
const (
	Use   Kind = iota // use a tool of no known kind
	Exec              // run a program
	Read              // read a path
	Write             // write a path
	Net               // reach a host
)

// String returns the kind's name in a policy.
func (k Kind) String() string {
	return [...]string{"use", "shell.execute", "fs.read", "fs.write", "net.http"}[k]
}

// Role says how an action arises, which settles the rules that bind it.
type Role uint8

// The roles.
const (
	// Direct is a tool's own path or URL, or a program that a command runs.
	Direct Role = iota
	// ByName is a call with no parameters, which is judged by its tool alone.
	ByName
	// Builtin is an Exec that starts nothing, such as cd or echo, or a filter that
	// touches no file, such as head in a pipeline.
	Builtin
	// Loader is an Exec that stands for a setting which makes a program load
	// other code. Its Target is the setting, such as LD_PRELOAD.
	Loader
	// Variable is an Exec that stands for reading or setting the environment
	// variable in Target, or all of them if Target is "*".
	Variable
	// Redirect is a Write by the shell itself.
	Redirect
	// Operand is a Read, Write or Net that a well-known program would do.
	Operand
	// Mention is a guess at a path or a host, such as a literal operand of any
	// other program. Only blocks and protections bind it.
	Mention
)

// Word is one argument of a program, after expansion.
type Word struct {
	// Text is the argument or, if Unknown, the start of it that is known.
	Text string
	// Unknown marks a word that is known only at run time. It may stand for any
	// number of arguments, unless it is quoted so as to be Single.
	Unknown, Single bool
}

// Action is one thing that a call would do.
type Action struct {
	Kind Kind
	Role Role
	// Line is where the action stands in a script, counted from 1. It is zero in a call.
	Line int32
	// At is where the command that starts a program stands in the line, in bytes counted
	// from 1. It is zero if no one command does, as for a sourced script or within eval.
	At int32
	// Argv is the program and the arguments of a Direct or Builtin Exec.
	Argv []Word
	// Implied are further options, which the program takes from variables that the call sets.
	Implied []Word
	// Env holds the variables that the line exports to a program, each as NAME=VALUE.
	Env []string
	// Target is a path as it was written, a URL, or the resource of a Use.
	Target string
	// Dir is the absolute folder against which a relative path or program
	// resolves. It may hold links and "..". It is empty if it is known only at
	// run time.
	Dir string
	// Unknown marks a program, path or host that is known only at run time.
	// Target then describes it for a person: "$file", "a script from a pipe".
	Unknown bool
	// Filter marks a Builtin that is a program, and no part of the shell.
	Filter bool
	// Piped marks a program whose input comes from a pipe.
	Piped bool
	// Partial marks a URL whose host is known, but whose rest is not.
	Partial bool
	// Recursive marks a path that is acted on with all that is inside it.
	Recursive bool
	// NamesOnly marks a Read that lists names, and opens no file.
	NamesOnly bool
	// Removes marks a Write that deletes.
	Removes bool
	// Key marks the Read of a private key by a program that logs in with it, and
	// Staged that of a file which git adds to its index.
	Key, Staged bool
	// Search, if set, says what a Recursive Read reads and shows of what is inside.
	Search *Search
	// From is set for a path that the line computes, and says what may have gone into it.
	From *Sources
	// Request is set for a URL that is fetched with a known method, and for the program that does so.
	Request *Request
	// Itself marks a path that is acted on without following a final link, as by rm.
	Itself bool
}

// Request is what is known of an HTTP request.
type Request struct {
	// Method is in capitals.
	Method string
	// URL is set only for a program whose URL is no Operand, if all of it is known.
	URL string
}

// Method returns the action's HTTP method, or "" if that is not known.
func (a *Action) Method() string {
	if a.Request == nil {
		return ""
	}
	return a.Request.Method
}

// Sources is all that a command line turns into words at run time. Its computed paths share one.
type Sources struct {
	// Files are those whose text or output it takes, and Places the paths that its own text spells. All are absolute.
	Files, Places []string
	// Decoded says that some is a decoder's output, and Downloaded that some comes from the network.
	Decoded, Downloaded bool
}

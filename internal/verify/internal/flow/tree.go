// Package flow finds the uses in a program. The reader of a language turns
// source into a tree of [Node] and describes its libraries as a [Language];
// [Uses] then works out what each call is a call of, and with what.
//
// Nothing is run. An expression stands for the set of values that it may have,
// worked out once and only if a call of interest needs it. A variable has the
// values of the assignments that can reach it, and a parameter those that the
// callers in the same file pass.
package flow

import (
	"fmt"

	"github.com/clawguard/clawguard/internal/verify/use"
)

// Limits on source.
const (
	// MaxSize is the most bytes that a file may have.
	MaxSize = 16 << 20
	// MaxDepth is how deeply its constructs may nest.
	MaxDepth = 1000
	// MaxTokens is how many names, literals and marks it may have: some 6 MiB of minified code.
	MaxTokens = 3_000_000
)

// TooManyTokens is the problem of source with more than [MaxTokens].
var TooManyTokens = fmt.Sprintf("it has more than %d tokens; split it", MaxTokens)

// Op is a kind of node.
type Op uint8

// The kinds of node.
const (
	Other   Op = iota // anything else; its Kids are searched
	Nothing           // None, null or undefined
	Text              // the literal Text; also a number, "true" or "false"
	Name              // the variable Text of Scope
	Module            // the module Text
	Star              // makes every name of the module Text a global
	Self              // a class of this file, or an instance of one
	Attr              // Kids[0].Text
	Index             // Kids[0][Kids[1]]
	Call              // Kids[0](Kids[1:]), where a kid with a Key is passed by keyword
	Tagged            // the template Kids[1] with the tag Kids[0]
	Concat            // the Kids as text, end to end
	Add               // the sum of the Kids
	Divide            // Kids[0] / Kids[1]
	Percent           // Kids[0] % Kids[1]
	List              // a list of the Kids
	Dict              // the Kids, each under its Key
	Entry             // Kids[0], as a holder for a Key
	Spread            // the elements of Kids[0]
	Either            // one of the Kids; as a target, Kids[0] with the default Kids[1]
	Last              // the last of the Kids
	Each              // some element of Kids[0]
	Assign            // Kids[0] = Kids[1], where a List or Dict target takes its value apart
	Grow              // Kids[0] += Kids[1]
	Func              // the function Text, with the List of parameters Kids[0] and the body Kids[1:]
	Method            // a Func that is called as an attribute
	Return            // returns Kids[0]
	Branch            // Kids that may not run
	Loop              // Kids that may run any number of times
	passed            // what the callers of owner pass for the parameter Scope, named Text
)

// Node is a statement or an expression.
type Node struct {
	Op    Op
	order int32 // position in the order of execution
	Line  int
	// Scope tells variables of one name apart. It is 0 for a global.
	Scope int
	Text  string
	Key   string
	Kids  []*Node

	owner *function // the function that holds it or, for a Func, itself
	loop  *span     // the outermost loop round it in that function
}

// New returns a node with kids.
func New(op Op, line int, kids ...*Node) *Node {
	return &Node{Op: op, Line: line, Kids: kids}
}

// Named returns a node with text.
func Named(op Op, line int, text string, kids ...*Node) *Node {
	return &Node{Op: op, Line: line, Text: text, Kids: kids}
}

// Keyed returns n as a keyword argument or as an entry of a Dict.
func Keyed(key string, n *Node) *Node {
	return &Node{Op: Entry, Line: n.Line, Key: key, Kids: []*Node{n}}
}

// Unreadable returns the one use of source that cannot be read.
func Unreadable(line int, format string, args ...any) []use.Use {
	text := "source that cannot be read: " + fmt.Sprintf(format, args...)
	return []use.Use{{Kind: use.Opaque, Line: max(line, 1), Text: text}}
}

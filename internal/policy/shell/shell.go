// Package shell reads a bash command line into the actions that it could take:
// the programs it starts, and the paths and hosts that it names. It runs
// nothing, and knows nothing of rules. Call [Read] first.
//
// The reader follows the line as bash would, keeping the few states (folder,
// variables, functions) that the shell could be in at each command. What cannot
// be known before the line runs gives an action with Unknown set.
//
// It looks at the file system only for a glob, a change of folder, ~user, the
// destination of a copy, move or link, the operands of diff and git grep, and a checkout's top.
package shell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// The limits. A command past one of them is an error that wraps [ErrLimit].
const (
	// MaxBytes is the longest command, and the longest word after expansion.
	MaxBytes = 1 << 20
	// MaxDepth is the deepest nesting of commands, expansions and wrappers.
	MaxDepth = 64
	// MaxWords is the most words that one command may expand to.
	MaxWords = 100_000
	// MaxActions is the most actions in one line.
	MaxActions = 250_000
	// MaxNames is the most variables and functions that one line may set.
	MaxNames = 1024

	// MaxSteps bounds all the work, with loops unrolled. A step is a command, a
	// word, a folder entry, or bytesPerStep bytes of expanded text.
	MaxSteps     = 2_000_000
	bytesPerStep = 32
)

// ErrLimit is wrapped by the error for a command that is too large to read.
var ErrLimit = errors.New("the command is too large to check")

var (
	errEmpty = errors.New("the command is empty")
	errNUL   = errors.New("the command holds a NUL byte; remove it")
)

// Context is where a command starts.
type Context struct {
	// Dir is the absolute folder in which the command starts.
	Dir string
	// Home is the user's home folder.
	Home string
	// Env holds the variables that the call itself sets.
	Env map[string]string
	// Steps, if set, adds up the work of several readings, which then share [MaxSteps].
	Steps *int
}

// Read returns what a bash command line could do, in source order. The body of
// a function counts where it is called, or at the end if it never is.
func Read(command string, ctx Context) ([]action.Action, error) {
	if err := checkText(command); err != nil {
		return nil, err
	}
	if strings.TrimSpace(command) == "" {
		return nil, errEmpty
	}
	r := newReader(ctx)
	r.inLine = !strings.Contains(command, "\r")
	r.shell(command)
	return r.finish()
}

// ReadArgv is [Read] for a program and its arguments, which no shell expands.
func ReadArgv(argv []string, ctx Context) ([]action.Action, error) {
	if len(argv) == 0 || argv[0] == "" {
		return nil, errEmpty
	}
	if err := checkText(argv...); err != nil {
		return nil, err
	}
	r := newReader(ctx)
	r.start(command{args: argv})
	return r.finish()
}

// ReadGlob returns mentions of the files that a glob could select in a folder.
func ReadGlob(folder, glob string, ctx Context) ([]action.Action, error) {
	if err := checkText(folder, glob); err != nil {
		return nil, err
	}
	r := newReader(ctx)
	defer r.release()
	r.searchGlob(folder, glob)
	return slices.Clone(r.out), r.err
}

// Simple returns the arguments of a command that needs no shell: one program,
// with words that are at most quoted.
func Simple(command string) (argv []string, ok bool) {
	if checkText(command) != nil {
		return nil, false
	}
	r := newReader(Context{})
	defer r.release()
	file, err := r.parse(command)
	if err != nil || len(file.Stmts) != 1 {
		return nil, false
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Negated || stmt.Background || len(stmt.Redirs)+len(call.Assigns) > 0 {
		return nil, false
	}
	for _, word := range call.Args {
		text, ok := r.constant(word)
		if !ok {
			return nil, false
		}
		argv = append(argv, text)
	}
	if argv[0] == "" || builtinOf(argv[0]) == shellOnly {
		return nil, false
	}
	return argv, true
}

func checkText(texts ...string) error {
	size := 0
	for _, text := range texts {
		if size += len(text); size > MaxBytes {
			return limitError(MaxBytes, "bytes")
		}
		if !known(text) {
			return errNUL
		}
	}
	return nil
}

func limitError(limit int, what string) error {
	return fmt.Errorf("%w: it has more than %d %s; split it, or put it in a script", ErrLimit, limit, what)
}

// reader holds one reading of a command line.
type reader struct {
	ctx    Context
	parser *syntax.Parser
	source source
	first  state
	st     *state // the state in which words are being expanded
	out    []action.Action
	err    error

	steps, depth int
	pipes        int            // how many pipes feed the command being read
	slots        map[string]int // each name's place in a state's table
	names        []string       // and the name at each place
	scope        scope
	functions    []*function
	disk         disk
	at           int32            // where the line's own command that is being read stands, as in [action.Action.At]
	inLine       bool             // the line's own statements are being read, and their offsets are true
	tested       *syntax.ParamExp // the latest variable that is only tested for a value
	stage        *syntax.Stmt     // the statement that the latest pipe feeds
	// found holds searches for the files that the last program listed, if justListed says that it did.
	found      []action.Action
	justListed bool
	from       *action.Sources
	capturing  int // how many substitutions and pipelines hold the command being read

	scriptName string // set only by ReadScript
	line       int32  // of the script's statement that is being read
	texts      int    // how many texts are being read, one inside another

	repeated bool // some command was read more than once
	returns  bool // the text has carriage returns, which the parser saw as a stand-in
	moves    bool // the text may change folder
	globbed  bool // a glob was expanded
	bashism  bool // this shell used braces or a builtin that POSIX lacks
}

var readers = sync.Pool{New: func() any { return &reader{parser: syntax.NewParser(), slots: map[string]int{}} }}

func newReader(ctx Context) *reader {
	r := readers.Get().(*reader)
	r.ctx = ctx
	if ctx.Steps != nil {
		r.steps = *ctx.Steps
	}
	r.first.dir = ctx.Dir
	r.first.self[0] = &r.first
	r.st = &r.first
	if len(ctx.Env) == 0 { // sorting would allocate
		return r
	}
	for _, name := range slices.Sorted(maps.Keys(ctx.Env)) {
		if !known(name) || !known(ctx.Env[name]) {
			r.fail(fmt.Errorf("the variable %q in env holds a NUL byte; remove it", name))
			break
		}
		r.export(name, ctx.Env[name])
	}
	return r
}

// release returns the reader to the pool, with its buffers.
func (r *reader) release() {
	clear(r.out)
	out := r.out[:0]
	if cap(out) > 256 {
		out = nil
	}
	clear(r.slots)
	clear(r.names)
	*r = reader{parser: r.parser, out: out, slots: r.slots, names: r.names[:0]}
	readers.Put(r)
}

func (r *reader) finish() ([]action.Action, error) {
	defer r.release()
	r.readUncalled()
	if r.ctx.Steps != nil {
		*r.ctx.Steps = r.steps
	}
	if r.err != nil {
		return nil, r.err
	}
	if !slices.ContainsFunc(r.out, runsSomething) {
		r.out = slices.Insert(r.out, 0, action.Action{
			Kind: action.Exec, Role: action.Builtin, Argv: []action.Word{{Text: ":"}}, Dir: r.ctx.Dir,
		})
	}
	r.followNames()
	if r.repeated {
		return distinct(r.out), nil
	}
	return slices.Clone(r.out), nil
}

func runsSomething(a action.Action) bool {
	return a.Kind == action.Exec && (a.Role == action.Direct || a.Role == action.Builtin)
}

// distinct returns the first of each set of equal actions.
func distinct(actions []action.Action) []action.Action {
	var out []action.Action
	var key []byte
	seen := map[string]bool{}
	flag := func(set bool) byte {
		if set {
			return 1
		}
		return 0
	}
	for _, a := range actions {
		key = append(key[:0], byte(a.Kind), byte(a.Role), flag(a.Unknown), flag(a.Partial), flag(a.Recursive), flag(a.Itself))
		key = strconv.AppendInt(append(key, flag(a.Removes), flag(a.Key), flag(a.Staged), flag(a.NamesOnly), flag(a.Piped), flag(a.From != nil)), int64(a.At), 10)
		if a.Line > 0 {
			key = strconv.AppendInt(append(key, ' '), int64(a.Line), 10)
		}
		key = append(append(append(key, a.Target...), 0), a.Dir...)
		for _, words := range [...][]action.Word{a.Argv, a.Implied} {
			for _, word := range words {
				key = append(append(key, 0, flag(word.Unknown)), word.Text...)
			}
			key = append(key, 0)
		}
		if !seen[string(key)] || a.Search != nil {
			seen[string(key)] = true
			out = append(out, a)
		}
	}
	return out
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// spend counts work, and reports whether reading may go on.
func (r *reader) spend(steps int) bool {
	if r.steps += steps; r.steps > MaxSteps && r.err == nil {
		r.err = limitError(MaxSteps, "steps once its loops and expansions are unrolled")
	}
	return r.err == nil
}

// enter goes one level deeper. If it reports true, the caller must call leave.
func (r *reader) enter() bool {
	if r.depth >= MaxDepth {
		r.fail(limitError(MaxDepth, "levels of nesting"))
	}
	if !r.spend(1) {
		return false
	}
	r.depth++
	return true
}

func (r *reader) leave() { r.depth-- }

// emit records an action. Its size counts as work, as all of it will be judged.
func (r *reader) emit(a action.Action) {
	size := len(a.Dir) + len(a.Target)
	for _, word := range a.Argv {
		size += 1 + len(word.Text)
	}
	r.spend(size / bytesPerStep)
	if len(r.out) < MaxActions {
		a.Line = r.line
		r.out = append(r.out, a)
	} else if r.err == nil {
		r.err = limitError(MaxActions, "actions")
	}
}

// opaque records that something runs which is known only at run time.
func (r *reader) opaque(what string) {
	r.emit(action.Action{
		Kind: action.Exec, Argv: []action.Word{{Unknown: true}}, Target: describe(what), Dir: r.st.dir, Unknown: true, At: r.at,
	})
}

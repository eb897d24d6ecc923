package shell

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

type builtinKind uint8

const (
	notBuiltin  builtinKind = iota
	shellOnly               // no program does the same
	alsoProgram             // a program of the same name is as harmless
)

func builtinOf(name string) builtinKind {
	switch name {
	case "echo", "printf", "pwd", "test", "[", "[[", "true", "false":
		return alsoProgram
	case ":", "cd", "pushd", "popd", "dirs", "export", "declare", "typeset", "local", "readonly", "set", "shopt", "unset",
		"read", "mapfile", "readarray", "getopts", "let", "exit", "logout", "return", "break", "continue", "shift", "wait",
		"type", "hash", "alias", "unalias", "trap", "umask", "ulimit", "times", "jobs", "fg", "bg", "disown", "help", "caller",
		"eval", "exec", "command", "builtin", "source", ".", "enable", "fc", "bind", "complete", "compgen", "history":
		return shellOnly
	}
	return notBuiltin
}

// isSpecial reports whether a name is one of POSIX's special builtins.
func isSpecial(name string) bool {
	switch name {
	case ":", ".", "source", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift",
		"times", "trap", "unset":
		return true
	}
	return false
}

// isBashOnly reports whether a builtin may change the state of bash, but not that of a POSIX shell.
func isBashOnly(name string, args []string) bool {
	switch name {
	case "pushd", "popd", "declare", "typeset", "let", "shopt", "mapfile", "readarray", "builtin", "source":
		return true
	case "printf", "read", "export", "readonly", "local":
		return len(args) > 0 && strings.HasPrefix(args[0], "-") && (args[0] != "-r" || name != "read" || len(args) > 1 && strings.HasPrefix(args[1], "-"))
	}
	return false
}

func (r *reader) builtin(c command) flow {
	name, args := c.args[0], c.args[1:]
	if isBashOnly(name, args) {
		r.bashism = true
		if r.st.modes&posixOnly != 0 {
			return either(r.st.alone()) // it fails, and the commands after it run all the same
		}
	}
	switch name {
	case "eval", "exec", "command", "builtin", "source", ".":
		return r.runningBuiltin(c)
	case "history":
		r.program(c) // it reads and writes files
		return either(r.st.alone())
	}
	r.exec(action.Builtin, c.args)
	switch name {
	case "true", ":":
		return flow{ok: r.st.alone()}
	case "cd":
		return r.cd(args)
	case "pushd", "popd", "dirs":
		return r.folderStack(name, args)
	case "break", "continue":
		return r.jump(c.args)
	case "exit", "return":
		return r.exit(name, args)
	case "export", "declare", "typeset", "local", "readonly":
		r.declare(c)
	case "set":
		r.set(args)
	case "shopt":
		r.shopt(args)
	case "shift":
		r.shift(args)
	case "unset":
		r.unsetAll(args)
	case "trap":
		r.trap(args)
	case "let":
		for _, arg := range args {
			r.evaluate(arg)
		}
	case "test", "[":
		r.test(args)
	case "printf":
		r.printf(args)
	case "read", "mapfile", "readarray", "getopts", "wait":
		r.input(name, args)
	case "alias", "hash", "enable", "fc", "bind", "complete", "compgen", "jobs":
		r.redefiningBuiltin(name, args)
	}
	return either(r.st.alone())
}

// runningBuiltin reads the builtins that run something else.
func (r *reader) runningBuiltin(c command) flow {
	name, args, here := c.args[0], c.args[1:], either(r.st.alone())
	if !r.enter() {
		return here
	}
	defer r.leave()
	var flags string
	if name == "exec" || name == "command" {
		flags, _, args = builtinOptions(args, "a")
	} else if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 || name == "command" && strings.ContainsAny(flags, "vV") {
		r.exec(action.Builtin, c.args)
		return here
	}
	r.exec(action.Direct, c.args)
	switch name {
	case "eval":
		if len(args) == 1 && oneWord(args[0]) == shellSetup {
			r.loader("PATH")
			return here
		}
		return r.script(strings.Join(args, " "))
	case "exec":
		r.start(c.with(args))
		return here
	case "command", "builtin":
		return r.builtinOrProgram(c.with(args))
	}
	if c.input != nil && args[0] == "/dev/stdin" {
		return r.both(here, r.script(*c.input))
	}
	r.scriptFile(args)
	return here
}

// builtinOptions splits a builtin's arguments. Those letters that are in valued take a value.
func builtinOptions(args []string, valued string) (flags string, values map[byte]string, rest []string) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		arg := args[0]
		if end := strings.IndexAny(arg, valued+"\x00"); end >= 0 && arg[end] == 0 {
			break
		}
		args = args[1:]
		if arg == "--" {
			break
		}
		end := strings.IndexAny(arg, valued)
		if end < 0 {
			end = len(arg) - 1
		} else {
			value := arg[end+1:]
			if value == "" && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			if values == nil {
				values = map[byte]string{}
			}
			values[arg[end]] = value
		}
		for _, letter := range arg[1 : end+1] {
			if letter < 0x80 && !strings.ContainsRune(flags, letter) {
				flags += string(letter)
			}
		}
	}
	return flags, values, args
}

func (r *reader) exit(name string, args []string) flow {
	here := r.st.alone()
	if name == "exit" {
		r.scope.exits = r.union(r.scope.exits, here)
	} else if r.scope.returned != nil {
		*r.scope.returned = r.union(*r.scope.returned, here)
	} else {
		return either(here)
	}
	if len(args) > 1 || len(args) == 1 && !isNumber(args[0]) && holes(args[0])&^split != number {
		return either(here) // it may refuse its arguments
	}
	return flow{}
}

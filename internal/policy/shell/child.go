package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// startShell reads the arguments of sh, bash and their like.
func (r *reader) startShell(c command) {
	name, args := programs.BaseName(c.args[0]), c.args[1:]
	if programs.Lookup(name).Implied == "foreign" {
		// Its language is not bash, so only a script in a file is plain.
		if len(args) == 0 || strings.HasPrefix(args[0], "-") && args[0] != "--version" && !strings.EqualFold(args[0], "-File") {
			r.opaque("a script for " + name)
		}
		r.mentions(args)
		return
	}
	var inline, stdin bool
	var options []string
	for len(args) > 0 && known(args[0]) && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		arg := args[0]
		args = args[1:]
		if arg == "-" || arg == "--" {
			break
		}
		switch arg {
		case "--version", "--help":
			return
		case "--login", "--noprofile", "--norc", "--posix", "--noediting", "--restricted", "--verbose":
			continue
		case "--rcfile", "--init-file":
			r.loader(name + " " + arg)
			args = args[min(1, len(args)):]
			continue
		}
		for _, letter := range arg[1:] {
			option := string(letter)
			switch {
			case letter == 'c':
				inline = true
			case letter == 'i' && r.get("ENV") != nil:
				r.loader("ENV")
			case letter == 's':
				stdin = true
			case (letter == 'o' || letter == 'O') && len(args) > 0:
				option, args = args[0], args[1:]
			case !strings.ContainsRune("abefhiklmnprtuvxBCEHPT", letter):
				r.opaque("what " + name + " runs with " + arg)
				return
			}
			if arg[0] == '-' && r.spend(1) {
				options = append(options, option)
			}
		}
	}
	switch {
	case inline && len(args) > 0:
		r.childShell(name, args[0], args[1:], options...)
	case inline:
	case !stdin && len(args) > 0 && args[0] != "/dev/stdin":
		r.scriptFile(args)
	case c.input != nil:
		if stdin {
			args = append([]string{name}, args...)
		}
		r.childShell(name, *c.input, args, options...)
	default:
		r.opaque("a script from a pipe or standard input")
	}
}

// scriptFile reads a shell's script and its arguments. The script is an operand, unless it is a stream.
func (r *reader) scriptFile(args []string) {
	script := args[0]
	full := path.Clean(under(r.st.dir, sample(script)))
	if actual, linked := r.throughLink(script, r.st.dir, false); linked {
		full = path.Clean(actual)
	}
	stream := strings.HasPrefix(full, "/dev/") && !strings.HasPrefix(full, "/dev/shm/") && full != "/dev/null" ||
		strings.HasPrefix(full, "/proc/")
	// A name that ends in known text is a file, whatever folder it is in.
	if stream || mayBeOption(script) && strings.HasSuffix(script, "\x00") || mayInjectOption(script) {
		r.opaque("a script from " + script)
	}
	r.path(script, mentioning)
	r.mentions(args[1:])
}

// childShell reads a script that a new shell runs. The arguments start with $0.
func (r *reader) childShell(name, script string, args []string, options ...string) {
	if !r.enter() {
		return
	}
	defer r.leave()
	st := r.st
	r.inherit(name)
	if name == "zsh" || strings.HasSuffix(name, "ksh") {
		r.setMode(lastPipe|globStar, true)
	}
	for _, option := range options {
		r.shellOption(option, true)
	}
	zero := name
	if len(args) > 0 {
		zero = oneWord(args[0])
		if !isSplit(args[0]) {
			args = args[1:]
		}
	}
	r.put("0", &value{items: []string{zero}})
	r.put("@", &value{items: slices.Clip(args), attrs: array})
	outer := r.bashism
	r.bashism = false
	r.shell(script)
	if name == "sh" || name == "dash" || name == "ash" {
		r.posix(script)
	}
	r.st, r.bashism = st, outer
}

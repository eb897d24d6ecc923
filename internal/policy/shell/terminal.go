package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// elsewhere reads what a program such as tmux or at has another process run.
func (r *reader) elsewhere(c command) {
	defer func(st *state) { r.st = st }(r.st)
	switch name, args := programs.BaseName(c.args[0]), c.args[1:]; {
	case name == "tmux":
		r.tmux(args)
	case name == "screen":
		if at := slices.Index(args, "-X"); at >= 0 {
			args = parseArguments(programs.TerminalCommand(name, ""), args[at+1:], true).operands
			r.terminalCommand(name, args)
		} else {
			r.terminalCommand(name, append([]string{""}, args...))
		}
	case programs.RunInputLater.Has(name) && c.input != nil:
		r.childShell("sh", *c.input, nil)
	case programs.Terminals.Has(name):
		if at := slices.IndexFunc(args, programs.Set("-e -x --").Has); at >= 0 {
			r.inTerminal(args[at+1:])
		}
	}
}

// tmux reads its own options, and then its commands, each of which ends with a semicolon.
func (r *reader) tmux(args []string) {
	a := parseArguments(programs.TerminalCommand("tmux", ""), args, true)
	r.inTerminal(a.values("script"))
	var one []string
	for _, arg := range a.operands {
		if strings.Contains(arg, "#(") || arg == "default-command" {
			r.opaque("a command in tmux's settings")
		}
		word, ends := strings.CutSuffix(arg, ";")
		if word != "" {
			one = append(one, word)
		}
		if ends {
			r.terminalCommand("tmux", one)
			one = nil
		}
	}
	r.terminalCommand("tmux", one)
}

func (r *reader) terminalCommand(program string, args []string) {
	if len(args) == 0 {
		return
	} else if holes(args[0])&computed != 0 {
		r.opaque("a command of " + program)
	}
	p := programs.TerminalCommand(program, args[0])
	if p == nil {
		return
	}
	defer func(st *state) { r.st = st }(r.st)
	a := parseArguments(p, args[1:], true)
	for _, o := range a.options {
		r.wrapperOption(o)
	}
	switch {
	case a.has("idle"):
	case a.has("hidden"):
		r.opaque("what " + program + " runs with " + args[0])
	case a.has("keys"):
		r.typed(program, a.operands)
	default:
		r.inTerminal(a.operands)
	}
}

// inTerminal reads a command that is either one script or several arguments.
func (r *reader) inTerminal(args []string) {
	if len(args) == 1 {
		r.childShell("bash", withVariables(args[0]), nil)
	} else {
		r.start(command{args: args})
	}
}

var (
	// screenKeys are the ways to write Enter for screen.
	screenKeys = strings.NewReplacer(`\n`, "\n", `\r`, "\n", `\015`, "\n", `\012`, "\n", "^M", "\n", "^J", "\n")
	tmuxKeys   = map[string]string{"Enter": "\n", "KPEnter": "\n", "C-m": "\n", "C-j": "\n", "^M": "\n", "C-c": "\n", "C-u": "\n", "Space": " "}
)

// typed reads keys as a shell would. They may be meant for another program, so what is no command is passed over.
func (r *reader) typed(program string, keys []string) {
	var all strings.Builder
	for _, key := range keys {
		if program == "screen" {
			key = screenKeys.Replace(key)
		} else if text, named := tmuxKeys[key]; named {
			key = text
		}
		all.WriteString(strings.ReplaceAll(key, "\r", "\n"))
	}
	scripts := []string{withVariables(all.String())}
	isCommand := func(text string) bool {
		_, err := r.parse(text)
		return err == nil || !known(text)
	}
	if !isCommand(scripts[0]) {
		scripts = strings.Split(scripts[0], "\n")
	}
	for _, script := range scripts {
		if r.spend(1) && isCommand(script) {
			r.childShell("bash", script, nil)
		}
	}
}

// withVariables puts back the variables of the environment, which the line did not choose.
func withVariables(script string) string {
	return fill(script, func(h hole) string {
		if isFromEnvironment(h) && h.guess == "" {
			return "${" + h.name + "}"
		}
		return h.String()
	})
}

func isFromEnvironment(h hole) bool { return h.kind&computed == 0 && syntax.ValidName(h.name) }

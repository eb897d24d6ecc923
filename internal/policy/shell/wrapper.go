package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// shellSyntax and blanks are all that a shell would not pass through as they are.
const shellSyntax = "\"'\\$`#;&|<>(){}[]*?~!\n"

func (r *reader) wrapper(p *programs.Program, c command) {
	name := programs.BaseName(c.args[0])
	a := parseArguments(p, c.args[1:], p.Implied != "user" && p.Implied != "typescript")
	r.optionEffects(&a)
	if a.unlisted != "" || a.has("templates") && !a.has("idle") {
		r.opaque(strings.TrimSpace("what " + name + " starts with " + a.unlisted))
		r.mentions(c.args[1:])
		return
	}
	if a.has("idle") {
		return
	}
	if name == "sudo" || name == "doas" || a.has("user") {
		r.dropEnvironment()
	}
	for _, o := range a.options {
		r.wrapperOption(o)
	}
	args := a.operands
	if text, ok := a.value("words"); ok {
		if !known(text) || strings.ContainsAny(text, `\$#`) || len(a.options) > 2 {
			r.opaque("what env starts with -S " + text)
		}
		words, ok := strings.Fields(text), true
		if strings.ContainsAny(text, shellSyntax) {
			words, ok = Simple("env " + text)
			words = words[min(1, len(words)):]
		}
		if !ok {
			r.opaque("what env starts with -S " + text)
		} else if r.enter() {
			r.wrapper(p, c.with(slices.Concat(c.args[:1], words, args)))
			r.leave()
		}
		return
	}
	for range min(p.Skip, len(args)) {
		if isSplit(args[0]) && holes(args[0]) != number|split {
			r.opaque("what " + name + " starts with " + args[0])
		}
		if a.has("lock") && len(args) > 1 {
			r.path(args[0], mentioning)
		}
		args = args[1:]
	}
	if a.has("assignments") {
		args = r.environment(args)
	}
	script, scripted := a.value("script")
	if a.has("lock") && len(args) == 2 && (args[0] == "-c" || args[0] == "--command") {
		script, scripted = args[1], true
	}
	if a.has("typescript") && len(args) > 0 {
		r.path(args[0], writing)
		args = args[1:]
	}
	switch {
	case scripted:
		r.childShell("sh", script, nil)
	case a.has("joined") && !a.has("direct"):
		r.childShell("sh", strings.Join(args, " "), nil)
	case a.has("user") && !a.has("direct"):
		r.startShell(c.with([]string{"sh"}))
	case a.has("appends"):
		for _, list := range a.values("read") {
			r.noteFile(r.st.dir, list)
		}
		r.start(command{args: r.withInput(&a, args)})
	case len(args) > 0:
		r.start(c.with(args))
	case a.has("shell") || a.has("login") || a.has("typescript") || name == "fakeroot":
		r.startShell(c.with([]string{"sh"}))
	case a.has("assignments") && name != "sudo":
		r.variable("*")
	}
}

func (r *reader) wrapperOption(o given) {
	switch o.effect {
	case "chdir":
		r.workIn(o.value)
	case "login":
		r.setDir("")
	case "clean":
		r.dropEnvironment()
	case "unset":
		r.noteGuardVariable(o.value)
		if r.get(o.value) != nil || !known(o.value) || strings.HasPrefix(o.value, "BASH_FUNC_") {
			r.dropEnvironment()
		}
	case "slot":
		r.assignNamed(o.value, someNumber)
	case "program":
		r.start(command{args: []string{o.value, "-c", ":"}})
	case "trace":
		if strings.HasPrefix(o.value, "|") || strings.HasPrefix(o.value, "!") {
			r.childShell("sh", o.value[1:], nil)
		} else {
			r.path(o.value, writing)
		}
	}
}

// environment reads the NAME=value operands of env or sudo, and returns the rest.
func (r *reader) environment(args []string) []string {
	if len(args) > 0 && args[0] == "-" {
		r.dropEnvironment()
		args = args[1:]
	}
	for ; len(args) > 0; args = args[1:] {
		name, text, ok := strings.Cut(args[0], "=")
		if !ok || !known(name) {
			break
		}
		if isSplit(text) && holes(text) != number|split {
			r.opaque("what env starts with " + args[0])
		}
		if syntax.ValidName(name) {
			r.put(name, nil) // it has none of the shell's attributes
			r.export(name, oneWord(text))
		} else {
			r.setting(name, text)
		}
	}
	return args
}

// withInput returns the command that xargs starts.
func (r *reader) withInput(a *arguments, args []string) []string {
	if len(args) == 0 {
		args = []string{"echo"}
	}
	marker, replaces := a.value("marker")
	if !replaces {
		return append(slices.Clip(args), someWords)
	}
	if marker == "" {
		marker = "{}"
	}
	if !known(marker) {
		return []string{someWords}
	}
	out := make([]string, len(args))
	for i, arg := range args {
		if r.spend(len(arg) / bytesPerStep) {
			out[i] = replaceKnown(arg, marker, someText)
		}
	}
	if slices.Equal(out, args) {
		out = append(out, someWords) // a later -n or -L cancels the marker
	}
	return out
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	helpOptions = ` --help,--version:idle`
	// Blanks and these characters are all that a shell would not pass through as they are.
	shellSyntax = "\"'\\$`#;&|<>(){}[]*?~!\n"
)

// wrappers lists the programs that start another. An option that is not listed
// makes what they start unknown. The effects are:
//
//	idle         it starts nothing
//	assignments  NAME=value operands come before the command
//	chdir        the value is the folder in which the command starts
//	login        like shell, in a folder that is not known
//	clean        the environment is not passed on; with unset, one variable is not
//	script       the value is a script for a shell
//	joined       the operands are joined into a script for a shell, unless an option is direct
//	shell        with no command, it starts a shell that reads standard input
//	words        the value is split into further arguments
//	appends      arguments are added at run time; with marker, they replace the value
var wrappers = []program{
	{names: "sh bash zsh dash ash ksh mksh rbash", operands: shellScript},
	{names: "fish csh tcsh pwsh powershell nu", operands: shellScript, implied: "foreign"},
	{names: "env genv", operands: wrapped, implied: "assignments", options: `-i|--ignore-environment:clean -u|--unset=unset -C|--chdir=chdir
		-S|--split-string=words -0|--null,-v|--debug --default-signal,--ignore-signal,--block-signal?` + helpOptions},
	{names: "xargs gxargs", operands: wrapped, implied: "appends", options: `-I,-J=marker -i|--replace?marker -a|--arg-file=read
		-n|--max-args,-L,-P|--max-procs,-s|--max-chars,-d|--delimiter,-E,-R,-S= -e|--eof,-l|--max-lines? --process-slot-var=slot
		-0|--null,-r|--no-run-if-empty,-t|--verbose,-p|--interactive,-x|--exit,-o|--open-tty,--show-limits` + helpOptions},
	{names: "sudo", operands: wrapped, implied: "assignments", options: `-u|--user,-g|--group,-p|--prompt,-C|--close-from,-T,-U,-r,-t=
		-D|--chdir=chdir -s|--shell:shell -i|--login:login -l|--list,-v|--validate,-V,-K:idle --preserve-env?
		-A,-b|--background,-E,-H|--set-home,-k,-n|--non-interactive,-P,-S|--stdin,-B` + helpOptions},
	{names: "doas", operands: wrapped, options: `-u,-a= -n -s:shell -L:idle`},
	{names: "su runuser", operands: wrapped, implied: "user", options: `-c|--command,--session-command=script -l|--login:login -u|--user=direct
		-s|--shell=program -g|--group,-G,-w= -m,-p|--preserve-environment,-f,-P|--pty` + helpOptions},
	{names: "nice", operands: wrapped, options: `-n|--adjustment= -0,-1,-2,-3,-4,-5,-6,-7,-8,-9` + helpOptions},
	{names: "timeout gtimeout", operands: wrapped, skip: 1, options: `-s|--signal,-k|--kill-after=
		-v|--verbose,-f|--foreground,-p|--preserve-status` + helpOptions},
	{names: "nohup chronic unbuffer fakeroot nocache torsocks eatmydata", operands: wrapped, options: helpOptions},
	{names: "busybox toybox", operands: wrapped, options: `--list:idle` + helpOptions},
	{names: "setsid", operands: wrapped, options: `-c|--ctty,-f|--fork,-w|--wait` + helpOptions},
	{names: "stdbuf", operands: wrapped, options: `-i|--input,-o|--output,-e|--error=` + helpOptions},
	{names: "ionice", operands: wrapped, options: `-c|--class,-n|--classdata= -t|--ignore -p|--pid,-P,-u:idle` + helpOptions},
	{names: "chrt", operands: wrapped, skip: 1, options: `-b|--batch,-f|--fifo,-i|--idle,-o|--other,-r|--rr,-R,-v -p|--pid,-m:idle` + helpOptions},
	{names: "taskset", operands: wrapped, skip: 1, options: `-a,-c|--cpu-list -p|--pid:idle` + helpOptions},
	{names: "flock", operands: wrapped, skip: 1, implied: "lock", options: `-w|--wait|--timeout,-E|--conflict-exit-code= -c|--command=script
		-s|--shared,-x,-e|--exclusive,-n|--nb,--nonblock,-u|--unlock,-o|--close,-F|--no-fork,--verbose` + helpOptions},
	{names: "watch", operands: wrapped, implied: "joined", options: `-n|--interval,-q|--equexit= -d|--differences? -x|--exec:direct
		-b|--beep,-c|--color,-e|--errexit,-g|--chgexit,-p|--precise,-t|--no-title,-w|--no-wrap` + helpOptions},
	{names: "time gtime", operands: wrapped, options: `-o|--output=write -f|--format= -a|--append,-p|--portability,-v|--verbose,-q,-l,-h` + helpOptions},
	{names: "caffeinate", operands: wrapped, options: `-d,-i,-m,-s,-u -t,-w=`},
	{names: "strace ltrace", operands: wrapped, options: `-o|--output=trace -e,-s,-p,-P,-a,-u= -f,-c,-C,-t,-T,-r,-v,-q,-x,-y,-i,-k` + helpOptions},
	{names: "xvfb-run", operands: wrapped, options: `-a|--auto-servernum,-l -n|--server-num,-s|--server-args,-w= -e,-f=write` + helpOptions},
	{names: "script", operands: wrapped, implied: "typescript", options: `-c|--command=script -a|--append,-e|--return,-f|--flush,-q|--quiet` + helpOptions},
	{names: "chroot", operands: wrapped, skip: 1, implied: "login", options: `--userspec,--groups=` + helpOptions},
	{names: "unshare nsenter setpriv prlimit pkexec systemd-run", operands: wrapped, implied: "shell", options: helpOptions},
	{names: "parallel", operands: wrapped, implied: "templates", options: helpOptions},
}

func (r *reader) wrapper(p *program, c command) {
	name := baseName(c.args[0])
	a := p.sort(c.args[1:], p.implied != "user" && p.implied != "typescript")
	r.optionEffects(&a)
	if a.strange != "" || a.has("templates") && !a.has("idle") {
		r.opaque(strings.TrimSpace("what " + name + " starts with " + a.strange))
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
	for range min(p.skip, len(args)) {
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
		if r.guarded(o.value); r.get(o.value) != nil || !known(o.value) || strings.HasPrefix(o.value, "BASH_FUNC_") {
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

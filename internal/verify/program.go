package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// valued lists interpreters' options whose value is neither code nor a script.
var valued = split("-W -X -r --require --import --loader --env-file --input-type -o -O")

// program reads the code that a program is given: one of the skill's own
// files, an argument, or a heredoc.
func (f *found) program(at place, a *action.Action) {
	name := a.Argv[0].Text
	if strings.Contains(name, "/") {
		f.run(at, ownFile(a.Dir, name), langData)
	}
	argv := a.Argv
	if len(argv) > 2 && argv[1].Text == "run" { // as in "uv run python -c"
		if i := slices.IndexFunc(argv, func(w action.Word) bool { return w.Text != "." && interpreted(w.Text) != nil }); i > 0 {
			argv = argv[i:]
		}
	}
	lang := interpreted(argv[0].Text)
	if lang == nil {
		return
	}
	name, args := argv[0].Text, argv[1:]
	for ; len(args) > 0 && args[0].Text != "-"; args = args[1:] {
		switch arg := args[0].Text; {
		case lang.isInline(arg) && len(args) > 1:
			f.given(at, name, lang, args[1].Text, args[1].Unknown)
			return
		case lang.name == langPython && strings.HasPrefix(arg, "-c"), lang.name == langJS && strings.HasPrefix(arg, "--eval="):
			f.given(at, name, lang, strings.TrimPrefix(strings.TrimPrefix(arg, "-c"), "--eval="), args[0].Unknown)
			return
		case arg == "-m", arg == "--version", arg == "-V", arg == "-v", arg == "--help", arg == "-c":
			return
		case slices.Contains(valued, arg) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(arg, "/dev/fd/") && lang.name != langShell:
			f.cannotRead(at, KindPipedCode, name, name+" runs what another program prints, which cannot be read before it runs")
			return
		case !strings.HasPrefix(arg, "-") && arg != "run" && arg != "/dev/stdin":
			f.run(at, ownFile(a.Dir, arg), lang.name)
			return
		}
	}
	switch {
	case lang.name == langShell: // the shell's reader follows these itself
	case a.Target != "":
		f.given(at.plus(2), name, lang, a.Target, strings.Contains(a.Target, use.Hole))
	case a.Piped:
		f.cannotRead(at, KindPipedCode, name, name+" runs code from a pipe, which cannot be read before it runs")
	}
}

// isInline reports whether an option, or the last of a group such as -ne, takes code.
func (l *language) isInline(option string) bool {
	if len(option) > 2 && len(option) < 6 && option[0] == '-' && option[1] != '-' {
		option = "-" + option[len(option)-1:]
	}
	return slices.Contains(l.inline, option)
}

// given reads the code that stands in an interpreter's command.
func (f *found) given(at place, interpreter string, lang *language, code string, computed bool) {
	if computed {
		f.cannotRead(at, KindComputedCode, interpreter, interpreter+" runs code that is put together at run time; pass values to it as arguments")
		return
	}
	f.code(at, lang.name, code)
}

// ownFile returns the file of the skill that a path would name. Skills name
// theirs from the workspace too, and so do grants.
func ownFile(dir, name string) string {
	if !path.IsAbs(name) {
		name = path.Join(dir, name)
	}
	return strings.TrimPrefix(strings.TrimPrefix(path.Clean(name), skillDir+"/"), workspace+"/")
}

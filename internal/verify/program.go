package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// program reads the code that a program is given: one of the skill's own
// files, an argument, or a heredoc.
func (f *found) program(at place, a *action.Action) {
	name := a.Argv[0].Text
	if strings.Contains(name, "/") {
		f.run(at, ownFile(a.Dir, name), langData)
	}
	argv := a.Argv
	if len(argv) > 2 && argv[1].Text == "run" { // as in "uv run python -c"
		if i := slices.IndexFunc(argv, func(w action.Word) bool { return w.Text != "." && programs.LanguageOf(w.Text) != nil }); i > 0 {
			argv = argv[i:]
		}
	}
	lang := programs.LanguageOf(argv[0].Text)
	if lang == nil {
		return
	}
	name, args := argv[0].Text, argv[1:]
	for ; len(args) > 0 && args[0].Text != "-"; args = args[1:] {
		switch arg := args[0].Text; {
		case lang.TakesCode(arg) && len(args) > 1:
			f.inlineCode(at, name, lang, args[1].Text, args[1].Unknown)
			return
		case lang.Name == programs.Python && strings.HasPrefix(arg, "-c"), lang.Name == programs.JavaScript && strings.HasPrefix(arg, "--eval="):
			f.inlineCode(at, name, lang, strings.TrimPrefix(strings.TrimPrefix(arg, "-c"), "--eval="), args[0].Unknown)
			return
		case arg == "-m", arg == "--version", arg == "-V", arg == "-v", arg == "--help", arg == "-c":
			return
		case programs.InterpreterSettings.Has(arg) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(arg, "/dev/fd/") && lang.Name != programs.Shell:
			f.cannotRead(at, KindPipedCode, name, name+" runs what another program prints, which cannot be read before it runs")
			return
		case !strings.HasPrefix(arg, "-") && arg != "run" && arg != "/dev/stdin":
			f.run(at, ownFile(a.Dir, arg), lang.Name)
			return
		}
	}
	switch {
	case lang.Name == programs.Shell: // the shell's reader follows these itself
	case a.Target != "":
		f.inlineCode(at.plus(2), name, lang, a.Target, strings.Contains(a.Target, use.Hole))
	case a.Piped:
		f.cannotRead(at, KindPipedCode, name, name+" runs code from a pipe, which cannot be read before it runs")
	}
}

// inlineCode reads the code that stands in an interpreter's command.
func (f *found) inlineCode(at place, interpreter string, lang *programs.Language, code string, computed bool) {
	if computed {
		f.cannotRead(at, KindComputedCode, interpreter, interpreter+" runs code that is put together at run time; pass values to it as arguments")
		return
	}
	f.code(at, lang.Name, code)
}

// ownFile returns the file of the skill that a path would name. Skills name
// theirs from the workspace too, and so do grants.
func ownFile(dir, name string) string {
	if !path.IsAbs(name) {
		name = path.Join(dir, name)
	}
	return strings.TrimPrefix(strings.TrimPrefix(path.Clean(name), skillDir+"/"), workspace+"/")
}

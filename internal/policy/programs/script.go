package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Script says where the code that a command runs comes from.
type Script struct {
	// Inline is code in an argument, and Stdin code on standard input.
	Inline, Stdin bool
	// File is the script, or the program itself if it is named by a path.
	File string
	// Unknown says that only the start of File is known before it runs, or nothing of the inline code.
	Unknown bool
}

// noScript are interpreters' options under which they run no script of the command's.
const noScript Set = "-m --version -V --help -h --test --check"

const (
	// runSources run a source file that they are given, in a language whose options are not known here.
	runSources Set = "java kotlin scala groovy swift julia elixir dart tclsh wish expect luajit runghc fish csh tcsh nu just rake"
	// runStatements are Python's modules that run code from their arguments or their input.
	runStatements Set = "timeit pdb code"
)

// escapes lists the words with which a text tool's own script starts a program, or opens a file that is no operand.
var escapes = []struct {
	programs Set
	words    []string
}{
	{"awk gawk mawk nawk", []string{"system(", "system (", "getline", `| "`, `>"/`, `> "/`, "ARGV["}},
	{"sqlite3 duckdb", []string{".shell", ".system", "readfile(", "writefile(", "load_extension("}},
	{"vi vim nvim ex", []string{"!", "system("}},
}

// hasEscape reports whether an argument holds one of those words.
func (c Command) hasEscape() bool {
	for _, row := range escapes {
		if row.programs.Has(c.Name) {
			return slices.ContainsFunc(c.Argv[1:], func(arg action.Word) bool {
				return slices.ContainsFunc(row.words, func(word string) bool { return strings.Contains(arg.Text, word) })
			})
		}
	}
	return false
}

// Module returns the one that `python -m` runs, or "".
func (c Command) Module() string {
	inner := c.Launched()
	if len(inner) == 0 {
		return ""
	} else if LanguageOf(c.Name) == nil || c.Is(launch) != nil {
		return Parse(inner).Module()
	}
	return inner[0].Text
}

// MayLoadCode reports whether a program takes code from the folder that it runs in, or from one that it is given.
func (c Command) MayLoadCode() bool {
	return LanguageOf(c.Name) != nil || runSources.Has(c.Name) || UseProject.Has(c.Name) && !UseForge.Has(c.Name) || c.Launched() != nil
}

// Script returns the code that the command runs directly. A shell's inline code does not
// count, since that is read as commands.
func (c Command) Script() Script {
	if l := LanguageOf(c.Name); l != nil {
		return c.interpreted(l)
	}
	if inner := c.Launched(); len(inner) > 0 {
		if LanguageOfFile(inner[0].Text) != nil { // as in `uv run a.py`
			return Script{File: inner[0].Text}
		} else if inner[0].Text == "-" {
			return Script{Stdin: true}
		}
		return Parse(inner).Script()
	}
	switch {
	case c.hasEscape():
		return Script{Inline: true}
	case c.Is("go/run/*.go") != nil:
		return Script{File: c.Operands(1)[0].Text}
	case Set("awk gawk mawk sed").Has(c.Name) && c.Options().Values("--file") != nil:
		return Script{File: c.Options().Values("--file")[0]}
	case strings.Contains(c.Argv[0].Text, "/"):
		return Script{File: c.Argv[0].Text}
	}
	return Script{}
}

// interpreted returns the code that an interpreter is given.
func (c Command) interpreted(l *Language) Script {
	if l.Name == JavaScript && slices.ContainsFunc(c.Argv, func(arg action.Word) bool { return strings.Contains(arg.Text, "data:text/javascript") }) {
		return Script{Inline: true}
	}
	for i := 1; i < len(c.Argv); i++ {
		word := c.Argv[i].Text
		option, _, _ := strings.Cut(word, "=")
		switch {
		case l.TakesCode(option), l.Name == Python && strings.HasPrefix(word, "-c"):
			code := c.Argv[min(i+1, len(c.Argv)-1)]
			return Script{Inline: true, Unknown: code.Unknown && code.Text == ""}
		case word == "-m" && runStatements.Has(c.Module()), word == "-i" && (l.Name == Python || l.Name == JavaScript):
			return Script{Inline: true}
		case l.Name == Shell && (word == "-h" || word == "-m" || strings.HasPrefix(word, "+") && !InterpreterSettings.Has("-"+word[1:])):
		case noScript.Has(word), word == "-v" && len(c.Argv) == 2, l.Name == Shell && hasShortOption(word, "cn"):
			return Script{}
		case word == "-", word == "/dev/stdin":
			return Script{Stdin: l.Name != Shell}
		case InterpreterSettings.Has(word), l.Name == Shell && strings.HasPrefix(word, "+"):
			i++
		case strings.HasPrefix(word, "-"), word == "run" && TakeSubcommand.Has(c.Name):
		case strings.HasPrefix(c.Argv[i-1].Text, "--") && LanguageOfFile(word) == nil && i+1 < len(c.Argv) && l.TakesCode(c.Argv[i+1].Text): // that option's value
		default:
			return Script{File: cmp.Or(word, "?"), Unknown: c.Argv[i].Unknown}
		}
	}
	return Script{Stdin: l.Name != Shell && !TakeSubcommand.Has(c.Name)}
}

// hasShortOption reports whether an argument is short options, with one of some letters among them.
func hasShortOption(arg, letters string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, letters)
}

// RunsCommandLine reports whether the program is a shell that is given its commands as an argument.
func (c Command) RunsCommandLine() bool {
	l := LanguageOf(c.Name)
	return l != nil && l.Name == Shell && c.Before(0).Given("-c")
}

// NamesCode reports whether a variable tells interpreters and build tools where to find code.
func NamesCode(variable string) bool {
	return strings.HasSuffix(variable, "PATH") || strings.HasSuffix(variable, "LIB") || Set("NODE_OPTIONS RUBYOPT PERL5OPT").Has(variable)
}

// NameHelpers are the variables that have other programs load or start something.
const NameHelpers Set = `BASH_ENV LD_PRELOAD LD_LIBRARY_PATH PAGER GIT_PAGER GH_PAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR BROWSER
	GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_ASKPASS SSH_ASKPASS GIT_EXEC_PATH`

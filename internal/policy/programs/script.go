package programs

import (
	"cmp"
	"strings"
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

// MayLoadCode reports whether a program takes code from the folder that it runs in, or from one that it is given.
func (c Command) MayLoadCode() bool {
	return LanguageOf(c.Name) != nil || UseProject.Has(c.Name) && !UseForge.Has(c.Name) || c.Launched() != nil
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
		}
		return Parse(inner).Script()
	}
	switch {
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
	for i := 1; i < len(c.Argv); i++ {
		word := c.Argv[i].Text
		option, _, _ := strings.Cut(word, "=")
		switch {
		case l.TakesCode(option), l.Name == Python && strings.HasPrefix(word, "-c"):
			code := c.Argv[min(i+1, len(c.Argv)-1)]
			return Script{Inline: true, Unknown: code.Unknown && code.Text == ""}
		case noScript.Has(word), word == "-v" && len(c.Argv) == 2, l.Name == Shell && hasShortOption(word, "cn"):
			return Script{}
		case word == "-", word == "/dev/stdin":
			return Script{Stdin: l.Name != Shell}
		case InterpreterSettings.Has(word):
			i++
		case strings.HasPrefix(word, "-"), word == "run" && TakeSubcommand.Has(c.Name):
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

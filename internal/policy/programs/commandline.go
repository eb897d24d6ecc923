package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Command is a program's arguments, told apart as far as the table knows its options.
type Command struct {
	// Name is the program's, with no folder.
	Name string
	Argv []action.Word
	// operands holds the place in Argv of each argument that is neither an option nor an option's value.
	operands []int
}

// Parse reads a command, which has at least its program.
func Parse(argv []action.Word) Command {
	c := Command{Name: BaseName(argv[0].Text), Argv: argv}
	o := &Options{command: c.Name}
	if p := Lookup(c.Name); p != nil {
		o.command, o.tables = p.Name(), []*Program{p}
	}
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg.Text == "--" && !arg.Unknown:
		case len(arg.Text) > 1 && arg.Text[0] == '-':
			if options := o.split(arg.Text); len(options) > 0 && options[len(options)-1].Takes == '=' && !options[len(options)-1].attached {
				i++
			}
		default:
			if c.operands = append(c.operands, i); o.tables != nil {
				o.enter(arg.Text)
			}
		}
	}
	return c
}

// Operands returns those after the first few.
func (c Command) Operands(skip int) (words []action.Word) {
	for _, at := range c.operands[min(skip, len(c.operands)):] {
		words = append(words, c.Argv[at])
	}
	return words
}

// OperandPlaces returns where each operand stands in Argv.
func (c Command) OperandPlaces() []int { return c.operands }

// Is returns the command in a set that this one is, as its words, or nil. The longest stands.
func (c Command) Is(commands Set) (found []string) {
	if first, _, _ := strings.Cut(c.Name, "."); !strings.Contains(string(commands), first) && !strings.Contains(c.Name, "-") {
		return nil
	}
	for command := range commands.All() {
		var words []string
		for pattern := range strings.SplitSeq(command, "/") {
			word := c.Name
			if n := len(words); n > len(c.operands) {
				words = nil
				break
			} else if n > 0 {
				word = c.Argv[c.operands[n-1]].Text
			}
			if fits, _ := path.Match(pattern, strings.ReplaceAll(word, "/", " ")); !fits { // the sets' patterns are well formed
				words = nil
				break
			}
			words = append(words, word)
		}
		if len(words) > len(found) {
			found = words
		}
	}
	return found
}

// Before returns the options that stand before an operand, counted from 0. With too few operands, it returns all.
func (c Command) Before(operand int) *Options {
	if operand < len(c.operands) {
		return OptionsOf(&action.Action{Argv: c.Argv[:c.operands[operand]]})
	}
	return OptionsOf(&action.Action{Argv: c.Argv})
}

// Values returns what an option is given, by any of its names.
func (o *Options) Values(name string) (values []string) {
	for _, word := range o.Words {
		if value, ok := strings.CutPrefix(word, name+"="); ok && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// AsksForHelp reports whether the command only prints its usage or its version.
func (c Command) AsksForHelp() bool {
	last := c.Argv[len(c.Argv)-1]
	return !last.Unknown && Set("--help --version").Has(last.Text) && len(c.Argv) == len(c.operands)+2 && !Elevate.Has(c.Name) ||
		len(c.Argv) == 2 && !last.Unknown && Set("help version").Has(last.Text) && UseService.Has(c.Name)
}

// Launched returns the command that a launcher such as npx, `uv run` or `python -m` starts, or nil.
func (c Command) Launched() []action.Word {
	if words := c.Is(launch); words != nil && len(words) <= len(c.operands) {
		at := c.operands[len(words)-1]
		if end := slices.Index(c.Argv, action.Word{Text: "--"}); end > 0 && Set("mise dotenv").Has(c.Name) {
			at = end + 1
		}
		inner := slices.Clone(c.Argv[at:])
		if len(inner) > 0 && !strings.HasPrefix(inner[0].Text, "@") {
			inner[0].Text, _, _ = strings.Cut(inner[0].Text, "@") // a version
		}
		return inner
	}
	if l := LanguageOf(c.Name); l != nil && l.Name == Python && len(c.operands) > 0 && c.Argv[c.operands[0]-1].Text == "-m" {
		return c.Argv[c.operands[0]:]
	}
	return nil
}

// Script says where the code that a command runs comes from.
type Script struct {
	// Inline is code in an argument, and Stdin code on standard input.
	Inline, Stdin bool
	// File is the script, or the program itself if it is named by a path.
	File string
	// Unknown says that only the start of File is known before it runs.
	Unknown bool
}

// MayLoadCode reports whether a program takes code from the folder that it runs in, or from one that it is given.
func (c Command) MayLoadCode() bool {
	return LanguageOf(c.Name) != nil || UseProject.Has(c.Name) && !UseForge.Has(c.Name) || c.Launched() != nil
}

// Script returns the code that the command runs directly. A shell's inline code does not
// count, since that is read as commands.
func (c Command) Script() Script {
	if inner := c.Launched(); len(inner) > 0 && LanguageOf(c.Name) == nil {
		if LanguageOfFile(inner[0].Text) != nil { // as in `uv run a.py`
			return Script{File: inner[0].Text}
		}
		return Parse(inner).Script()
	}
	l := LanguageOf(c.Name)
	switch {
	case c.Name == "go" && c.Is("go/run/*.go") != nil:
		return Script{File: c.Operands(1)[0].Text}
	case Set("awk gawk mawk sed").Has(c.Name) && c.Before(len(c.Argv)).Values("--file") != nil:
		return Script{File: c.Before(len(c.Argv)).Values("--file")[0]}
	case l == nil && strings.Contains(c.Argv[0].Text, "/"):
		return Script{File: c.Argv[0].Text}
	case l == nil:
		return Script{}
	}
	for i := 1; i < len(c.Argv); i++ {
		switch word := c.Argv[i].Text; {
		case l.TakesCode(strings.SplitN(word, "=", 2)[0]), l.Name == Python && strings.HasPrefix(word, "-c"):
			return Script{Inline: true}
		case Set("-m --version -V --help -h --test --check").Has(word), word == "-v" && len(c.Argv) == 2, l.Name == Shell && strings.HasPrefix(word, "-") && strings.ContainsAny(word, "cn") && word[1] != '-':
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

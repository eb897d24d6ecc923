package programs

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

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
		case strings.HasPrefix(arg.Text, "+") && takePlusOptions.Has(c.Name):
		case len(arg.Text) > 1 && arg.Text[0] == '-':
			options := o.split(arg.Text)
			if last := options[len(options)-1]; last.Takes == '=' && !last.attached {
				i++
			}
		default:
			c.operands = append(c.operands, i)
			if o.tables != nil {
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
	for command := range commands.All() {
		if !strings.HasPrefix(c.Name, command[:1]) { // as for most commands
			continue
		}
		if words := c.match(command); len(words) > len(found) {
			found = words
		}
	}
	return found
}

// match returns the program and the operands that a command of a set stands for, or nil.
func (c Command) match(command string) (words []string) {
	for pattern := range strings.SplitSeq(command, "/") {
		word := c.Name
		if n := len(words); n > len(c.operands) {
			return nil
		} else if n > 0 {
			word = c.Argv[c.operands[n-1]].Text
		}
		if fits, _ := path.Match(pattern, strings.ReplaceAll(word, "/", " ")); !fits { // the sets' patterns are well formed
			return nil
		}
		words = append(words, word)
	}
	return words
}

// Options returns all the command's options.
func (c Command) Options() *Options { return OptionsOf(&action.Action{Argv: c.Argv}) }

// Before returns the options that stand before an operand, counted from 0. With too few operands, it returns all.
func (c Command) Before(operand int) *Options {
	if operand < len(c.operands) {
		return OptionsOf(&action.Action{Argv: c.Argv[:c.operands[operand]]})
	}
	return c.Options()
}

// Given reports whether an option is surely among them.
func (o *Options) Given(name string) bool { return slices.Contains(o.Words, name) }

// Values returns what an option is given, by any of its names.
func (o *Options) Values(name string) (values []string) {
	for _, word := range o.Words {
		if value, ok := strings.CutPrefix(word, name+"="); ok && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// Words returns some of the command's options' values, each marked if it may be only the start of one.
func (c Command) Words(values []string) (words []action.Word) {
	for _, value := range values {
		cutShort := func(arg action.Word) bool { return arg.Unknown && strings.HasSuffix(arg.Text, value) }
		words = append(words, action.Word{Text: value, Unknown: slices.ContainsFunc(c.Argv, cutShort)})
	}
	return words
}

// AsksForHelp reports whether the command's only option asks for its usage or its version.
// A program that starts another may hand that option on.
func (c Command) AsksForHelp() bool {
	last := c.Argv[len(c.Argv)-1]
	switch {
	case last.Unknown:
		return false
	case Set("--help --version").Has(last.Text):
		return len(c.Argv) == len(c.operands)+2
	}
	return len(c.Argv) == 2 && Set("help version").Has(last.Text) && UseService.Has(c.Name)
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

// Decodes reports whether the command prints text that its input or its arguments hold in another form.
func (c Command) Decodes() bool {
	switch c.Name {
	case "echo", "printf":
		return slices.ContainsFunc(c.Argv, func(word action.Word) bool { return printableByCode().MatchString(word.Text) })
	case "base64", "base32", "basenc", "openssl", "xxd":
		return slices.ContainsFunc([]string{"-d", "-D", "--decode", "-r"}, c.Options().Has)
	}
	return Decoders.Has(c.Name)
}

// printableByCode finds an escape, such as \x2f or \057, for a character that needs none.
var printableByCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(x[2-7]|[uU]0+[2-7]|0?[4-7][0-7]|0?1[0-7][0-7])`) })

package shell

import (
	"strings"
	"sync"
)

// A program's options are written as fields such as
//
//	-v|--verbose        a flag, in each of its spellings
//	-q,-v|--verbose     two flags
//	-r|--recursive:deep a flag with an effect
//	-n|--lines=         an option with a value, attached or next
//	-o|--output=write   the same, with an effect
//	-i|--in-place?edit  an option whose value, if any, is attached
//
// Effects are words that the reader of that kind of program acts on.
type option struct {
	name   string
	names  string // all its spellings, with | between them
	value  byte   // '=', '?', or else none
	effect string
}

// program says how to read the arguments of some well-known programs.
type program struct {
	names    string
	operands operandKind
	options  string
	// implied is an effect that holds without any option.
	implied string
	// skip counts the operands that come before the files or the command.
	skip int
	// exact marks a program that takes no abbreviations of long options.
	exact bool
	// filter marks a program that touches no file but those that its operands and the
	// listed options name. Where they name none, it needs no grant of its own.
	filter bool

	once   sync.Once
	parsed []option
}

var programIndex = sync.OnceValue(func() map[string]*program {
	index := make(map[string]*program, 256)
	for _, table := range [...][]program{filePrograms, searchers, netPrograms, wrappers, subcommandPrograms, subcommands} {
		for i := range table {
			for name := range strings.SplitSeq(table[i].names, " ") {
				index[name] = &table[i]
			}
		}
	}
	return index
})

func programOf(name string) *program { return programIndex()[baseName(name)] }

func (p *program) table() []option {
	p.once.Do(func() {
		for field := range strings.FieldsSeq(p.options) {
			var o option
			if end := strings.IndexAny(field, "=?:"); end >= 0 {
				field, o = field[:end], option{value: field[end], effect: field[end+1:]}
			}
			for o.names = range strings.SplitSeq(field, ",") {
				for o.name = range strings.SplitSeq(o.names, "|") {
					p.parsed = append(p.parsed, o)
				}
			}
		}
	})
	return p.parsed
}

func (p *program) short(letter byte) (option, bool) {
	for _, o := range p.table() {
		if len(o.name) == 2 && o.name[1] == letter {
			return o, true
		}
	}
	return option{}, false
}

// long finds an option by its name, or else by the start of it.
func (p *program) long(name string) (found option, ok bool) {
	for _, o := range p.table() {
		if o.name == name {
			return o, true
		}
		if !ok && !p.exact && strings.HasPrefix(name, "--") && strings.HasPrefix(o.name, name) {
			found, ok = o, true
		}
	}
	return found, ok
}

// TakesValue reports whether an option of a program takes the next argument as
// its value, and whether the option is known at all. For a program with
// subcommands, such as git, it knows the options that come before those.
func TakesValue(program, option string) (takes, known bool) {
	if strings.HasPrefix(option, "--") && strings.Contains(option, "=") {
		return false, true
	}
	p := programOf(program)
	if p == nil || len(option) < 2 || option[0] != '-' {
		return false, false
	}
	var a arguments
	rest := a.option(p, option, []string{"value"})
	return len(rest) == 0 && a.strange == "", a.strange == ""
}

// given is an option on a command line.
type given struct{ effect, value string }

// arguments is a command line, sorted by its program's table.
type arguments struct {
	options  []given
	operands []string
	strange  string // an option that is not in the table, or not known until run time
}

func (a *arguments) has(effect string) bool {
	_, ok := a.value(effect)
	return ok
}

// value returns the value of the last option with an effect.
func (a *arguments) value(effect string) (value string, ok bool) {
	for _, o := range a.options {
		if o.effect == effect {
			value, ok = o.value, true
		}
	}
	return value, ok
}

// values returns the value of each option with an effect.
func (a *arguments) values(effect string) (values []string) {
	for _, o := range a.options {
		if o.effect == effect {
			values = append(values, o.value)
		}
	}
	return values
}

// sort parses arguments as getopt_long does. If ordered, the first operand ends the options.
func (p *program) sort(args []string, ordered bool) (a arguments) {
	if p.implied != "" {
		a.options = append(a.options, given{effect: p.implied})
	}
	for len(args) > 0 {
		arg := args[0]
		isOption := len(arg) > 1 && arg[0] == '-'
		if arg == "--" {
			args = args[1:]
			break
		}
		if isOption {
			args = a.option(p, arg, args[1:])
			continue
		}
		if ordered {
			break
		}
		if a.operands == nil {
			a.operands = make([]string, 0, len(args))
		}
		a.operands, args = append(a.operands, arg), args[1:]
	}
	if a.operands == nil {
		a.operands = args
	} else {
		a.operands = append(a.operands, args...)
	}
	return a
}

// option reads one argument that holds options, and returns the arguments that are left.
func (a *arguments) option(p *program, arg string, rest []string) []string {
	note := func(o option, value string, attached bool) {
		if o.value == '=' && !attached && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
			if strings.HasPrefix(o.effect, "pair") && len(rest) > 0 {
				value, rest = rest[0], rest[1:]
			}
		}
		if holes(value)&split != 0 && holes(value) != number|split {
			if a.strange = value; steered(value) {
				a.options = append(a.options, given{"more", value})
			}
		}
		if o.effect != "" {
			a.options = append(a.options, given{o.effect, value})
		}
	}
	name, value, attached := strings.Cut(arg, "=")
	if len(name) > 2 {
		if o, ok := p.long(name); ok {
			if o.name != name && o.value == '=' && !attached && len(rest) > 0 {
				// It may be a flag that the table lacks, and then the value is an operand.
				a.options = append(a.options, given{"mention", rest[0]}, given{effect: "unsure"})
			}
			note(o, value, attached)
			return rest
		}
	}
	if arg[1] == '-' {
		a.strange = arg
		note(option{effect: "mention"}, value, true)
		return rest
	}
	for i := 1; i < len(arg); i++ {
		o, ok := p.short(arg[i])
		if !ok {
			if a.strange = arg; arg[i] == 0 {
				break
			}
		}
		if o.value == '=' || o.value == '?' {
			note(o, arg[i+1:], i+1 < len(arg))
			break
		}
		note(o, "", false)
	}
	return rest
}
